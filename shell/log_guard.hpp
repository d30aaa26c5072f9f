// Keeps a --data file fit to open after any kill. DuckDB replays a file's log as it opens it, and
// cannot look a function up by then, not even one of its own.
#pragma once

#include <duckdb/main/connection.hpp>
#include <optional>

namespace udfkit::shell {

// A transaction that would put a call into the log is written straight into the file instead.
class LogGuard {
 public:
  explicit LogGuard(duckdb::Connection& connection) : connection_(connection) {}

  // For each statement, before it runs.
  void prepare_for(duckdb::SQLStatement& statement);

 private:
  duckdb::Connection& connection_;
  std::optional<duckdb::idx_t> usual_log_limit_;
};

}  // namespace udfkit::shell
