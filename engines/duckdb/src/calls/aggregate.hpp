#pragma once

#include <duckdb/planner/expression.hpp>

namespace udfkit::duck {

// Binds an aggregate again if it turns out to stand under DISTINCT. Other expressions stay as they
// are.
void tell_of_distinct(duckdb::ClientContext& context, duckdb::Expression& expression);

// Whether it is a call of one of udfkit's aggregates whose answer shows the order of its rows.
bool follows_order_of_rows(const duckdb::Expression& expression);

// NULL unless it is a call of one of udfkit's aggregates that has an answer for no rows.
duckdb::Value answer_for_no_rows(duckdb::Expression& expression);

}  // namespace udfkit::duck
