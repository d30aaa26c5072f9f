#include "shell/tables/file_call.hpp"

#include <duckdb/common/file_system.hpp>
#include <filesystem>

#include "shell/sql/tokens/spelling.hpp"
#include "shell/sql/tree/table_names.hpp"
#include "shell/tables/file_sql.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::shell {

FileCall::FileCall(duckdb::ClientContext& client, const duckdb::TableFunctionBindInput& input)
    : context(client),
      pattern(input.inputs[0].ToString()),
      function_(input.table_function.name),
      options_(input.named_parameters) {
  for (const auto& file :
       duckdb::FileSystem::GetFileSystem(context).GlobFiles(pattern_for(pattern), context)) {
    if (!std::filesystem::is_regular_file(file.path))
      throw loader::Error(file.path + " is no regular file; use read_csv or read_json for a pipe");
    refuse_other_compression(file.path);
    paths.push_back(file.path);
  }
}

duckdb::TableFunction FileCall::declare(const char* name,
                                        duckdb::table_function_bind_replace_t bind) {
  duckdb::TableFunction function(name, {duckdb::LogicalType::VARCHAR}, nullptr);
  for (const char* list : {"text", "names_used"})
    function.named_parameters[list] = duckdb::LogicalType::LIST(duckdb::LogicalType::VARCHAR);
  function.bind_replace = bind;
  return function;
}

std::vector<std::string> FileCall::list_option(const std::string& name) const {
  std::vector<std::string> items;
  if (const auto list = option<duckdb::Value>(name)) {
    for (const duckdb::Value& item : duckdb::ListValue::GetChildren(*list))
      items.push_back(item.ToString());
  }
  return items;
}

bool FileCall::lists(const std::string& name, const std::string& column) const {
  return std::ranges::any_of(list_option(name), [&](const std::string& item) {
    return loader::equals_ignoring_case(item, column);
  });
}

void FileCall::require_columns(const std::string& name,
                               const std::vector<std::string>& columns) const {
  for (const std::string& item : list_option(name)) {
    if (std::ranges::none_of(columns, [&](const std::string& column) {
          return loader::equals_ignoring_case(item, column);
        }))
      throw loader::Error(pattern + " has no column " + item + loader::did_you_mean(item, columns));
  }
}

// Each suggestion keeps the options that the user has given, so that it can be pasted.
std::string FileCall::message_for(const Doubt& doubt) const {
  std::vector<std::string> calls;
  for (std::string wanted : doubt.options) {
    std::string call = function_ + "(" + typed_text(pattern);
    for (const auto& [name, value] : options_) {
      if (name.starts_with("names_")) continue;
      const bool is_list = value.type().IsNested();
      std::vector<std::string> items = is_list ? list_option(name) : std::vector<std::string>();
      for (std::string& item : items) item = typed_text(item);
      if (wanted.starts_with(name + "=[") && !items.empty()) {
        wanted.insert(name.size() + 2, joined(items) + ", ");
      } else if (wanted.find(name + "=") == std::string::npos) {
        const bool is_text = value.type() == duckdb::LogicalType::VARCHAR;
        call += ", " + name + "=";
        call += is_list   ? "[" + joined(items) + "]"
                : is_text ? typed_text(value.ToString())
                          : value.ToString();
      }
    }
    calls.push_back(call + ", " + wanted + ")");
  }
  return pattern + ": " + doubt.cause + "; write " + joined(calls, " or ");
}

void FileCall::refuse(const Doubt& doubt) const { throw loader::Error(message_for(doubt)); }

std::string FileCall::refuse_when_read(const std::string& column, Doubt doubt) const {
  doubt.cause = "the column " + column + " " + doubt.cause;
  doubt.options.push_back("text=[" + typed_text(column) + "]");
  // Were it left to fail later, its type could fail the query first, and hide the cause.
  if (lists("names_used", column)) refuse(doubt);
  return "CAST(error(" + quoted_text(message_for(doubt)) + ") AS VARCHAR)";
}

}  // namespace udfkit::shell
