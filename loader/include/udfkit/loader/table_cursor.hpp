// Steps through the rows that a table function gives for one batch after another. Used by one
// thread at a time.
#pragma once

#include "udfkit/loader/function.hpp"

namespace udfkit::loader {

struct CursorOptions {
  std::int64_t wanted_rows = 1024;
  // As in LATERAL VIEW OUTER: an input row for which the function gives nothing gets a row of
  // NULLs.
  bool is_outer = false;
};

// The rows of an OUTER call, in the order in which they go out.
struct OuterRows {
  std::vector<std::int32_t> input_rows;
  // The row of the function's columns that goes with each. Their row count stands for NULLs.
  std::vector<std::int32_t> result_rows;
};

class TableCursor {
 public:
  explicit TableCursor(std::shared_ptr<const BoundFunction> function, CursorOptions options = {});

  // The batch's memory must stay in place for as long as the cursor has more, or until `leave`.
  void start(const Batch& batch);
  // Ends the input. The rows that follow are those that the function forwards in `close`.
  void start_closing();

  bool has_more() const { return has_more_; }
  // The next rows, which may be none. Valid until the next call.
  const TableRows& next();
  // For the rows that `next` gave last. Empty unless the cursor is OUTER and is not closing.
  const OuterRows& outer_rows() const { return outer_rows_; }

  // Skips the rest of the batch, also after an Error. A function that must see all rows still does,
  // and any other goes on with a new instance.
  void leave();
  // Ends the input of a function that forwards no rows in `close`. One that was left in the middle
  // of a batch is not closed.
  void close_without_rows();

 private:
  void add_outer_rows(const TableRows& rows);

  const std::shared_ptr<const BoundFunction> function_;
  const CursorOptions options_;
  std::unique_ptr<TableInstance> instance_;
  std::optional<Batch> batch_;  // Nothing while it closes.
  bool has_more_ = false;
  std::int32_t first_unmatched_ = 0;
  OuterRows outer_rows_;
};

}  // namespace udfkit::loader
