// Where a table function sends its rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "udfkit/sdk/slices.hpp"
#include "udfkit/sdk/writers.hpp"

namespace udfkit {
namespace detail {

// The rows of one call, which the host gets in one `forward`.
class RowSink {
 public:
  RowSink(UdfkitResult& result, std::vector<std::int32_t>& input_rows)
      : result_(&result), columns_(result.column->children), input_rows_(&input_rows) {}

  UdfkitColumn& column() const { return *result_->column; }
  UdfkitColumn* const* columns() const { return columns_; }
  SliceSource source() const { return source_; }
  bool wants_more() const { return count_ < result_->row_count && result_->is_full == 0; }

  void start_input_row(std::int64_t row, SliceSource source) {
    input_row_ = static_cast<std::int32_t>(row);
    source_ = source;
  }

  std::int64_t add_row() {
    if (count_ == room_) [[unlikely]]
      make_room(1);
    input_row_values_[count_] = input_row_;
    return count_++;
  }

  // Returns the first of them.
  std::int64_t add_rows(std::int64_t count) {
    if (count > room_ - count_) [[unlikely]]
      make_room(count);
    const std::int64_t first = count_;
    for (std::int64_t row = first; row < first + count; ++row) input_row_values_[row] = input_row_;
    count_ += count;
    return first;
  }

  void hand_over(bool has_input_rows) const {
    if (count_ == 0) return;
    check_host_status(
        result_->forward(result_, has_input_rows ? input_rows_->data() : nullptr, count_));
  }

 private:
  [[gnu::noinline]] void make_room(std::int64_t count) {
    reserve_rows(column(), count_ + count);
    room_ = column().capacity;
    input_rows_->resize(static_cast<std::size_t>(room_));
    input_row_values_ = input_rows_->data();
  }

  UdfkitResult* result_;
  UdfkitColumn* const* columns_;
  std::vector<std::int32_t>* input_rows_;
  std::int32_t* input_row_values_ = nullptr;
  std::int64_t count_ = 0;
  std::int64_t room_ = 0;
  std::int32_t input_row_ = 0;
  SliceSource source_;
};

}  // namespace detail

// Names a table function's columns: Rows<Field<"word", std::string_view>, Field<"at", int>>.
template <class... Fields>
class Rows {
 public:
  using Result = Struct<Fields...>;
  explicit Rows(detail::RowSink& sink) : sink_(&sink) {}

  [[gnu::always_inline]] void forward(const typename Fields::Type&... values) {
    const std::int64_t row = sink_->add_row();
    UdfkitColumn* const* column = sink_->columns();
    (detail::write_or_point(**column++, row, values, sink_->source()), ...);
  }

  // Adds a row for each element. It is for a function with one column, and copies in bulk.
  template <class T>
  requires(sizeof...(Fields) == 1 && (detail::IsArrayOf<Array<T>, typename Fields::Type> && ...))
      [[gnu::always_inline]] void forward_each(const Array<T>& elements) {
    const std::int64_t first = sink_->add_rows(std::ssize(elements));
    detail::ArrayCopier::copy(*sink_->columns()[0], first, elements);
  }

  // Adds a row of NULLs and returns its writer, for columns that are built in place.
  StructWriter<Fields...> add() { return {sink_->column(), sink_->add_row()}; }

 private:
  detail::RowSink* sink_;
};

// For a generic table function, whose `initialize` returns its columns as a struct.
class AnyRows {
 public:
  using Result = Value;
  explicit AnyRows(detail::RowSink& sink) : sink_(&sink) {}

  [[gnu::always_inline]] void forward(const auto&... values) {
    if (sink_->column().type->child_count != sizeof...(values)) {
      detail::refuse([count = sizeof...(values), type = sink_->column().type] {
        return "forwarded " + detail::digits(count) + " values as " + type->spelling;
      });
    }
    const std::int64_t row = sink_->add_row();
    UdfkitColumn* const* column = sink_->columns();
    (write(**column++, row, values), ...);
  }

  // Adds a row of NULLs and returns its writer; field(i) is column i.
  Writer add() {
    Writer row(sink_->column(), sink_->add_row());
    row.field(0);
    return row;
  }

  // Adds a row for each struct, whose fields must be the columns, and copies in bulk. A NULL gives
  // a row of NULLs.
  void forward_each(const Array<Value>& structs) {
    const std::int64_t first = sink_->add_rows(std::ssize(structs));
    detail::ArrayCopier::copy(sink_->column(), first, structs);
  }

 private:
  template <detail::SqlType T>
  [[gnu::always_inline]] void write(UdfkitColumn& column, std::int64_t row, const T& value) const {
    detail::require_writable<T>(column);
    detail::write_or_point(column, row, value, sink_->source());
  }
  void write(UdfkitColumn& column, std::int64_t row, const char* text) const {
    write(column, row, std::string_view(text));
  }

  detail::RowSink* sink_;
};

}  // namespace udfkit
