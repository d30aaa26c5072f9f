// Runs Hive's statements on tables.
#pragma once

#include "shell/databases.hpp"
#include "shell/tables/table_definition.hpp"

namespace udfkit::shell {

class HiveTables {
 public:
  HiveTables(duckdb::Connection& connection, Databases& databases)
      : connection_(connection), databases_(databases) {}

  // Returns whether it is one of them.
  bool run(const std::string& statement);

  // An external table is a view, which DROP TABLE must reach too. As in Hive, a table or a view
  // that is missing need not be dropped.
  void adjust_drop(duckdb::SQLStatement& statement) const;

 private:
  void create(const TableDefinition& definition, const std::string& statement) const;
  void load(const LoadData& load) const;
  std::string schema_for(const TableName& table) const;

  duckdb::Connection& connection_;
  Databases& databases_;
};

}  // namespace udfkit::shell
