// Reads the files of a Hive table, through DuckDB's readers.
#pragma once

#include <duckdb/function/table_function.hpp>

#include "shell/tables/table_definition.hpp"

namespace udfkit::shell {

// The value that PARTITION (key = text) gives a column. It is NULL if the text does not fit.
std::string partition_value_sql(const std::string& text, const std::string& type);

// A SELECT of the files that are at the location now. `fixed` gives partition columns their values.
std::string select_from_files(duckdb::ClientContext& context, const std::string& location,
                              std::vector<ColumnDefinition> columns, const FileFormat& format,
                              const std::map<std::string, std::string>& fixed = {});

// An external table is a view of udfkit_table_files(its CREATE statement, its absolute location).
inline constexpr const char* table_files_function = "udfkit_table_files";
duckdb::TableFunction make_table_files_function();

}  // namespace udfkit::shell
