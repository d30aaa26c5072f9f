#pragma once

#include <duckdb/function/scalar_function.hpp>

namespace udfkit::duck {

// udfkit('statement'), which runs function statements in the connection's session. `around` gets
// the step that runs them.
duckdb::ScalarFunction make_statement_function(
    std::function<void(duckdb::ClientContext&, const std::function<void()>& run)> around);

}  // namespace udfkit::duck
