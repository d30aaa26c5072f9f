// Rewrites each way to call a table function into a call of its dispatcher.
#pragma once

#include <duckdb/common/exception/binder_exception.hpp>
#include <duckdb/parser/expression/function_expression.hpp>
#include <duckdb/parser/tableref/table_function_ref.hpp>
#include <string>

#include "parsed/walker.hpp"

namespace udfkit::shell {

// Whether it is a LATERAL VIEW as translation.hpp marks it, with its name and OUTER flag in front
// of the arguments.
bool is_lateral_view(const duckdb::TableRef& table);

// Marks `f(arguments)` in a FROM clause in the same way.
void mark_as_lateral_view(duckdb::FunctionExpression& call, const std::string& name);

// Turns `SELECT f(x) FROM t` into a SELECT from a marked lateral view.
void move_into_from_clause(duckdb::SelectNode& select, const std::string& name);

// The table that the view gives for the rows of `input`. It has the input's columns too.
duck::TablePointer dispatch_lateral_view(duck::TablePointer input, duckdb::TableFunctionRef& view);

}  // namespace udfkit::shell
