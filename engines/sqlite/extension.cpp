#include "connection.hpp"
#include "running.hpp"
#include "udfkit/loader/error.hpp"
#include "udfkit/loader/options.hpp"
#include "udfkit/loader/text.hpp"

SQLITE_EXTENSION_INIT1

namespace udfkit::sqlite {
namespace {

void run_statements(sqlite3_context* context, int, sqlite3_value** values) try {
  Connection& connection = *static_cast<Connection*>(sqlite3_user_data(context));
  require_direct_call(connection.database());
  const Cell script = cell_of(values[0]);
  if (script.kind != Cell::Kind::Text)
    throw loader::Error("udfkit takes the text of a function statement");
  std::string answer;
  try {
    answer = loader::execute_script(*connection.session(), script.bytes,
                                    sqlite3_get_autocommit(connection.database()) == 0);
  } catch (const loader::Error&) {
    connection.register_names();  // The statements before it have run.
    throw;
  }
  connection.register_names();
  if (!answer.empty()) give_cell(context, {Cell::Kind::Text, 0, answer});
} catch (...) {
  give_failure(context);
}

// SQLite marks a call in a table's definition as coming from the file only if it knows the function
// by the time that it reads the schema. The pragma acts as it is prepared.
void read_schema_again(sqlite3* database) {
  int is_writable = 0;
  sqlite3_db_config(database, SQLITE_DBCONFIG_WRITABLE_SCHEMA, -1, &is_writable);
  prepare(database, "PRAGMA writable_schema=RESET");
  sqlite3_db_config(database, SQLITE_DBCONFIG_WRITABLE_SCHEMA, is_writable, nullptr);
}

// The application makes this table before it loads the extension. No database file can.
// Returns whether there is one. Any doubt is an Error, since an option may be a limit.
bool read_options(sqlite3* database, loader::HostOptions& options) {
  if (sqlite3_db_filename(database, "temp") == nullptr) return false;  // It has never been used.
  const Statement row = prepare(database, "SELECT * FROM temp.udfkit_options");
  const int status = row ? sqlite3_step(row.get()) : SQLITE_ERROR;
  if (status != SQLITE_ROW && status != SQLITE_DONE) {
    const std::string cause = sqlite3_errmsg(database);
    if (cause == "no such table: temp.udfkit_options") return false;
    throw loader::Error("cannot look for temp.udfkit_options: " + cause);
  }
  for (int column = 0; status == SQLITE_ROW && column < sqlite3_column_count(row.get()); ++column) {
    const std::string name = loader::to_lower(sqlite3_column_name(row.get(), column));
    // An authorizer can make a column read as NULL.
    if (sqlite3_column_type(row.get(), column) == SQLITE_NULL)
      throw loader::Error("the option " + name + " is NULL; leave it out");
    set_option(options, name, text_at(row, column));
  }
  if (status != SQLITE_ROW || sqlite3_step(row.get()) != SQLITE_DONE)
    throw loader::Error(
        "temp.udfkit_options must be a table of one row, with a column for each option");
  return true;
}

void attach(sqlite3* database) {
  // Older ones give an aggregate the wrong rows when two calls share a window.
  if (sqlite3_libversion_number() < 3'038'005) {
    throw loader::Error(std::string("udfkit needs SQLite 3.38.5 or later, but this is ") +
                        sqlite3_libversion());
  }
  loader::HostOptions options{.worker = loader::installed_worker(),
                              .is_interrupted = [database] { return is_interrupted(database); }};
  const bool has_options = read_options(database, options);
  // A second host would take the place of the first, and of its limits.
  if (registered_counts(database).contains("udfkit_as")) {
    if (has_options) throw loader::Error("udfkit is loaded already, and its options cannot change");
    return;
  }
  const loader::Host host(std::move(options));
  auto* const connection = new Connection(database, host.start_session());  // udfkit() owns it.
  // SQLite keeps a DIRECTONLY function out of a CHECK constraint only if it is also deterministic.
  constexpr int only_direct = SQLITE_UTF8 | SQLITE_DIRECTONLY | SQLITE_DETERMINISTIC;
  if (sqlite3_create_function_v2(
          database, "udfkit", 1, only_direct, connection, run_statements, nullptr, nullptr,
          [](void* data) { delete static_cast<Connection*>(data); }) != SQLITE_OK ||
      sqlite3_create_function(database, "udfkit_as", 2,
                              SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS, nullptr,
                              declare_type, nullptr, nullptr) != SQLITE_OK)
    throw loader::Error(std::string("udfkit may be loaded already: ") + sqlite3_errmsg(database));
  read_schema_again(database);
  connection->register_names();
}

}  // namespace
}  // namespace udfkit::sqlite

extern "C" [[gnu::visibility("default")]] int sqlite3_extension_init(
    sqlite3* database, char** message, const sqlite3_api_routines* routines) try {
  SQLITE_EXTENSION_INIT2(routines)
  udfkit::sqlite::attach(database);
  return SQLITE_OK;
} catch (const std::exception& error) {
  *message = sqlite3_mprintf("%s", error.what());
  return SQLITE_ERROR;
}
