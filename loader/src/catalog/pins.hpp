// The files to which a permanent function or an installed plugin is pinned.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "plugins/resources.hpp"

namespace udfkit::loader {

struct Pin {
  std::string source;
  std::string digest;

  bool operator==(const Pin&) const = default;
};

struct PinnedFiles {
  std::vector<Pin> jars;
  std::vector<Pin> libraries;  // Of the jars. Where two have one name, the first counts.
  std::vector<Pin> files;
  bool is_fenced = false;
  std::string created_at;
  std::string created_by;

  // Whoever made them, and whenever.
  bool is_like(const PinnedFiles& other) const;
  void for_each(const std::function<void(ResourceKind, const Pin&)>& visit) const;
};

struct LoadedFiles {
  std::vector<Resource> jars;
  std::vector<Resource> files;
};

// As made now, by this user.
PinnedFiles pin(const LoadedFiles& loaded, bool is_fenced);

void require_allowed(const PinnedFiles& pinned, const Policy& policy);
// An Error for a file that lies only in a temporary folder, because the home was read-only.
void require_copies_in_home(const PinnedFiles& pinned, const Store& store);
// An Error for a stored file that is gone, or no longer has its digest.
void require_intact_copies(const PinnedFiles& pinned, Store& store);

// Reads the sources again, and passes what they hold now to `take`. Each Error says that the `kind`
// (FUNCTION or PLUGIN) of that name is not reloaded.
void reload_sources(const PinnedFiles& pinned, Resources& resources, const Settings& settings,
                    std::string_view kind, const std::string& name,
                    const std::function<void(const LoadedFiles&)>& take);

// One of the jars, from the store, without running any of it.
Resource stored_jar(const PinnedFiles& pinned, std::size_t index, Resources& resources);

}  // namespace udfkit::loader
