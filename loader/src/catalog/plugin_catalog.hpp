// One session's way to the installed plugins: its own temporary ones, and those of the metastore.
// Used by one thread at a time.
#pragma once

#include "catalog/permanent.hpp"
#include "catalog/temporary.hpp"

namespace udfkit::loader {

struct TemporaryPlugins : Definitions {
  std::vector<Lease> leases;  // Of the previous versions too, so that gc leaves them.
};

// What a statement about a plugin needs from the rest of its session.
struct SessionParts {
  const PermanentCatalog& permanent;
  const TemporaryCatalog& temporary;
  const Settings& settings;
};

class PluginCatalog {
 public:
  explicit PluginCatalog(Host::Shared& host) : host_(host) {}

  // Lookups go on seeing the temporary plugins that `seen` has now; see Session::hold_catalog.
  std::shared_ptr<const void> hold_like(const PluginCatalog& seen) {
    return held_.hold(seen.visible());
  }
  // The held ones, or else the latest.
  std::shared_ptr<const TemporaryPlugins> visible() const;
  const TemporaryPlugins& latest() const { return *temporary_; }
  void renew_leases() const;

  // The name of a temporary plugin that has some build of the same plugin as `jar`.
  std::optional<std::string> temporary_build_of(const Resource& jar) const;
  // The same, or else that of a permanent one in the current database that hides some of `jar`.
  std::optional<std::string> installed_build_of(const Resource& jar,
                                                const PermanentCatalog& permanent) const;

  // An upgrade answers with the functions that it has added, removed or changed in signature.
  Lines run(const CreatePlugin& create, const SessionParts& session);
  Lines run(const ReloadPlugin& reload, const SessionParts& session);
  Lines run(const RollbackPlugin& rollback, const SessionParts& session);
  Lines run(const DropPlugin& drop, const SessionParts& session);
  Lines run(const ShowPlugins& show, const SessionParts& session) const;
  Lines run(const DescribePlugin& describe, const SessionParts& session) const;

 private:
  // A plugin's name as its definitions have it: with a database if it is permanent.
  struct Place {
    std::string name;
    bool is_temporary = false;
  };
  // Gives the plugin's new entry from the one that it has, which may be null, or else nothing.
  using Change = std::function<std::optional<InstalledPlugin>(const InstalledPlugin*)>;

  // A bare name means a temporary plugin, if there is one.
  Place place_of(const std::string& typed, bool is_temporary, const SessionParts& session) const;
  std::shared_ptr<const InstalledPlugin> find(const Place& place) const;
  std::shared_ptr<const InstalledPlugin> require(const Place& place) const;
  Lines change(const Place& place, const SessionParts& session, const Change& next);
  void update_temporary(const std::function<void(Definitions&)>& edit);
  void warn_of_hiding(const Place& place, const PluginVersion& version,
                      const SessionParts& session) const;

  Host::Shared& host_;
  std::shared_ptr<const TemporaryPlugins> temporary_ = std::make_shared<TemporaryPlugins>();
  Held<TemporaryPlugins> held_;
};

}  // namespace udfkit::loader
