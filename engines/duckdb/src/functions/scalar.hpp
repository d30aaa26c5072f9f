#pragma once

#include <duckdb/planner/expression.hpp>

namespace udfkit::duck {

// Whether it is a call of a scalar function that must see its rows in order.
bool is_stateful_call(const duckdb::Expression& expression);

}  // namespace udfkit::duck
