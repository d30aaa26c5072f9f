#include "hive_tables.hpp"

#include <duckdb/catalog/catalog_entry/table_catalog_entry.hpp>
#include <duckdb/main/client_context.hpp>
#include <duckdb/parser/statement/create_statement.hpp>
#include <duckdb/parser/statement/drop_statement.hpp>

#include "files/file_sql.hpp"
#include "files/table_files.hpp"
#include "sql/cursor.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::duck {
namespace {

// It holds the CREATE statement, so that LOAD DATA knows the format in any later session.
constexpr const char* definition_tag = "udfkit.definition";

std::string name_sql(const std::string& schema, const std::string& name) {
  return (schema.empty() ? "" : quoted_name(schema) + ".") + quoted_name(name);
}

template <class Work>
void with_entry(duckdb::ClientContext& context, const std::string& catalog,
                const std::string& schema, const std::string& name, Work work) {
  context.RunFunctionInTransaction([&] {
    work(duckdb::Catalog::GetEntry(context, catalog, schema,
                                   {duckdb::CatalogType::TABLE_ENTRY, name},
                                   duckdb::OnEntryNotFound::RETURN_NULL)
             .get());
  });
}

}  // namespace

bool HiveTables::run(const std::string& statement) {
  if (const auto definition = parse_table_definition(statement)) {
    create(*definition, statement);
  } else if (const auto loading = parse_load_data(statement)) {
    load(*loading);
  } else {
    // Each query finds the partitions afresh, so there is nothing to repair.
    return Cursor(statement).sees("msck repair table");
  }
  return true;
}

std::string HiveTables::schema_for(const TableName& table) const {
  databases_.provide_schema(table.database);
  return loader::equals_ignoring_case(table.database, loader::default_database) ? DEFAULT_SCHEMA
                                                                                : table.database;
}

void HiveTables::create(const TableDefinition& definition, const std::string& statement) const {
  std::vector<std::string> columns;
  for (const ColumnDefinition& column : definition.columns)
    columns.push_back(quoted_name(column.name) + " " + column.type);
  const std::string body = definition.location ? " AS FROM " + std::string(table_files_function) +
                                                     "(" + quoted_text(statement) + ", " +
                                                     quoted_text(*definition.location) + ")"
                                               : " (" + joined(columns) + ")";
  auto statements = connection_.ExtractStatements(
      std::string("CREATE ") + (definition.is_temporary ? "TEMPORARY " : "") +
      (definition.location ? "VIEW " : "TABLE ") +
      (definition.if_not_exists ? "IF NOT EXISTS " : "") +
      name_sql(schema_for(definition.table), definition.table.name) + body);
  statements[0]->Cast<duckdb::CreateStatement>().info->tags[definition_tag] = statement;
  if (const auto result = connection_.Query(std::move(statements[0])); result->HasError())
    result->ThrowError();
}

void HiveTables::load(const LoadData& load) const {
  std::string schema = schema_for(load.table);
  databases_.qualify(schema, load.table.name);
  std::string select;
  std::vector<std::string> conditions{"true"};
  with_entry(
      *connection_.context, "", schema, load.table.name, [&](const duckdb::CatalogEntry* entry) {
        const auto* table = dynamic_cast<const duckdb::TableCatalogEntry*>(entry);
        if (entry == nullptr) throw loader::Error("there is no table '" + load.table.name + "'");
        if (table == nullptr)
          throw loader::Error(load.table.name +
                              " is a view or an external table; put the file in its folder");
        const auto tag = table->tags.find(definition_tag);
        const TableDefinition declared = tag != table->tags.end()
                                             ? parse_table_definition(tag->second).value()
                                             : TableDefinition();
        std::vector<ColumnDefinition> columns;
        for (const auto& column : table->GetColumns().Physical()) {
          const auto same =
              std::ranges::find(declared.columns, column.Name(), &ColumnDefinition::name);
          columns.push_back({column.Name(), column.Type().ToString(),
                             same != declared.columns.end() && same->is_partition});
          const auto value = load.partition.find(loader::to_lower(column.Name()));
          if (columns.back().is_partition && value != load.partition.end())
            conditions.push_back(quoted_name(column.Name()) + " = " + quoted_text(value->second));
        }
        if (conditions.size() != load.partition.size() + 1)
          throw loader::Error("PARTITION names a column that is not in the table's PARTITIONED BY");
        select = select_from_files(*connection_.context, load.path, columns, declared.format,
                                   load.partition);
      });
  const std::string table = name_sql(schema, load.table.name);
  databases_.in_transaction([&] {
    if (load.overwrites)
      databases_.query("DELETE FROM " + table + " WHERE " + joined(conditions, " AND "));
    databases_.query("INSERT INTO " + table + " BY NAME " + select);
  });
}

void HiveTables::adjust_drop(duckdb::SQLStatement& statement) const {
  auto* drop = dynamic_cast<duckdb::DropStatement*>(&statement);
  if (drop == nullptr || drop->info->type != duckdb::CatalogType::TABLE_ENTRY) return;
  with_entry(*connection_.context, drop->info->catalog, drop->info->schema, drop->info->name,
             [&](const duckdb::CatalogEntry* entry) {
               if (entry != nullptr && entry->tags.contains(definition_tag))
                 drop->info->type = entry->type;
             });
}

}  // namespace udfkit::duck
