#include "shell/databases.hpp"

#include <algorithm>
#include <duckdb/main/client_context.hpp>
#include <duckdb/main/database_manager.hpp>
#include <duckdb/planner/binder.hpp>
#include <duckdb/transaction/meta_transaction.hpp>

#include "shell/sql/tokens/spelling.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::shell {
namespace {

bool is_default(const std::string& name) {
  return loader::equals_ignoring_case(name, loader::default_database);
}

}  // namespace

Databases::Databases(duckdb::Connection& connection, loader::Session& session)
    : connection_(connection),
      session_(session),
      catalog_(duckdb::DatabaseManager::GetDefaultDatabase(*connection.context)) {}

void Databases::run(const loader::CreateDatabase& create) {
  const std::string taken[] = {
      "duckdb", "information_schema",      "main", "memory", "pg_catalog", "system",
      "temp",   loader::to_lower(catalog_)};
  if (std::ranges::find(taken, loader::to_lower(create.name)) != std::end(taken)) {
    throw loader::Error("DuckDB has a use of its own for the name '" + create.name +
                        "'; choose another");
  }
  session_.execute(create);
  provide_schema(create.name);
}

// The tables go only if the functions do, and the other way round.
void Databases::run(const loader::DropDatabase& drop) {
  if (is_default(drop.name) || !has_schema(drop.name)) {
    session_.execute(drop);
    return;
  }
  const bool is_current = loader::equals_ignoring_case(drop.name, session_.current_database());
  in_transaction([&] {
    const auto dropped = connection_.Query("DROP SCHEMA " + schema_of(drop.name) +
                                           (drop.is_cascading ? " CASCADE" : ""));
    if (dropped->HasError() && dropped->GetErrorType() == duckdb::ExceptionType::DEPENDENCY) {
      throw loader::Error("the database '" + drop.name +
                          "' has tables or views; drop them first, or add CASCADE");
    }
    if (dropped->HasError()) dropped->ThrowError();
    session_.execute(loader::DropDatabase{drop.name, true, drop.is_cascading});
  });
  if (is_current) run(loader::UseDatabase{std::string(loader::default_database)});
}

void Databases::run(const loader::UseDatabase& use) {
  // An attached file, or a schema that only the data file knows, has no functions of its own.
  if (!session_.has_database(use.name) &&
      !connection_.Query("USE " + quoted_name(use.name))->HasError()) {
    session_.execute(loader::UseDatabase{std::string(loader::default_database)});
    return;
  }
  provide_schema(use.name);
  if (session_.has_database(use.name)) query("USE " + schema_of(use.name));
  session_.execute(use);
}

void Databases::provide_schema(const std::string& name) {
  if (!is_default(name) && session_.has_database(name))
    query("CREATE SCHEMA IF NOT EXISTS " + schema_of(loader::to_lower(name)));
}

std::string Databases::schema_of(const std::string& database) const {
  return quoted_name(catalog_) + "." +
         quoted_name(is_default(database) ? DEFAULT_SCHEMA : database);
}

void Databases::qualify(std::string& schema, const std::string& table) const {
  const std::string database = session_.current_database();
  if (!schema.empty() || is_default(database)) return;
  const std::string tables =
      "FROM information_schema.tables WHERE table_schema = 'main' AND lower(table_name) = lower(" +
      quoted_text(table) + ")";
  if (has_rows("SELECT 1 " + tables + " HAVING bool_and(table_catalog != 'temp')"))
    schema = database;
}

bool Databases::has_function(std::string catalog, std::string schema,
                             const std::string& name) const {
  duckdb::ClientContext& context = *connection_.context;
  bool is_there = false;
  context.RunFunctionInTransaction([&] {
    duckdb::Binder::BindSchemaOrCatalog(context, catalog, schema);
    is_there = duckdb::Catalog::GetEntry(context, catalog, schema,
                                         {duckdb::CatalogType::SCALAR_FUNCTION_ENTRY, name},
                                         duckdb::OnEntryNotFound::RETURN_NULL) != nullptr;
  });
  return is_there;
}

void Databases::in_transaction(const std::function<void()>& work) const {
  const bool is_own = !connection_.HasActiveTransaction();
  if (is_own) query("BEGIN");
  try {
    work();
  } catch (...) {
    if (is_own) {
      query("ROLLBACK");
    } else {
      // DuckDB goes on after some errors, and a COMMIT would then keep half of the work.
      duckdb::ValidChecker::Invalidate(connection_.context->transaction.ActiveTransaction(),
                                       "a statement failed half-way");
    }
    throw;
  }
  if (is_own) query("COMMIT");
}

bool Databases::has_schema(const std::string& name) const {
  return has_rows(
      "FROM duckdb_schemas() WHERE NOT internal AND database_name = " + quoted_text(catalog_) +
      " AND lower(schema_name) = lower(" + quoted_text(name) + ")");
}

bool Databases::has_rows(const std::string& sql) const {
  const auto rows = connection_.Query(sql);
  if (rows->HasError()) rows->ThrowError();
  return rows->RowCount() > 0;
}

void Databases::query(const std::string& sql) const {
  if (const auto result = connection_.Query(sql); result->HasError()) result->ThrowError();
}

}  // namespace udfkit::shell
