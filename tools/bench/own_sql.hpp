#pragma once

#include <duckdb/main/connection.hpp>

namespace udfkit::bench {

// In DuckDB's own SQL. Gives the first cell of the first statement's result, if it has one.
inline std::string run(duckdb::Connection& connection, const std::string& sql) {
  const auto result = connection.Query(sql);
  for (duckdb::QueryResult* each = result.get(); each != nullptr; each = each->next.get()) {
    if (each->HasError()) each->ThrowError();
  }
  return result->RowCount() > 0 ? result->GetValue(0, 0).ToString() : "";
}

}  // namespace udfkit::bench
