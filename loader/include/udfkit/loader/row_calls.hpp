// Calling a function one row at a time. Each class stands for one call in one run of a statement,
// and is used by one thread at a time. A cell that comes out is valid until the next call.
#pragma once

#include "udfkit/loader/row_function.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::loader {

class RowCaller;
class RowSite;

// One argument of a scalar, which is changed in place from row to row. Each method returns false if
// the value needs another bind, or the error that the general path gives.
class RowSlot {
 public:
  RowSlot(RowFunction& function, Row example, std::size_t argument, const Type& type);
  RowSlot(const RowSlot&) = delete;

  bool take_integer(std::int64_t number) {
    bits_ = is_double_ ? std::bit_cast<std::int64_t>(static_cast<double>(number)) : number;
    return number == static_cast<std::int32_t>(number) ? takes_small_ : takes_large_;
  }

  bool take_real(double number) {
    bits_ = std::bit_cast<std::int64_t>(number);
    return takes_real_;
  }

  // The text stays in place until the row is evaluated.
  bool take_text(std::string_view text) {
    buffers_[2] = text.data();
    bits_ = static_cast<std::int64_t>(text.size()) << 32;
    return takes_text_ && text.data() != nullptr && text.size() <= INT32_MAX && is_valid_utf8(text);
  }

  // If so, JSON may not be given as text.
  bool reads_json() const { return reads_json_; }
  const ArrowArray& array() const { return array_; }

 private:
  static_assert(std::endian::native == std::endian::little);

  bool is_double_;
  bool reads_json_;
  bool takes_small_;
  bool takes_large_;
  bool takes_real_;
  bool takes_text_;
  std::int64_t bits_ = 0;  // The number, or a string's two offsets.
  const void* buffers_[3] = {nullptr, &bits_, nullptr};
  ArrowArray array_{};
};

class RowScalar {
 public:
  explicit RowScalar(std::shared_ptr<RowFunction> function);
  ~RowScalar();

  // The general path, which takes any row.
  Cell evaluate(Row row);

  // The fast path, which needs no set-up for a row that is like the ones before it. `fill` is
  // called with each argument's slot and index. If this returns true, call evaluate_slots; else
  // evaluate.
  template <class Fill>
  [[gnu::always_inline]] bool fill_slots(std::size_t count, Fill fill) {
    if (slot_instance_ == nullptr || count != slots_.size()) return false;
    std::size_t index = 0;
    for (const auto& slot : slots_) {
      if (!fill(*slot, index++)) return false;
    }
    return true;
  }

  [[gnu::always_inline]] Cell evaluate_slots() {
    const bool is_as_before = was_slots_last_;
    was_slots_last_ = true;
    return reader_.read(slot_instance_->evaluate({inputs_, 1, is_as_before}, 0), 0);
  }

 private:
  void make_slots(const std::shared_ptr<RowCaller>& caller, Row example);

  ScalarInstance* slot_instance_ = nullptr;
  std::vector<std::unique_ptr<RowSlot>> slots_;
  std::vector<Input> inputs_;
  bool was_slots_last_ = false;
  CellReader reader_;
  const std::unique_ptr<RowSite> site_;
  std::shared_ptr<RowCaller> slot_caller_;
  std::uint64_t other_rows_ = 0;
};

// The rows that a table function gives for one input row after another.
class RowCursor {
 public:
  explicit RowCursor(std::shared_ptr<RowFunction> function);
  ~RowCursor();

  // These two go to the first row. Either may come before the last input row's rows have ended.
  void start(Row row);
  // Ends the input. The rows are those that the function forwards in `close`.
  void start_closing();

  bool is_at_end() const { return rows_ == nullptr; }
  void advance() {
    if (++row_ == rows_->row_count) fetch();
  }

  // Of the current row.
  std::size_t column_count() const { return rows_->columns.size(); }
  Cell cell(std::size_t column) { return readers_[column].read(rows_->columns[column], row_); }
  // For an engine that must name the columns before it has arguments: the only column, or else all
  // of them as a JSON object.
  Cell as_one_cell();

  // Skips the rest of this input row's rows. A function that must see all rows still does.
  void leave_row();
  // For an engine that takes no rows from `close`.
  void close_without_rows();

 private:
  void fetch();

  const std::unique_ptr<RowSite> site_;
  std::shared_ptr<RowCaller> caller_;
  const TableRows* rows_ = nullptr;
  std::int64_t row_ = 0;
  std::vector<CellReader> readers_;
};

// What the groups of one call share.
class RowAggregate {
 public:
  explicit RowAggregate(std::shared_ptr<RowFunction> function);

 private:
  friend class RowGroup;
  struct Shared;
  std::shared_ptr<Shared> shared_;
};

// One group, or one window's frame. It keeps its rows, since a later one may widen an argument's
// type, and an engine may not say whether it will take rows away. It may outlive its aggregate.
class RowGroup {
 public:
  explicit RowGroup(const RowAggregate& aggregate);
  ~RowGroup();

  void add(Row row);
  // Moves the frame's start. Adding, removing and answering each take constant time on average.
  void remove_oldest();
  // Valid until the next call on any group of the aggregate.
  Cell answer();

 private:
  class Implementation;
  const std::unique_ptr<Implementation> implementation_;
};

}  // namespace udfkit::loader
