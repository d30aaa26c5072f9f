// udfkit's own operators in DuckDB's plans.
#pragma once

#include <duckdb/execution/physical_plan_generator.hpp>
#include <duckdb/optimizer/optimizer_extension.hpp>

#include "calls/table.hpp"

namespace udfkit::duck {

// Streams the input's rows through a table function. `types` are the input's and then its own.
duckdb::PhysicalOperator& plan_table_call(duckdb::PhysicalPlanGenerator& planner,
                                          duckdb::PhysicalOperator& input, TableCall call,
                                          Expressions arguments,
                                          duckdb::vector<duckdb::LogicalType> types,
                                          idx_t estimated_rows);

// Whatever reads the result does so on one thread, in order, and in one pipeline that runs to its
// end.
duckdb::PhysicalOperator& plan_sequence(duckdb::PhysicalPlanGenerator& planner,
                                        duckdb::PhysicalOperator& input);

// In a correlated subquery, gives each of udfkit's aggregates its own answer for no rows.
void fill_empty_groups(duckdb::LogicalOperator& plan);

// Calls a table function in DuckDB's own lateral join on each row, with no join.
void stream_lateral_calls(duckdb::unique_ptr<duckdb::LogicalOperator>& plan);

// Applies all of these to each plan that needs them.
duckdb::OptimizerExtension make_plan_finisher();

}  // namespace udfkit::duck
