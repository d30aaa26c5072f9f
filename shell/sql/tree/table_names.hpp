// Settles what the table names of a parsed statement stand for.
#pragma once

#include <functional>
#include <string>

namespace duckdb {
class SQLStatement;
}

namespace udfkit::shell {

// May give a schema to a table's name that has none.
using Qualifier = std::function<void(std::string& schema, const std::string& name)>;

// For DuckDB's readers, which take a * or a [ in a path for a pattern even if a file has that very
// name. It finds just that file if there is one.
std::string pattern_for(const std::string& path);

// Also turns the name of a CSV, TSV or JSON file into a call of csv_file or json_file.
void resolve_tables(duckdb::SQLStatement& statement, const Qualifier& qualify);

}  // namespace udfkit::shell
