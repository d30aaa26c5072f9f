// While DuckDB plans and optimises, a table function's call is an UNNEST, which has the same shape:
// the input's columns and then its own. plan/ then puts the real operator in its place.
#pragma once

#include <duckdb/planner/logical_operator.hpp>

#include "calls/call.hpp"

namespace udfkit::duck {

struct TableCall {
  BoundCall call;
  bool is_outer = false;
  bool gives_struct = false;  // As an UNNEST of its list does, in place of its own columns.

  bool is_sequential() const { return call.info().is_sequential(); }
};

// The call that an operator stands for, or null. The operator has one expression a result column,
// and the first of these has the arguments as its children.
const TableCall* table_call_of(const duckdb::LogicalOperator& node);

}  // namespace udfkit::duck
