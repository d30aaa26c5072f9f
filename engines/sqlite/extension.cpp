#include "connection.hpp"

SQLITE_EXTENSION_INIT1

namespace udfkit::sqlite {
namespace {

using SharedConnection = std::shared_ptr<Connection>;

void run_statements(sqlite3_context* context, int, sqlite3_value** values) try {
  Connection& connection = **static_cast<SharedConnection*>(sqlite3_user_data(context));
  const Cell script = Cell::of(values[0]);
  if (script.kind != Cell::Kind::Text)
    throw loader::Error("udfkit takes the text of a function statement");
  std::string answer;
  try {
    answer = loader::execute_script(connection.session(), script.bytes);
  } catch (const loader::Error&) {
    connection.register_names();  // The statements before it have run.
    throw;
  }
  connection.register_names();
  if (!answer.empty())
    sqlite3_result_text64(context, answer.data(), answer.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
} catch (...) {
  give_failure(context);
}

void attach(sqlite3* database) {
  if (sqlite3_libversion_number() < 3'031'000)
    throw loader::Error("udfkit needs SQLite 3.31 or later");
  const auto connection = std::make_shared<Connection>(
      database, loader::Host({.worker = loader::installed_worker()}).start_session());
  // SQLite keeps a DIRECTONLY function out of a CHECK constraint only if it is also deterministic.
  constexpr int only_direct = SQLITE_UTF8 | SQLITE_DIRECTONLY | SQLITE_DETERMINISTIC;
  if (sqlite3_create_function_v2(database, "udfkit", 1, only_direct,
                                 new SharedConnection(connection), run_statements, nullptr, nullptr,
                                 [](void* data) { delete static_cast<SharedConnection*>(data); }) !=
          SQLITE_OK ||
      sqlite3_create_function(database, "udfkit_as", 2,
                              SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS, nullptr,
                              declare_type, nullptr, nullptr) != SQLITE_OK)
    throw loader::Error(std::string("udfkit may be loaded already: ") + sqlite3_errmsg(database));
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
