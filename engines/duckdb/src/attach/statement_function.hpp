#pragma once

#include <duckdb/function/scalar_function.hpp>

namespace udfkit::duck {

// udfkit('statement'), which runs function statements in the connection's session.
duckdb::ScalarFunction make_statement_function();

}  // namespace udfkit::duck
