// In the shell, each database of the metastore is also a DuckDB schema for tables. `default` is
// DuckDB's `main`.
#pragma once

#include <duckdb/main/connection.hpp>
#include <string>

#include "udfkit/loader/host.hpp"

namespace udfkit::shell {

class Databases {
 public:
  Databases(duckdb::Connection& connection, loader::Session& session);

  void run(const loader::CreateDatabase& create);
  void run(const loader::DropDatabase& drop);
  void run(const loader::UseDatabase& use);

  // Makes the schema if the name is a database's, which another process may have created.
  void provide_schema(const std::string& name);

  // DuckDB would look for a table that the current schema lacks in `main`, and drop it there.
  void qualify(std::string& schema, const std::string& table) const;

  // Whether DuckDB has it in just this place. The schema may be the name of a catalog.
  bool has_function(std::string catalog, std::string schema, const std::string& name) const;

  void query(const std::string& sql) const;
  // All of the work, or after an exception none.
  void in_transaction(const std::function<void()>& work) const;

 private:
  std::string schema_of(const std::string& database) const;
  bool has_schema(const std::string& name) const;
  bool has_rows(const std::string& sql) const;

  duckdb::Connection& connection_;
  loader::Session& session_;
  std::string catalog_;
};

}  // namespace udfkit::shell
