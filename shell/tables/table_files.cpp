#include "shell/tables/table_files.hpp"

#include <filesystem>
#include <set>

#include "calls/dispatchers.hpp"
#include "shell/sql/tokens/spelling.hpp"
#include "shell/tables/file_sql.hpp"
#include "shell/tables/first_pass.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::shell {
namespace {

namespace fs = std::filesystem;
using loader::Error;
using Strings = std::vector<std::string>;

constexpr const char* default_partition = "__HIVE_DEFAULT_PARTITION__";

Strings data_files(const fs::path& location) {
  if (!fs::exists(location)) throw Error("there is no file or folder " + location.string());
  if (!fs::is_directory(location))
    return fs::file_size(location) > 0 ? Strings{location} : Strings();
  Strings paths;
  for (fs::recursive_directory_iterator
           entry(location, fs::directory_options::follow_directory_symlink),
       end;
       entry != end; ++entry) {
    if (entry->path().filename().string().find_first_of("._") == 0) {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory() && entry->file_size() > 0) {
      paths.push_back(entry->path());
    }
  }
  std::ranges::sort(paths);
  return paths;
}

// Of the key=value folders between the location and the file.
Strings partition_keys(const fs::path& location, const fs::path& file) {
  Strings keys;
  for (const fs::path& folder : file.lexically_relative(location).parent_path()) {
    const std::string key = loader::to_lower(folder.string().substr(0, folder.string().find('=')));
    if (key.size() < folder.string().size() && loader::is_plain_name(key)) keys.push_back(key);
  }
  return keys;
}

// Hive would read any of these as rows of NULLs.
void refuse_other_format(duckdb::ClientContext& context, const std::string& path,
                         const FileFormat& format, std::size_t field_count) {
  if (!format.is_parquet) refuse_other_compression(path);
  const std::string start = read_start(context, path, 1 << 16);
  const bool is_binary = std::ranges::any_of(
      start.substr(0, 64), [](char c) { return c == 0 || c == '\x15' || c == '\x11'; });
  if (start.starts_with("ORC") && (is_binary || format.is_parquet))
    throw Error(path + " is ORC, which is not supported");
  if (format.is_parquet) return;
  if (start.starts_with("PAR1") && is_binary)
    throw Error(path + " is Parquet; declare the table STORED AS PARQUET");
  if (field_count > 1 && start.find(format.separators[0]) == std::string::npos &&
      start.find_first_of("\1,\t;|") != std::string::npos)
    throw Error(path +
                " does not have the table's field separator; declare it with ROW FORMAT DELIMITED "
                "FIELDS TERMINATED BY");
}

std::string field_sql(const std::string& text, const ColumnDefinition& column,
                      const std::string& null_text, const std::string& separators) {
  const std::string type = loader::to_lower(column.type);
  if (type == "string" || type == "varchar")
    return "nullif(" + text + ", " + quoted_text(null_text) + ")";
  if (type.starts_with("char("))
    return "rtrim(nullif(" + text + ", " + quoted_text(null_text) + "), ' ')";
  return std::string(duck::scalar_dispatcher) + "('" + std::string(loader::built_in_prefix) +
         "hive_field', " + text + ", NULL::" + column.type + ", " + quoted_text(null_text) + ", " +
         quoted_text(separators) + ")";
}

// Each line is read whole, since Hive pads a short one, cuts a long one and keeps an empty one. The
// separator is a character that Unicode keeps out of all text.
std::string reader_sql(const Strings& paths, const FileFormat& format) {
  const std::string files =
      file_list_sql(paths) + ", hive_partitioning = false, filename = 'udfkit_file'";
  if (format.is_parquet) return "read_parquet(" + files + ")";
  return "(SELECT udfkit_file, string_split(line, " + quoted_text({format.separators[0]}) +
         ") AS fields FROM read_csv(" + files +
         ", auto_detect = false, columns = {line: 'VARCHAR'}, delim = '\uFDD0', quote = '', escape "
         "= '', header = false, strict_mode = true, "
         "force_not_null = ['line'], skip = " +
         std::to_string(format.header_lines) + "))";
}

// Files of one schema, with the names of their columns in lower case.
struct FileGroup {
  Strings paths;
  std::set<std::string> columns = {};
};

// A table may have changed since some files were written. DuckDB would bring their values into one
// common type, which may not hold them.
std::vector<FileGroup> parquet_groups(duckdb::ClientContext& context, const Strings& paths,
                                      const FileFormat& format) {
  const std::string sql =
      "SELECT file_name, concat_ws(' ', name, type, type_length, repetition_type, num_children, "
      "converted_type, scale, precision, logical_type) FROM parquet_schema(" +
      file_list_sql(paths) + ")";
  return cached<std::vector<FileGroup>>(context, paths, sql, [&] {
    SideConnection connection(context);
    std::map<std::string, std::string> schemas;
    connection.stream(sql, [&](duckdb::DataChunk& fields) {
      for (duckdb::idx_t row = 0; row < fields.size(); ++row)
        schemas[fields.GetValue(0, row).ToString()] += fields.GetValue(1, row).ToString() + "\n";
    });
    std::vector<FileGroup> groups;
    std::map<std::string, std::size_t> places;
    for (const auto& [path, schema] : schemas) {
      const auto [place, is_new] = places.try_emplace(schema, groups.size());
      if (is_new) groups.emplace_back();
      groups[place->second].paths.push_back(path);
      if (!is_new) continue;
      for (const std::string& name :
           connection.stream("FROM " + reader_sql({path}, format) + " LIMIT 0"))
        groups.back().columns.insert(loader::to_lower(name));
    }
    return groups;
  });
}

std::string select_from_group(const FileGroup& group, const std::vector<ColumnDefinition>& columns,
                              const FileFormat& format,
                              const std::map<std::string, std::string>& fixed) {
  const Strings& paths = group.paths;
  Strings outputs;
  std::size_t field = 0;
  for (const ColumnDefinition& column : columns) {
    const std::string name = loader::to_lower(column.name);
    std::string value = "NULL";
    if (const auto given = fixed.find(name); given != fixed.end()) {
      value = partition_value_sql(given->second, column.type);
    } else if (!paths.empty() && column.is_partition) {
      value = field_sql("url_decode(regexp_extract(udfkit_file, " +
                            quoted_text("(?i).*/" + column.name + "=([^/]*)/") + ", 1))",
                        column, default_partition, "");
    } else if (group.columns.contains(name)) {
      value = "udfkit_cast(files." + quoted_name(column.name) + ", NULL::" + column.type + ")";
    } else if (!format.is_parquet && !paths.empty()) {
      value = field_sql("files.fields[" + std::to_string(++field) + "]", column, format.null_text,
                        format.separators.substr(1));
    }
    outputs.push_back("CAST(" + value + " AS " + column.type + ") AS " + quoted_name(column.name));
  }
  return "SELECT " + joined(outputs) +
         (paths.empty() ? " WHERE false" : " FROM " + reader_sql(paths, format) + " files");
}

}  // namespace

std::string partition_value_sql(const std::string& text, const std::string& type) {
  if (text == default_partition) return "NULL";
  return "udfkit_cast(" + quoted_text(text) + ", NULL::" + type + ")";
}

std::string select_from_files(duckdb::ClientContext& context, const std::string& location,
                              std::vector<ColumnDefinition> columns, const FileFormat& format,
                              const std::map<std::string, std::string>& fixed) try {
  const Strings paths = data_files(location);
  const auto lowered = [](const ColumnDefinition& column) { return loader::to_lower(column.name); };
  for (const std::string& key : paths.empty() ? Strings() : partition_keys(location, paths[0])) {
    const auto column = std::ranges::find(columns, key, lowered);
    // Text has no names, so the fields after that column would land in the wrong ones.
    if (column != columns.end() && !column->is_partition && !format.is_parquet) {
      throw Error(paths[0] + " lies in a folder " + key + "=..., but the table has " + key +
                  " as a field of its files; move it to PARTITIONED BY, or name that folder as the "
                  "LOCATION");
    }
    (column != columns.end() ? *column : columns.emplace_back(ColumnDefinition{key, "string"}))
        .is_partition = true;
  }
  const auto field_count =
      static_cast<std::size_t>(std::ranges::count(columns, false, &ColumnDefinition::is_partition));
  for (const std::string& path : paths) {
    const Strings keys = partition_keys(location, path);
    for (const ColumnDefinition& column : columns) {
      if (column.is_partition && !fixed.contains(lowered(column)) &&
          std::ranges::count(keys, lowered(column)) == 0)
        throw Error(path + " lies in no folder " + column.name +
                    "=..., so it has no value for that partition column");
    }
    refuse_other_format(context, path, format, field_count);
  }

  if (!format.is_parquet || paths.empty())
    return select_from_group({paths}, columns, format, fixed);

  Strings selects;
  bool has_column = false;
  for (const FileGroup& group : parquet_groups(context, paths, format)) {
    selects.push_back(select_from_group(group, columns, format, fixed));
    for (const ColumnDefinition& column : columns)
      has_column |= group.columns.contains(lowered(column));
  }
  if (!has_column)
    throw Error("the Parquet files at " + location + " have none of the table's columns");
  return joined(selects, " UNION ALL ");
} catch (const fs::filesystem_error& error) {
  throw Error("cannot read " + error.path1().string() + ": " + error.code().message());
}

duckdb::TableFunction make_table_files_function() {
  duckdb::TableFunction function(
      table_files_function, {duckdb::LogicalType::VARCHAR, duckdb::LogicalType::VARCHAR}, nullptr);
  function.bind_replace = [](duckdb::ClientContext& context,
                             duckdb::TableFunctionBindInput& input) {
    return as_subquery([&] {
      const auto definition = parse_table_definition(input.inputs[0].ToString());
      if (!definition) throw Error("use CREATE EXTERNAL TABLE");
      return select_from_files(context, input.inputs[1].ToString(), definition->columns,
                               definition->format);
    });
  };
  return function;
}

}  // namespace udfkit::shell
