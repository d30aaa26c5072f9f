// An expression that DuckDB's optimizer cannot see into, and so can neither copy parts of nor run
// them early. To DuckDB it is a call, whose arguments are what the expression takes from outside.
#pragma once

#include <duckdb/planner/expression.hpp>

namespace udfkit::shell {

using Bound = duckdb::unique_ptr<duckdb::Expression>;

// A reference with this index stands for the operand.
inline constexpr duckdb::idx_t operand_index = duckdb::DConstants::INVALID_INDEX;

// Whether two copies of it give one value, so that it needs no closure.
inline bool can_be_copied(const duckdb::Expression& operand) {
  return !operand.IsVolatile() && !operand.HasSubquery();
}

// Stands for the operand, any number of times, in the body of a closure.
Bound make_operand_reference(const duckdb::LogicalType& type);

// The operand, which may be null, is evaluated once a row, before the body.
Bound make_closure(Bound body, Bound operand = nullptr);

// Null if the expression is no closure.
Bound* body_of_closure(duckdb::Expression& expression);

}  // namespace udfkit::shell
