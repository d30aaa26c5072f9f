// udfkit on an application's own DuckDB 1.4.4, in DuckDB's own dialect.
#pragma once

#include <memory>

#include "udfkit/loader/host.hpp"

namespace duckdb {
class ClientContext;
}

namespace udfkit::duck {

// Gives one connection (`*connection.context`) the session's functions, and udfkit('statement').
// Call it while no query runs on that database.
void attach(duckdb::ClientContext& connection, std::shared_ptr<loader::Session> session);

}  // namespace udfkit::duck
