#include "shell/sql/tree/table_names.hpp"

#include <duckdb/parser/expression/list.hpp>
#include <duckdb/parser/parsed_data/create_index_info.hpp>
#include <duckdb/parser/statement/list.hpp>
#include <duckdb/parser/tableref/list.hpp>
#include <filesystem>
#include <set>

#include "shell/sql/tree/used_names.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::shell {
namespace {

using duckdb::make_uniq;

// Null for a file that DuckDB's own reader takes, and for a table.
const char* reader_of(const std::string& name) {
  std::filesystem::path path = loader::to_lower(name);
  if (path.extension() == ".gz" || path.extension() == ".zst") path = path.stem();
  const std::string ending = path.extension();
  if (ending == ".csv" || ending == ".tsv") return "csv_file";
  return ending == ".json" || ending == ".jsonl" || ending == ".ndjson" ? "json_file" : nullptr;
}

void take_literally(duckdb::ParsedExpression& paths) {
  if (auto* path = dynamic_cast<duckdb::ConstantExpression*>(&paths)) {
    if (path->value.type() == duckdb::LogicalType::VARCHAR && !path->value.IsNull())
      path->value = pattern_for(path->value.ToString());
  } else if (auto* list = dynamic_cast<duckdb::FunctionExpression*>(&paths);
             list != nullptr && list->function_name == "list_value") {
    for (duck::ExpressionPointer& item : list->children) take_literally(*item);
  }
}

class TableFinder final : public duck::Walker {
 public:
  std::set<std::string> subquery_names;
  std::vector<duck::TablePointer*> tables;
  std::vector<std::pair<std::string*, const std::string*>> targets;  // Each schema, with its name.

 private:
  void visit_table(duck::TablePointer& table) override {
    if (table->type == duckdb::TableReferenceType::BASE_TABLE) tables.push_back(&table);
    if (auto* call = dynamic_cast<duckdb::TableFunctionRef*>(table.get())) {
      auto& function = call->function->Cast<duckdb::FunctionExpression>();
      const std::string& name = function.function_name;
      if ((name.starts_with("read_") || name.starts_with("parquet_")) && !function.children.empty())
        take_literally(*function.children[0]);
    }
    Walker::visit_table(table);
  }

  void visit_subquery_name(const std::string& name) override {
    subquery_names.insert(loader::to_lower(name));
  }

  void visit_statement(duckdb::SQLStatement& statement) override {
    if (auto* insert = dynamic_cast<duckdb::InsertStatement*>(&statement))
      targets.emplace_back(&insert->schema, &insert->table);
    if (auto* drop = dynamic_cast<duckdb::DropStatement*>(&statement))
      targets.emplace_back(&drop->info->schema, &drop->info->name);
    if (auto* alter = dynamic_cast<duckdb::AlterStatement*>(&statement))
      targets.emplace_back(&alter->info->schema, &alter->info->name);
    if (auto* copy = dynamic_cast<duckdb::CopyStatement*>(&statement)) {
      targets.emplace_back(&copy->info->schema, &copy->info->table);
      if (copy->info->is_from) copy->info->file_path = pattern_for(copy->info->file_path);
    }
    Walker::visit_statement(statement);
  }
};

duck::TablePointer call_reader(const duckdb::BaseTableRef& file, const char* reader) {
  duckdb::vector<duck::ExpressionPointer> arguments;
  arguments.push_back(make_uniq<duckdb::ConstantExpression>(file.table_name));
  auto call = make_uniq<duckdb::TableFunctionRef>();
  call->function = make_uniq<duckdb::FunctionExpression>(reader, std::move(arguments));
  const std::string file_name = std::filesystem::path(file.table_name).filename();
  call->alias = file.alias.empty() ? file_name.substr(0, file_name.find('.')) : file.alias;
  call->column_name_alias = file.column_name_alias;
  call->sample = file.sample ? file.sample->Copy() : nullptr;
  return call;
}

}  // namespace

std::string pattern_for(const std::string& path) {
  if (std::error_code unreadable; !std::filesystem::exists(path, unreadable)) return path;
  std::string pattern;
  for (const char c : path)
    pattern += c == '*' || c == '?' || c == '[' ? std::string{'[', c, ']'} : std::string{c};
  return pattern;
}

void resolve_tables(duckdb::SQLStatement& statement, const Qualifier& qualify) {
  TableFinder finder;
  finder.walk(statement);
  for (const auto& [schema, name] : finder.targets) qualify(*schema, *name);
  for (duck::TablePointer* table : finder.tables) {
    auto& named = (*table)->Cast<duckdb::BaseTableRef>();
    // Without quotes, songs.csv is parsed as the table csv in the schema songs.
    if (named.catalog_name.empty() && !named.schema_name.empty() &&
        reader_of("x." + named.table_name) != nullptr &&
        std::filesystem::exists(named.schema_name + "." + named.table_name))
      named.table_name = std::exchange(named.schema_name, "") + "." + named.table_name;
    if (const char* reader = named.schema_name.empty() ? reader_of(named.table_name) : nullptr) {
      *table = call_reader(named, reader);
    } else if (!finder.subquery_names.contains(loader::to_lower(named.table_name))) {
      if (named.table_name.find('.') != std::string::npos)
        named.table_name = pattern_for(named.table_name);
      qualify(named.schema_name, named.table_name);
    }
  }
  tell_readers_of_names(statement);
}

}  // namespace udfkit::shell
