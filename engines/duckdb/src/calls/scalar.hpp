#pragma once

#include "calls/call.hpp"

namespace udfkit::duck {

// Null unless it is a call of one of udfkit's scalar functions.
const BoundCall* scalar_call_of(const duckdb::Expression& expression);

// Whether it is a call of a scalar function that must see its rows in order.
bool is_stateful_call(const duckdb::Expression& expression);

// Whether it is one, or has one inside.
bool has_stateful_call(const duckdb::Expression& expression);

// Such a call refuses to run unless the plan has promised it all rows, in order.
void promise_order(duckdb::Expression& stateful_call);

}  // namespace udfkit::duck
