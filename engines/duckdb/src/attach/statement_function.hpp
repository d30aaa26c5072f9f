#pragma once

#include <duckdb/function/scalar_function.hpp>

namespace udfkit::duck {

// udfkit('statement'), which runs function statements in the connection's session, and then calls
// `after`.
duckdb::ScalarFunction make_statement_function(std::function<void(duckdb::ClientContext&)> after);

}  // namespace udfkit::duck
