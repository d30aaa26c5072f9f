// udfkit.duckdb_extension: each connection of the database that loads it gets a session.
#include <duckdb/main/connection_manager.hpp>
#include <duckdb/main/database.hpp>
#include <duckdb/main/extension/extension_loader.hpp>
#include <duckdb/planner/extension_callback.hpp>

#include "udfkit/duckdb/attach.hpp"
#include "udfkit/loader/error.hpp"

namespace udfkit::duck {
namespace {

struct SessionStarter final : duckdb::ExtensionCallback {
  void OnConnectionOpened(duckdb::ClientContext& context) override {
    attach(context, host.start_session());
  }

  const loader::Host host{{.worker = loader::installed_worker()}};
};

}  // namespace
}  // namespace udfkit::duck

extern "C" [[gnu::visibility("default")]] void udfkit_duckdb_cpp_init(
    duckdb::ExtensionLoader& loader) {
  duckdb::DatabaseInstance& database = loader.GetDatabaseInstance();
  auto starter = duckdb::make_uniq<udfkit::duck::SessionStarter>();
  for (const auto& connection : duckdb::ConnectionManager::Get(database).GetConnectionList())
    starter->OnConnectionOpened(*connection);
  database.config.extension_callbacks.push_back(std::move(starter));
}
