// Where a table function sends its rows.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "udfkit/sdk/slices.hpp"
#include "udfkit/sdk/writers.hpp"

namespace udfkit {
namespace detail {

// The rows of one call, which the host gets in one `forward`.
class RowSink {
 public:
  RowSink(UdfkitResult& result, std::vector<std::int32_t>& input_rows,
          std::span<const ArrowArray* const> arguments = {})
      : result_(&result),
        columns_(result.column->children),
        input_rows_(&input_rows),
        arguments_(arguments) {}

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

  // Adds a row for each element. Those of an argument mostly follow those of the row before, so a
  // whole run of them is copied at once, when it ends.
  template <class T>
  [[gnu::always_inline]] void add_elements(UdfkitColumn& target, const Array<T>& array) {
    if (array.empty()) return;
    const auto [elements, first, count] = ArrayCopier::rows_of(array);
    if (elements.array != run_.elements.array || first != run_.first + (count_ - run_.to) ||
        count > column().capacity - count_) [[unlikely]]
      start_run(target, elements, first, count);
    for (std::int64_t row = count_; row < count_ + count; row += rows_noted_at_once)
      std::fill_n(input_row_values_ + row, rows_noted_at_once, input_row_);
    count_ += count;
    // A row that comes in another way then ends the run, in make_room.
    room_ = count_;
    // The function may change a value of its own right after this.
    if (!run_.is_of_argument) end_run();
  }

  void hand_over(bool has_input_rows) {
    end_run();
    if (count_ == 0) return;
    check_host_status(
        result_->forward(result_, has_input_rows ? input_rows_->data() : nullptr, count_));
  }

 private:
  static constexpr std::int64_t rows_noted_at_once = 8;

  // The rows of `target` from `to` on are still to be copied from `elements`, from `first` on.
  struct Run {
    UdfkitColumn* target = nullptr;
    Input elements;
    std::int64_t first = 0;
    std::int64_t to = 0;
    bool is_of_argument = false;
  };

  [[gnu::noinline]] void start_run(UdfkitColumn& target, Input elements, std::int64_t first,
                                   std::int64_t count) {
    make_room(count);
    run_ = {&target, elements, first, count_};
    for (const ArrowArray* argument : arguments_)
      run_.is_of_argument |= argument->n_children == 1 && argument->children[0] == elements.array;
  }

  void end_run() {
    if (run_.target == nullptr) return;
    const Run run = std::exchange(run_, {});
    copy_rows(*run.target, run.to, run.elements, run.first, count_ - run.to);
  }

  [[gnu::noinline]] void make_room(std::int64_t count) {
    end_run();
    reserve_rows(column(), count_ + count);
    room_ = column().capacity;
    input_rows_->resize(static_cast<std::size_t>(room_ + rows_noted_at_once));
    input_row_values_ = input_rows_->data();
  }

  UdfkitResult* result_;
  UdfkitColumn* const* columns_;
  std::vector<std::int32_t>* input_rows_;
  std::span<const ArrowArray* const> arguments_;
  std::int32_t* input_row_values_ = nullptr;
  std::int64_t count_ = 0;
  std::int64_t room_ = 0;
  std::int32_t input_row_ = 0;
  SliceSource source_;
  Run run_;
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
    sink_->add_elements(*sink_->columns()[0], elements);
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
  void forward_each(const Array<Value>& structs) { sink_->add_elements(sink_->column(), structs); }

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
