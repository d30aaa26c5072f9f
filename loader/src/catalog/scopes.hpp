// All that a name can mean in one session, and the order in which it is looked up. Used by one
// thread at a time.
#pragma once

#include "catalog/help.hpp"
#include "catalog/plugin_catalog.hpp"

namespace udfkit::loader {

struct Resolved {
  FoundClass found;
  Scope scope;
  std::optional<FoundPinned> pinned = std::nullopt;  // If it is permanent, or belongs to a plugin.
};

class Scopes {
 public:
  explicit Scopes(std::shared_ptr<Host::Shared> host);
  // Makes a snapshot; see Session::snapshot.
  Scopes(const Scopes& original);

  bool is_snapshot() const { return snapshot_hold_ != nullptr; }
  // See Session::hold_catalog.
  std::shared_ptr<const void> hold() { return hold_like(*this); }
  // See StoredFile::renew.
  void renew_leases() const;

  // Names are in lower case.
  std::optional<Resolved> resolve(const std::string& name) const;
  std::optional<Function> find_function(const std::string& name) const;
  std::map<std::string, std::string> classes_by_name() const;

 private:
  // It comes first, since the catalogs refer to it.
  const std::shared_ptr<Host::Shared> host_;

 public:
  TemporaryCatalog temporary;
  PermanentCatalog permanent;
  PluginCatalog plugins;
  Settings settings;

 private:
  std::shared_ptr<const void> hold_like(const Scopes& seen);
  Resolved resolve_pinned(const FoundPinned& pinned, Scope scope) const;
  Resolved resolve_permanent(const std::string& name, const FoundPinned& pinned) const;
  std::optional<std::string> temporary_build_over(const Resolved& resolved) const;
  std::shared_ptr<const Environment> environment_for(const Resolved& resolved) const;

  const std::shared_ptr<SessionWorkers> workers_;
  const std::shared_ptr<const void> snapshot_hold_;
  const std::vector<Lease> snapshot_files_;
  const OwningProcess owning_process_;
};

}  // namespace udfkit::loader
