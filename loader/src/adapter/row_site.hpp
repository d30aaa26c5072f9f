// One call in one run of a statement, with an instance for each bind that its rows need.
#pragma once

#include <deque>

#include "udfkit/loader/row_function.hpp"
#include "udfkit/loader/table_cursor.hpp"

namespace udfkit::loader {

// An instance, and the rows that are gathered for its next call.
class RowCaller {
 public:
  RowCaller(std::shared_ptr<const RowFunction> function, std::shared_ptr<const RowBind> bind);

  const RowFunction& function() const { return *function_; }
  const RowBind& bind() const { return *bind_; }

  // The first row after a batch starts the next. A batch is valid until then.
  void add(Row row);
  Batch take_batch();

  bool is_retired = false;  // See RowSite::retire.

  // Only the one of the function's kind is set.
  std::unique_ptr<ScalarInstance> scalar;
  std::unique_ptr<TableCursor> table;
  std::unique_ptr<AggregateInstance> aggregate;

 private:
  const std::shared_ptr<const RowFunction> function_;
  const std::shared_ptr<const RowBind> bind_;
  std::deque<ColumnBuilder> columns_;
  std::vector<Input> inputs_;
  std::int64_t row_count_ = 0;
};

class RowSite {
 public:
  // An Error if the function is of another kind.
  RowSite(std::shared_ptr<RowFunction> function, FunctionKind kind);

  RowFunction& function() const { return *function_; }
  const std::list<std::shared_ptr<RowCaller>>& callers() const { return callers_; }

  std::shared_ptr<RowCaller> caller_for(std::span<const Type> types, Row row);
  // Without a row, not even the number of arguments is known. This binds the fewest NULLs that the
  // function takes.
  std::shared_ptr<RowCaller> caller_for_no_rows();
  // For an instance that has failed. The next row of its kind gets a new one.
  void retire(const std::shared_ptr<RowCaller>& caller);

 private:
  const std::shared_ptr<RowFunction> function_;
  std::list<std::shared_ptr<RowCaller>> callers_;  // The latest comes first.
};

}  // namespace udfkit::loader
