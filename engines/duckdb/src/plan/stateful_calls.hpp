// The rule for stateful scalar functions: each call moves into an operator of its own, just below
// the one that it stood in, and there gets every row. A call that cannot be moved does not run.
#pragma once

#include "calls/barrier.hpp"

namespace udfkit::duck {

// The conditions of a WHERE that such a call must not overtake get a filter of their own below it:
// those that join tables, and those that stand before a rand(seed).
void run_conditions_before_stateful_calls(duckdb::LogicalOperator& plan);

// Before the optimizer. While that runs, the new operator is a marked UNNEST behind a barrier.
void separate_stateful_calls(duckdb::Binder& binder, duckdb::LogicalOperator& plan);

// After it. Returns whether the node is such an UNNEST, and puts the real operator in its place.
bool finish_stateful_call(Plan& plan);

}  // namespace udfkit::duck
