#include "shell/hive_tables.hpp"

#include <duckdb/catalog/catalog_entry/table_catalog_entry.hpp>
#include <duckdb/main/client_context.hpp>
#include <duckdb/parser/statement/create_statement.hpp>
#include <duckdb/parser/statement/drop_statement.hpp>

#include "shell/sql/tokens/spelling.hpp"
#include "shell/tables/file_sql.hpp"
#include "shell/tables/first_pass.hpp"
#include "shell/tables/table_files.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::shell {
namespace {

// It holds the CREATE statement, so that LOAD DATA knows the format in any later session.
constexpr const char* definition_tag = "udfkit.definition";

std::string name_sql(const std::string& schema, const std::string& name) {
  return (schema.empty() ? "" : quoted_name(schema) + ".") + quoted_name(name);
}

template <class Work>
void with_entry(duckdb::ClientContext& context, const std::string& catalog,
                const std::string& schema, const std::string& name, Work work) {
  // A failure that passed through DuckDB would abort the user's transaction.
  std::exception_ptr failure;
  context.RunFunctionInTransaction([&] {
    const auto entry = duckdb::Catalog::GetEntry(context, catalog, schema,
                                                 {duckdb::CatalogType::TABLE_ENTRY, name},
                                                 duckdb::OnEntryNotFound::RETURN_NULL);
    try {
      work(entry.get());
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

// The table's columns as they are now, with what only its CREATE statement knows of them.
std::vector<ColumnDefinition> columns_of(const duckdb::TableCatalogEntry& table,
                                         const TableDefinition& declared) {
  std::vector<ColumnDefinition> columns;
  for (const auto& column : table.GetColumns().Physical()) {
    const auto same = std::ranges::find(declared.columns, column.Name(), &ColumnDefinition::name);
    const bool is_declared = same != declared.columns.end();
    const bool is_char = is_declared && same->type.starts_with("char(") &&
                         column.Type() == duckdb::LogicalType::VARCHAR;
    columns.push_back({column.Name(), is_char ? same->type : column.Type().ToString(),
                       is_declared && same->is_partition});
  }
  return columns;
}

// The test for the rows of the partition that the statement names.
std::string partition_sql(duckdb::ClientContext& context, const LoadData& load,
                          const std::vector<ColumnDefinition>& columns) {
  std::vector<std::string> tests{"true"};
  for (const ColumnDefinition& column : columns) {
    if (!column.is_partition) continue;
    const auto given = load.partition.find(loader::to_lower(column.name));
    if (given == load.partition.end() && load.overwrites) {
      throw loader::Error("OVERWRITE would empty partitions that it does not load; give " +
                          column.name + " a value in PARTITION (...)");
    }
    if (given == load.partition.end()) continue;
    const std::string value = partition_value_sql(given->second, column.type);
    const bool is_whole = column.type.find("INT") != std::string::npos;
    SideConnection(context).stream("SELECT " + value, [&](duckdb::DataChunk& row) {
      if (value != "NULL" && (row.GetValue(0, 0).IsNull() ||
                              (is_whole && given->second.find('.') != std::string::npos))) {
        throw loader::Error("the partition value '" + given->second + "' does not fit " +
                            column.name + ", which is " + column.type);
      }
    });
    tests.push_back(quoted_name(column.name) + " IS NOT DISTINCT FROM " + value);
  }
  if (tests.size() != load.partition.size() + 1)
    throw loader::Error("PARTITION names a column that is not in the table's PARTITIONED BY");
  return joined(tests, " AND ");
}

}  // namespace

bool HiveTables::run(const std::string& statement) {
  if (const auto definition = parse_table_definition(statement)) {
    create(*definition, statement);
  } else if (const auto loading = parse_load_data(statement)) {
    load(*loading);
  } else {
    // Each query finds the partitions afresh, so there is nothing to repair.
    return loader::TokenCursor(statement).sees("msck repair table");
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
  std::string partition;
  with_entry(*connection_.context, "", schema, load.table.name,
             [&](const duckdb::CatalogEntry* entry) {
               const auto* table = dynamic_cast<const duckdb::TableCatalogEntry*>(entry);
               if (entry == nullptr)
                 throw loader::Error("there is no table '" + load.table.name + "'");
               if (table == nullptr)
                 throw loader::Error(load.table.name +
                                     " is a view or an external table; put the file in its folder");
               const auto tag = table->tags.find(definition_tag);
               const TableDefinition declared = tag != table->tags.end()
                                                    ? parse_table_definition(tag->second).value()
                                                    : TableDefinition();
               const std::vector<ColumnDefinition> columns = columns_of(*table, declared);
               partition = partition_sql(*connection_.context, load, columns);
               select = select_from_files(*connection_.context, load.path, columns, declared.format,
                                          load.partition);
             });
  const std::string table = name_sql(schema, load.table.name);
  // A failure on the way would cost the user's transaction all its earlier work.
  if (connection_.HasActiveTransaction()) SideConnection(*connection_.context).stream(select);
  databases_.in_transaction([&] {
    if (load.overwrites) databases_.query("DELETE FROM " + table + " WHERE " + partition);
    databases_.query("INSERT INTO " + table + " BY NAME " + select);
  });
}

void HiveTables::adjust_drop(duckdb::SQLStatement& statement) const {
  auto* drop = dynamic_cast<duckdb::DropStatement*>(&statement);
  if (drop == nullptr) return;
  const duckdb::CatalogType kind = drop->info->type;
  if (kind == duckdb::CatalogType::TABLE_ENTRY || kind == duckdb::CatalogType::VIEW_ENTRY)
    drop->info->if_not_found = duckdb::OnEntryNotFound::RETURN_NULL;
  if (kind != duckdb::CatalogType::TABLE_ENTRY) return;
  with_entry(*connection_.context, drop->info->catalog, drop->info->schema, drop->info->name,
             [&](const duckdb::CatalogEntry* entry) {
               if (entry != nullptr && entry->tags.contains(definition_tag))
                 drop->info->type = entry->type;
             });
}

}  // namespace udfkit::shell
