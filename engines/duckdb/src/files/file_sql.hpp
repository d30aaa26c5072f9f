// What the table functions over files share.
#pragma once

#include <duckdb/parser/tableref.hpp>
#include <string>
#include <vector>

namespace udfkit::duck {

// As a list for DuckDB's readers, which would otherwise take a * or a [ in a name for a pattern.
std::string file_list_sql(const std::vector<std::string>& paths);

// At most `size` bytes, after gzip if the name ends in .gz.
std::string read_start(duckdb::ClientContext& context, const std::string& path, std::size_t size);

duckdb::unique_ptr<duckdb::TableRef> parse_subquery(const std::string& sql);

std::string joined(const std::vector<std::string>& parts, const std::string& separator = ", ");

}  // namespace udfkit::duck
