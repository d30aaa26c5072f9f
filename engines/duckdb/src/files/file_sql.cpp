#include "files/file_sql.hpp"

#include <duckdb/common/file_system.hpp>
#include <duckdb/parser/parser.hpp>
#include <duckdb/parser/tableref/subqueryref.hpp>

#include "sql/cursor.hpp"

namespace udfkit::duck {

std::string file_list_sql(const std::vector<std::string>& paths) {
  std::vector<std::string> patterns;
  for (const std::string& path : paths) {
    std::string pattern;
    for (const char c : path)
      pattern += c == '*' || c == '?' || c == '[' ? std::string{'[', c, ']'} : std::string{c};
    patterns.push_back(quoted_text(pattern));
  }
  return "[" + joined(patterns) + "]";
}

std::string read_start(duckdb::ClientContext& context, const std::string& path, std::size_t size) {
  const auto file = duckdb::FileSystem::GetFileSystem(context).OpenFile(
      path, duckdb::FileFlags::FILE_FLAGS_READ | duckdb::FileCompressionType::AUTO_DETECT);
  std::string start(size, '\0');
  start.resize(static_cast<std::size_t>(file->Read(start.data(), size)));
  return start;
}

duckdb::unique_ptr<duckdb::TableRef> parse_subquery(const std::string& sql) {
  duckdb::Parser parser;
  parser.ParseQuery(sql);
  return duckdb::make_uniq<duckdb::SubqueryRef>(
      duckdb::unique_ptr_cast<duckdb::SQLStatement, duckdb::SelectStatement>(
          std::move(parser.statements[0])));
}

std::string joined(const std::vector<std::string>& parts, const std::string& separator) {
  return duckdb::StringUtil::Join(duckdb::vector<std::string>(parts.begin(), parts.end()),
                                  separator);
}

}  // namespace udfkit::duck
