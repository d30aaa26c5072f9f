// What the table functions over files share.
#pragma once

#include <duckdb/common/file_system.hpp>
#include <duckdb/parser/tableref.hpp>
#include <functional>
#include <string>
#include <vector>

namespace udfkit::shell {

// It reads through gzip if the name says so.
duckdb::unique_ptr<duckdb::FileHandle> open_file(duckdb::ClientContext& context,
                                                 const std::string& path);

// As a list for DuckDB's readers, which would otherwise take a * or a [ in a name for a pattern.
std::string file_list_sql(const std::vector<std::string>& paths);

// Of all compressions, only gzip is known to fail on a damaged file.
void refuse_other_compression(const std::string& path);

// At most `size` bytes, after gzip if the name ends in .gz.
std::string read_start(duckdb::ClientContext& context, const std::string& path, std::size_t size);

// The last character that is no white space.
char last_mark_of(duckdb::ClientContext& context, const std::string& path);

// For the bind of a table function. It turns an Error into one of DuckDB's.
duckdb::unique_ptr<duckdb::TableRef> as_subquery(const std::function<std::string()>& make_sql);

std::string joined(const std::vector<std::string>& parts, const std::string& separator = ", ");

}  // namespace udfkit::shell
