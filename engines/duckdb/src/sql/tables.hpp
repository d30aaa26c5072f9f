// Settles what the table names of a parsed statement stand for.
#pragma once

#include <functional>
#include <string>

namespace duckdb {
class SQLStatement;
}

namespace udfkit::duck {

// May give a schema to a table's name that has none.
using Qualifier = std::function<void(std::string& schema, const std::string& name)>;

// Also turns the name of a CSV or TSV file into a call of csv_file.
void resolve_tables(duckdb::SQLStatement& statement, const Qualifier& qualify);

}  // namespace udfkit::duck
