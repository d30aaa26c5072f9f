// A join or a window shuffles the rows of a sorted subquery, and so does a subquery that DuckDB
// turns into a join. For a function that sees their order, they are numbered before and sorted
// again after.
#pragma once

#include "calls/barrier.hpp"

namespace udfkit::duck {

// Before the optimizer.
void restore_sorted_order(duckdb::Binder& binder, duckdb::LogicalOperator& plan);

}  // namespace udfkit::duck
