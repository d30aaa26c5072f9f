#include "sql/tables.hpp"

#include <duckdb/parser/expression/list.hpp>
#include <duckdb/parser/parsed_data/create_index_info.hpp>
#include <duckdb/parser/statement/list.hpp>
#include <duckdb/parser/tableref/list.hpp>
#include <filesystem>
#include <set>

#include "sql/walker.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::duck {
namespace {

using duckdb::make_uniq;

bool is_csv_file(const std::string& name) {
  std::filesystem::path path = loader::to_lower(name);
  if (path.extension() == ".gz") path = path.stem();
  return path.extension() == ".csv" || path.extension() == ".tsv";
}

class TableFinder final : public Walker {
 public:
  std::set<std::string> column_names;
  std::set<std::string> subquery_names;
  std::vector<TablePointer*> tables;
  std::vector<std::pair<std::string*, const std::string*>> targets;  // Each schema, with its name.

 private:
  void visit_expression(ExpressionPointer& expression) override {
    if (const auto* column = dynamic_cast<duckdb::ColumnRefExpression*>(expression.get()))
      column_names.insert(loader::to_lower(column->GetColumnName()));
    Walker::visit_expression(expression);
  }

  void visit_table(TablePointer& table) override {
    if (table->type == duckdb::TableReferenceType::BASE_TABLE) tables.push_back(&table);
    if (const auto* join = dynamic_cast<duckdb::JoinRef*>(table.get())) {
      for (const std::string& name : join->using_columns)
        column_names.insert(loader::to_lower(name));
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
    if (auto* copy = dynamic_cast<duckdb::CopyStatement*>(&statement))
      targets.emplace_back(&copy->info->schema, &copy->info->table);
    Walker::visit_statement(statement);
  }
};

TablePointer call_csv_file(const duckdb::BaseTableRef& file,
                           const std::set<std::string>& column_names) {
  duckdb::vector<ExpressionPointer> arguments;
  arguments.push_back(make_uniq<duckdb::ConstantExpression>(file.table_name));
  arguments.push_back(make_uniq<duckdb::ConstantExpression>(duckdb::Value::LIST(
      duckdb::LogicalType::VARCHAR, {column_names.begin(), column_names.end()})));
  arguments.back()->SetAlias("names_in_query");
  auto call = make_uniq<duckdb::TableFunctionRef>();
  call->function = make_uniq<duckdb::FunctionExpression>("csv_file", std::move(arguments));
  const std::string file_name = std::filesystem::path(file.table_name).filename();
  call->alias = file.alias.empty() ? file_name.substr(0, file_name.find('.')) : file.alias;
  call->column_name_alias = file.column_name_alias;
  call->sample = file.sample ? file.sample->Copy() : nullptr;
  return call;
}

}  // namespace

void resolve_tables(duckdb::SQLStatement& statement, const Qualifier& qualify) {
  TableFinder finder;
  finder.walk(statement);
  for (const auto& [schema, name] : finder.targets) qualify(*schema, *name);
  for (TablePointer* table : finder.tables) {
    auto& named = (*table)->Cast<duckdb::BaseTableRef>();
    // Without quotes, songs.csv is parsed as the table csv in the schema songs.
    if (named.catalog_name.empty() && !named.schema_name.empty() &&
        is_csv_file("x." + named.table_name) &&
        std::filesystem::exists(named.schema_name + "." + named.table_name))
      named.table_name = std::exchange(named.schema_name, "") + "." + named.table_name;
    if (named.schema_name.empty() && is_csv_file(named.table_name)) {
      *table = call_csv_file(named, finder.column_names);
    } else if (!finder.subquery_names.contains(loader::to_lower(named.table_name))) {
      qualify(named.schema_name, named.table_name);
    }
  }
}

}  // namespace udfkit::duck
