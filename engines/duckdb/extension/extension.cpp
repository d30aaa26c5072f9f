// udfkit.duckdb_extension: each connection of the database that loads it gets a session.
#include <duckdb/main/client_context.hpp>
#include <duckdb/main/connection_manager.hpp>
#include <duckdb/main/database.hpp>
#include <duckdb/main/extension/extension_loader.hpp>
#include <duckdb/planner/extension_callback.hpp>

#include "udfkit/duckdb/attach.hpp"
#include "udfkit/loader/error.hpp"
#include "udfkit/loader/options.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::duck {
namespace {

// From each variable udfkit_NAME. DuckDB does not say which connection loads the extension.
loader::HostOptions options_of(duckdb::DatabaseInstance& database) {
  constexpr std::string_view prefix = "udfkit_";
  loader::HostOptions options{.worker = loader::installed_worker()};
  std::map<std::string, std::string> given;
  for (const auto& connection : duckdb::ConnectionManager::Get(database).GetConnectionList()) {
    for (const auto& [variable, value] : connection->config.user_variables) {
      const std::string name = loader::to_lower(variable);
      if (!name.starts_with(prefix) || value.IsNull()) continue;
      if (value.type().IsNested())
        throw loader::Error("the variable " + name +
                            " must be text, with commas between the items of a list");
      if (given.emplace(name, value.ToString()).first->second != value.ToString())
        throw loader::Error("two connections have different values in the variable " + name);
      set_option(options, name.substr(prefix.size()), value.ToString());
    }
  }
  return options;
}

struct SessionStarter final : duckdb::ExtensionCallback {
  explicit SessionStarter(loader::HostOptions options) : host(std::move(options)) {}

  void OnConnectionOpened(duckdb::ClientContext& context) override {
    attach(context, host.start_session());
  }

  const loader::Host host;
};

}  // namespace
}  // namespace udfkit::duck

extern "C" [[gnu::visibility("default")]] void udfkit_duckdb_cpp_init(
    duckdb::ExtensionLoader& loader) {
  duckdb::DatabaseInstance& database = loader.GetDatabaseInstance();
  auto starter =
      duckdb::make_uniq<udfkit::duck::SessionStarter>(udfkit::duck::options_of(database));
  for (const auto& connection : duckdb::ConnectionManager::Get(database).GetConnectionList())
    starter->OnConnectionOpened(*connection);
  database.config.extension_callbacks.push_back(std::move(starter));
}
