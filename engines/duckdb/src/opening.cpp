#include "opening.hpp"

#include <duckdb/main/connection.hpp>
#include <duckdb/main/extension/extension_loader.hpp>
#include <duckdb/planner/extension_callback.hpp>

#include "dialect/casts.hpp"
#include "dialect/copy_from.hpp"
#include "dialect/evaluation.hpp"
#include "dialect/implicit_casts.hpp"
#include "dialect/typed_functions.hpp"
#include "files/csv_file.hpp"
#include "files/gzip.hpp"
#include "files/json_file.hpp"
#include "files/table_files.hpp"
#include "functions/dispatchers.hpp"
#include "plan/operators.hpp"
#include "sql/cursor.hpp"

namespace udfkit::duck {
namespace {

duckdb::DuckDB open_as_it_is(const std::string& path) {
  duckdb::DBConfig config;
  config.options.autoinstall_known_extensions = false;
  config.options.autoload_known_extensions = false;
  config.SetOptionByName("ieee_floating_point_ops", false);  // Division by zero is NULL.
  duckdb::DuckDB database(path, &config);
  duckdb::DatabaseInstance& instance = *database.instance;
  instance.config.optimizer_extensions.push_back(make_implicit_cast_rules());
  instance.config.optimizer_extensions.push_back(make_evaluation_rules());
  instance.config.optimizer_extensions.push_back(make_plan_finisher());
  check_gzip_files(instance.GetFileSystem());
  duckdb::ExtensionLoader functions(instance, "udfkit");
  functions.RegisterFunction(make_scalar_dispatcher());
  functions.RegisterFunction(make_aggregate_dispatcher(false));
  functions.RegisterFunction(make_aggregate_dispatcher(true));
  functions.RegisterFunction(make_or_empty_function());
  functions.RegisterFunction(make_table_dispatcher());
  for (const auto& family : {make_typed_functions(), make_once_functions()}) {
    for (const duckdb::ScalarFunction& function : family) functions.RegisterFunction(function);
  }
  functions.RegisterFunction(make_csv_file_function());
  functions.RegisterFunction(make_json_file_function());
  functions.RegisterFunction(make_json_member_function());
  functions.RegisterFunction(make_table_files_function());
  return database;
}

// Not for a log, whose ALTER must give the values that it gave when it was written.
duckdb::DuckDB open_with_hive_casts(const std::string& path) {
  duckdb::DuckDB database = open_as_it_is(path);
  register_truncating_casts(database.instance->config.GetCastFunctions());
  copy_integers_as_text(*database.instance);
  return database;
}

// The log is replayed on a connection of DuckDB's own.
struct SessionGiver final : duckdb::ExtensionCallback {
  explicit SessionGiver(std::shared_ptr<loader::Session> own) : session(std::move(own)) {}

  void OnConnectionOpened(duckdb::ClientContext& context) override {
    attach_session(context, session);
  }

  const std::shared_ptr<loader::Session> session;
};

// A log that names a function can be replayed only by a DuckDB that is running already.
void replay_log(const loader::Host& host, const std::string& path) {
  duckdb::DuckDB database = open_as_it_is("");
  database.instance->config.extension_callbacks.push_back(
      duckdb::make_uniq<SessionGiver>(host.start_session()));
  duckdb::Connection connection(database);
  for (const std::string& step :
       {"ATTACH " + quoted_text(path) + " AS file", std::string("CHECKPOINT file")}) {
    const auto result = connection.Query(step);
    if (!result->HasError()) continue;
    if (result->GetError().find("there is no function") == std::string::npos) result->ThrowError();
    throw loader::Error(result->GetErrorObject().RawMessage() +
                        "; start without --data, make that a permanent function, and try again");
  }
}

}  // namespace

duckdb::DuckDB open_database(const loader::Host& host, const std::filesystem::path& data_file) {
  if (std::string_view(duckdb::DuckDB::LibraryVersion()) != UDFKIT_DUCKDB_VERSION) {
    throw loader::Error(std::string("udfkit needs DuckDB " UDFKIT_DUCKDB_VERSION ", but found ") +
                        duckdb::DuckDB::LibraryVersion());
  }
  const std::string path = data_file.empty() ? "" : std::filesystem::absolute(data_file).string();
  try {
    return open_with_hive_casts(path);
  } catch (const std::exception& error) {
    if (!duckdb::ErrorData(error).RawMessage().starts_with("Failure while replaying WAL")) throw;
  }
  replay_log(host, path);
  return open_with_hive_casts(path);
}

}  // namespace udfkit::duck
