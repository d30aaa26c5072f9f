// One session's way to the databases and the permanent functions. Used by one thread at a time.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "catalog/held.hpp"
#include "catalog/shared.hpp"

namespace udfkit::loader {

using Lines = std::vector<std::string>;

// An Error unless the database of `database.name` exists.
void require_database_of(const MetastoreState& state, const std::string& full_name);

class PermanentCatalog {
 public:
  explicit PermanentCatalog(Host::Shared& host) : host_(host) {}

  // Lookups go on seeing the snapshot that `seen` has now; see Session::hold_catalog.
  std::shared_ptr<const void> hold_like(const PermanentCatalog& seen) {
    return held_.hold(seen.snapshot());
  }
  // On the files of that snapshot's functions.
  std::vector<Lease> lease_files() const;
  // The held one, or else the latest.
  std::shared_ptr<const Snapshot> snapshot() const;
  // As Metastore::update, if the host's policy allows it.
  void update(const std::function<void(MetastoreState&)>& change) const;

  const std::string& current_database() const { return current_database_; }
  Lines run(const CreateDatabase& create);
  Lines run(const DropDatabase& drop);
  Lines run(const ShowDatabases& show) const;
  Lines run(const UseDatabase& use);

  // `database.function`, in lower case.
  std::string full_name(std::string_view name) const;
  std::optional<FoundPinned> find(std::string_view name) const;

  // Says early, before anything is fetched, whether the statement has work to do.
  bool can_create(const CreateFunction& create) const;
  void create(const CreateFunction& create, const FoundClass& found, const LoadedFiles& loaded);
  // Returns the plugin that the function now has.
  Resource reload(const ReloadFunction& reload, const Settings& settings);
  Lines run(const DropFunction& drop);
  Lines run(const RollbackFunction& rollback);

 private:
  std::shared_ptr<const Snapshot> latest() const { return host_.metastore.read(); }
  bool can_create(const CreateFunction& create, const MetastoreState& state) const;
  void put(MetastoreState& state, const std::string& name, const FoundClass& found,
           LoadedFiles loaded) const;

  Host::Shared& host_;
  std::string current_database_{default_database};
  Held<Snapshot> held_;
};

}  // namespace udfkit::loader
