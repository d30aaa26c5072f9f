#include "files/json_file.hpp"

#include "files/file_call.hpp"
#include "files/file_sql.hpp"
#include "files/first_pass.hpp"
#include "files/json_shape.hpp"
#include "sql/cursor.hpp"

namespace udfkit::duck {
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
                        .survey("FROM read_json_objects(" + files + ")", JsonShape(), add_records);
  if (shape.members.size() > JsonShape::most_columns)
    throw loader::Error("its records have over 10,000 different keys");
  return shape;
} catch (const loader::Error& error) {
  throw loader::Error(call.pattern + " cannot be read, since " + error.what());
}

std::string select_from_json(const FileCall& call) {
  for (const std::string& path : call.paths) {
    const std::string start = read_start(call.context, path, 4);
    if (start.find('\0') != std::string::npos)
      throw loader::Error(path + " is UTF-16, or no text at all; save it as UTF-8");
  }
  const std::string files =
      file_list_sql(call.paths) + ", format = 'auto', hive_partitioning = false";
  const auto& records = cached<JsonShape>(call.context, call.paths, files,
                                          [&] { return shape_of_records(call, files); });
  const bool has_columns = records.has_only_objects();
  if (has_columns && !records.twin_key.empty()) {
    throw loader::Error(call.pattern + " has the key " + records.twin_key +
                        " in two spellings that differ only in case, as no two columns can; "
                        "read_json_objects gives each record whole");
  }
  std::vector<std::string> names;
  std::vector<std::string> columns;
  std::vector<std::string> outputs;
  for (const JsonShape& shape : has_columns ? std::span(records.members) : std::span(&records, 1)) {
    const std::string& name = names.emplace_back(has_columns ? shape.key : "json");
    const bool is_text = call.lists("text", name);
    const std::optional<std::string> doubt = is_text ? std::nullopt : shape.doubt();
    columns.push_back(quoted_name(name) + ": " + quoted_text(is_text ? "VARCHAR" : shape.type()));
    outputs.push_back((doubt ? call.refuse_when_read(name, {*doubt, {}}) : quoted_name(name)) +
                      " AS " + quoted_name(name));
  }
  call.require_columns("text", names);
  return "SELECT " + joined(outputs) + " FROM read_json(" + files +
         ", records = " + (has_columns ? "'true'" : "'false'") + ", columns = {" + joined(columns) +
         "})";
}

}  // namespace

duckdb::TableFunction make_json_file_function() {
  return FileCall::declare(
      "json_file", [](duckdb::ClientContext& context, duckdb::TableFunctionBindInput& input) {
        return as_subquery([&] { return select_from_json(FileCall(context, input)); });
      });
}

}  // namespace udfkit::duck
