#include "shell/opening.hpp"

#include <duckdb/main/connection.hpp>
#include <duckdb/main/extension/extension_loader.hpp>
#include <duckdb/planner/extension_callback.hpp>

#include "calls/dispatchers.hpp"
#include "plan/operators.hpp"
#include "shell/sql/tokens/spelling.hpp"
#include "shell/sql/typed/casts.hpp"
#include "shell/sql/typed/comparisons.hpp"
#include "shell/sql/typed/equivalents.hpp"
#include "shell/sql/typed/evaluation.hpp"
#include "shell/sql/typed/implicit_casts.hpp"
#include "shell/sql/typed/macro_calls.hpp"
#include "shell/sql/typed/nested_order.hpp"
#include "shell/sql/typed/padded_text.hpp"
#include "shell/sql/typed/typed_functions.hpp"
#include "shell/tables/copy_from.hpp"
#include "shell/tables/csv_file.hpp"
#include "shell/tables/gzip.hpp"
#include "shell/tables/json_file.hpp"
#include "shell/tables/table_files.hpp"

namespace udfkit::shell {
namespace {

// udfkit_or_empty(count(*), aggregate) is the aggregate. Views in older --data files name it.
duckdb::ScalarFunction make_or_empty_function() {
  using duckdb::LogicalType;
  duckdb::ScalarFunction function("udfkit_or_empty", {LogicalType::BIGINT, LogicalType::ANY},
                                  LogicalType::SQLNULL, nullptr);
  function.null_handling = duckdb::FunctionNullHandling::SPECIAL_HANDLING;
  function.bind_expression = [](duckdb::FunctionBindExpressionInput& input) {
    return std::move(input.children[1]);
  };
  return function;
}

duckdb::DuckDB open_as_it_is(const std::string& path) {
  duckdb::DBConfig config;
  config.options.autoinstall_known_extensions = false;
  config.options.autoload_known_extensions = false;
  config.SetOptionByName("ieee_floating_point_ops", false);  // Division by zero is NULL.
  duckdb::DuckDB database(path, &config);
  duckdb::DatabaseInstance& instance = *database.instance;
  instance.config.optimizer_extensions.push_back(make_implicit_cast_rules());
  instance.config.optimizer_extensions.push_back(make_equivalent_rules());
  instance.config.optimizer_extensions.push_back(make_nested_order_rules());
  instance.config.optimizer_extensions.push_back(make_evaluation_rules());
  instance.config.optimizer_extensions.push_back(duck::make_plan_finisher());
  register_char_casts(instance.config.GetCastFunctions());
  check_gzip_files(instance.GetFileSystem());
  duckdb::ExtensionLoader functions(instance, "udfkit");
  functions.RegisterFunction(duck::make_scalar_dispatcher());
  functions.RegisterFunction(duck::make_aggregate_dispatcher(false));
  functions.RegisterFunction(duck::make_aggregate_dispatcher(true));
  functions.RegisterFunction(make_or_empty_function());
  functions.RegisterFunction(duck::make_table_dispatcher());
  for (const auto& family :
       {make_typed_functions(), make_once_functions(), make_comparison_functions(),
        make_macro_functions(), make_char_functions(), make_nested_order_functions()}) {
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
    duck::attach_session(context, session);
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
  duck::require_duckdb_version();
  const std::string path = data_file.empty() ? "" : std::filesystem::absolute(data_file).string();
  try {
    return open_with_hive_casts(path);
  } catch (const std::exception& error) {
    if (!duckdb::ErrorData(error).RawMessage().starts_with("Failure while replaying WAL")) throw;
  }
  replay_log(host, path);
  return open_with_hive_casts(path);
}

}  // namespace udfkit::shell
