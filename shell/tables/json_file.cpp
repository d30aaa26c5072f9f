#include "shell/tables/json_file.hpp"

#include <duckdb/common/hive_partitioning.hpp>
#include <duckdb/common/vector_operations/binary_executor.hpp>

#include "shell/sql/tokens/spelling.hpp"
#include "shell/tables/file_call.hpp"
#include "shell/tables/file_sql.hpp"
#include "shell/tables/first_pass.hpp"
#include "shell/tables/json_shape.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::shell {
namespace {

void add_records(JsonShape& shape, duckdb::DataChunk& chunk, std::int64_t) {
  const auto* texts = duckdb::FlatVector::GetData<duckdb::string_t>(chunk.data[0]);
  std::vector<std::string_view> records;
  records.reserve(chunk.size());
  for (const duckdb::string_t& text : std::span(texts, chunk.size()))
    records.emplace_back(text.GetData(), text.GetSize());
  shape.add_records(records);
}

JsonShape shape_of_records(const FileCall& call, const std::string& files) try {
  JsonShape shape = SideConnection(call.context)
                        .survey("FROM read_json_objects(" + files + ", hive_partitioning = false)",
                                JsonShape(), add_records);
  if (shape.members.size() > JsonShape::most_columns)
    throw loader::Error("its records have over 10,000 different keys");
  return shape;
} catch (const loader::Error& error) {
  throw loader::Error(call.pattern + " cannot be read, since " + error.what());
}

// The files and their format, as arguments of DuckDB's readers.
std::string checked_files_sql(const FileCall& call) {
  bool has_marked_list = false;
  for (const std::string& path : call.paths) {
    const std::string start = read_start(call.context, path, 256);
    if (start.substr(0, 4).find('\0') != std::string::npos)
      throw loader::Error(path + " is UTF-16, or no text at all; save it as UTF-8");
    const bool has_mark = start.starts_with("\uFEFF");
    if (!loader::trim(std::string_view(start).substr(has_mark ? 3 : 0)).starts_with('[')) continue;
    if (const char last = last_mark_of(call.context, path); last == ',' || last == '[')
      throw loader::Error(path + " is cut short: its list has no closing ]");
    has_marked_list |= has_mark;  // DuckDB would take such a list for one record.
  }
  const auto limit = call.option<std::uint32_t>("maximum_object_size");
  return file_list_sql(call.paths) + ", format = " + (has_marked_list ? "'array'" : "'auto'") +
         (limit ? ", maximum_object_size = " + std::to_string(*limit) : "");
}

// The key=value folders that all files lie in. None if one would take the place of a record's key.
std::vector<std::string> folder_columns(const FileCall& call, const JsonShape& records) {
  const auto keys_of = [](const std::string& path) {
    std::vector<std::string> keys;
    for (const auto& folder : duckdb::HivePartitioning::Parse(path)) keys.push_back(folder.first);
    return keys;
  };
  std::vector<std::string> keys = keys_of(call.paths.at(0));
  if (std::ranges::any_of(call.paths,
                          [&](const std::string& path) { return keys_of(path) != keys; }) ||
      std::ranges::any_of(keys, [&](const std::string& key) {
        return key == "json" || records.member_index.contains(loader::to_lower(key));
      }))
    keys.clear();
  return keys;
}

// `raw` is SQL for a value's JSON text.
std::string value_from_raw(const std::string& raw, const std::string& type) {
  if (type != "VARCHAR") return "json_transform(" + raw + ", to_json(" + quoted_text(type) + "))";
  return "CASE WHEN prefix(" + raw + ", '\"') THEN json_extract_string(" + raw +
         ", '$') ELSE nullif(" + raw + ", 'null') END";
}

std::string select_from_json(const FileCall& call) {
  const std::string files = checked_files_sql(call);
  const auto& records = cached<JsonShape>(call.context, call.paths, files,
                                          [&] { return shape_of_records(call, files); });
  const bool has_columns = records.has_only_objects();
  if (has_columns && !records.twin_key.empty()) {
    throw loader::Error(call.pattern + " has the key " + records.twin_key +
                        " in two spellings that differ only in case, as no two columns can; "
                        "read_json_objects gives each record whole");
  }
  const auto shapes = has_columns ? std::span(records.members) : std::span(&records, 1);
  const auto name_of = [&](const JsonShape& shape) {
    if (!has_columns) return std::string("json");
    return shape.key.empty() ? "column" + std::to_string(&shape - shapes.data()) : shape.key;
  };
  // DuckDB's reader has no column without a name, and makes text of a number by way of a double.
  const bool needs_raw_records = std::ranges::any_of(shapes, [&](const JsonShape& shape) {
    return (has_columns && shape.key.empty()) ||
           (call.lists("text", name_of(shape)) && !shape.long_number().empty());
  });
  std::vector<std::string> names;
  std::vector<std::string> columns;
  std::vector<std::string> outputs;
  for (const JsonShape& shape : shapes) {
    const std::string& name = names.emplace_back(name_of(shape));
    const bool is_text = call.lists("text", name);
    const std::string type = is_text ? "VARCHAR" : shape.type();
    std::string value = quoted_name(name);
    if (needs_raw_records)
      value = value_from_raw(has_columns
                                 ? "udfkit_json_member(files.json, " + quoted_text(shape.key) + ")"
                                 : "files.json::VARCHAR",
                             type);
    if (const auto doubt = is_text ? std::nullopt : shape.doubt())
      value = call.refuse_when_read(name, {*doubt, {}});
    columns.push_back(quoted_name(name) + ": " + quoted_text(type));
    outputs.push_back(value + " AS " + quoted_name(name));
  }
  call.require_columns("text", names);
  const std::vector<std::string> folders = folder_columns(call, records);
  for (const std::string& folder : folders) outputs.push_back(quoted_name(folder));
  const std::string arguments =
      files + ", hive_partitioning = " + (folders.empty() ? "false" : "true");
  if (needs_raw_records)
    return "SELECT " + joined(outputs) + " FROM read_json_objects(" + arguments + ") files";
  return "SELECT " + joined(outputs) + " FROM read_json(" + arguments +
         ", records = " + (has_columns ? "'true'" : "'false'") + ", columns = {" + joined(columns) +
         "})";
}

}  // namespace

duckdb::TableFunction make_json_file_function() {
  duckdb::TableFunction function = FileCall::declare(
      "json_file", [](duckdb::ClientContext& context, duckdb::TableFunctionBindInput& input) {
        return as_subquery([&] { return select_from_json(FileCall(context, input)); });
      });
  function.named_parameters["maximum_object_size"] = duckdb::LogicalType::UINTEGER;
  return function;
}

duckdb::ScalarFunction make_json_member_function() {
  using duckdb::string_t;
  const duckdb::LogicalType text = duckdb::LogicalType::VARCHAR;
  return {
      "udfkit_json_member",
      {text, text},
      text,
      [](duckdb::DataChunk& arguments, duckdb::ExpressionState&, duckdb::Vector& result) {
        duckdb::BinaryExecutor::ExecuteWithNulls<string_t, string_t, string_t>(
            arguments.data[0], arguments.data[1], result, arguments.size(),
            [&](string_t record, string_t key, duckdb::ValidityMask& validity, duckdb::idx_t row) {
              const auto raw = raw_member(record.GetString(), key.GetString());
              if (!raw) validity.SetInvalid(row);
              return duckdb::StringVector::AddString(result, raw.value_or(""));
            });
      }};
}

}  // namespace udfkit::shell
