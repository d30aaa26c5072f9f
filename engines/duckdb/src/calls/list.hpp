#pragma once

#include "calls/call.hpp"

namespace udfkit::duck {

// The call, if it is one of a table function for a list of its rows. Otherwise null.
const BoundCall* list_call_of(const duckdb::Expression& expression);

}  // namespace udfkit::duck
