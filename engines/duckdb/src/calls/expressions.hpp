// Looking into DuckDB's bound expressions.
#pragma once

#include <duckdb/planner/expression_iterator.hpp>
#include <duckdb/planner/operator/logical_join.hpp>
#include <unordered_set>

namespace udfkit::duck {

// Whether the test holds for the expression, or for anything inside it.
template <class Expression, class Test>
bool has_part(Expression& expression, const Test& test) {
  bool is_found = test(expression);
  duckdb::ExpressionIterator::EnumerateChildren(
      expression, [&](Expression& child) { is_found = is_found || has_part(child, test); });
  return is_found;
}

// The indexes of the tables whose columns it reads.
inline std::unordered_set<duckdb::idx_t> tables_of(duckdb::Expression& expression) {
  std::unordered_set<duckdb::idx_t> tables;
  duckdb::LogicalJoin::GetExpressionBindings(expression, tables);
  return tables;
}

}  // namespace udfkit::duck
