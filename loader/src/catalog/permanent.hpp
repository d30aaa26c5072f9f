// One session's way to the databases and the permanent functions. Used by one thread at a time.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "catalog/jars.hpp"
#include "catalog/shared.hpp"

namespace udfkit::loader {

using Lines = std::vector<std::string>;

struct FoundPermanent {
  std::string full_name;
  std::shared_ptr<const PermanentFunction> function;
};

class PermanentCatalog {
 public:
  explicit PermanentCatalog(Host::Shared& host) : host_(host) {}

  // See Session::hold_catalog.
  std::shared_ptr<const void> hold();
  // The held one, or else the latest.
  std::shared_ptr<const Snapshot> snapshot() const;

  const std::string& current_database() const { return current_database_; }
  Lines run(const CreateDatabase& create);
  Lines run(const DropDatabase& drop);
  Lines run(const ShowDatabases& show) const;
  Lines run(const UseDatabase& use);

  // `database.function`, in lower case.
  std::string full_name(std::string_view name) const;
  std::optional<FoundPermanent> find(std::string_view name) const;
  // From the store, without running any of it.
  FoundClass class_of(const FoundPermanent& found) const;

  // Says early, before anything is fetched, whether the statement has work to do.
  bool can_create(const CreateFunction& create) const;
  void create(const CreateFunction& create, const FoundClass& found,
              const std::vector<Resource>& jars, const std::vector<Resource>& files);
  // Returns the plugin that the function now has.
  Resource reload(const ReloadFunction& reload, const Settings& settings);
  Lines run(const DropFunction& drop);
  Lines run(const RollbackFunction& rollback);
  Lines run(const ListChangedFunctions&) const;

 private:
  std::shared_ptr<const Snapshot> latest() const { return host_.metastore.read(); }
  void update(const std::function<void(MetastoreState&)>& change) const;
  bool can_create(const CreateFunction& create, const MetastoreState& state) const;
  void pin(MetastoreState& state, const std::string& name, const FoundClass& found,
           const std::vector<Resource>& jars, const std::vector<Resource>& files) const;

  Host::Shared& host_;
  std::string current_database_{default_database};
  std::weak_ptr<const std::shared_ptr<const Snapshot>> held_;
};

}  // namespace udfkit::loader
