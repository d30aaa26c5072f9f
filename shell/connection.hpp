#pragma once

#include <duckdb/main/client_context.hpp>
#include <duckdb/main/connection.hpp>

namespace udfkit::shell {

// While an exception unwinds, DuckDB's own connection frees a query that is still open, and does
// not wait for the threads that run it. This one always ends its query first.
class Connection final : public duckdb::Connection {
 public:
  using duckdb::Connection::Connection;

  ~Connection() {
    try {
      context->Destroy();
    } catch (const std::exception&) {
      // A rollback that fails has nobody left to tell.
    }
  }
};

}  // namespace udfkit::shell
