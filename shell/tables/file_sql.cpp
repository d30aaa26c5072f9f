#include "shell/tables/file_sql.hpp"

#include <duckdb/parser/parser.hpp>
#include <duckdb/parser/tableref/subqueryref.hpp>

#include "shell/sql/tokens/spelling.hpp"
#include "shell/sql/tree/table_names.hpp"

namespace udfkit::shell {

duckdb::unique_ptr<duckdb::FileHandle> open_file(duckdb::ClientContext& context,
                                                 const std::string& path) {
  return duckdb::FileSystem::GetFileSystem(context).OpenFile(
      path, duckdb::FileFlags::FILE_FLAGS_READ | duckdb::FileCompressionType::AUTO_DETECT);
}

std::string file_list_sql(const std::vector<std::string>& paths) {
  std::vector<std::string> patterns;
  patterns.reserve(paths.size());
  for (const std::string& path : paths) patterns.push_back(quoted_text(pattern_for(path)));
  return "[" + joined(patterns) + "]";
}

void refuse_other_compression(const std::string& path) {
  for (const std::string_view ending :
       {".snappy", ".deflate", ".bz2", ".lzo", ".lz4", ".lzo_deflate", ".xz", ".zst"}) {
    if (path.ends_with(ending))
      throw loader::Error(path + " is compressed, and only gzip is supported");
  }
}

std::string read_start(duckdb::ClientContext& context, const std::string& path, std::size_t size) {
  const auto file = open_file(context, path);
  std::string start(size, '\0');
  start.resize(static_cast<std::size_t>(file->Read(start.data(), size)));
  if (start.starts_with("\x1F\x8B"))
    throw loader::Error(path + " is compressed, so its name must end in .gz");
  return start;
}

char last_mark_of(duckdb::ClientContext& context, const std::string& path) {
  const auto file = open_file(context, path);
  std::string part(1 << 16, '\0');
  if (file->CanSeek() && file->GetFileSize() > part.size())
    file->Seek(file->GetFileSize() - part.size());
  char last = ' ';
  for (std::int64_t count = 0; (count = file->Read(part.data(), part.size())) > 0;) {
    const std::size_t at = part.find_last_not_of(" \t\r\n", static_cast<std::size_t>(count) - 1);
    if (at != std::string::npos) last = part[at];
  }
  return last;
}

duckdb::unique_ptr<duckdb::TableRef> as_subquery(const std::function<std::string()>& make_sql) try {
  duckdb::Parser parser;
  parser.ParseQuery(make_sql());
  return duckdb::make_uniq<duckdb::SubqueryRef>(
      duckdb::unique_ptr_cast<duckdb::SQLStatement, duckdb::SelectStatement>(
          std::move(parser.statements[0])));
} catch (const loader::Error& error) {
  throw duckdb::InvalidInputException(std::string(error.what()));
}

std::string joined(const std::vector<std::string>& parts, const std::string& separator) {
  return duckdb::StringUtil::Join(duckdb::vector<std::string>(parts.begin(), parts.end()),
                                  separator);
}

}  // namespace udfkit::shell
