// Brings plugins and data files from their sources into the store. Safe on any thread.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "plugins/plugin.hpp"
#include "plugins/policy.hpp"

namespace udfkit::loader {

using Settings = std::map<std::string, std::string>;

struct Resource {
  Source source;
  std::string digest;
  std::shared_ptr<const Plugin> plugin;  // Null for a data file.
  Lease lease;
};

// Puts it in the place of the one from the same source, or else at the end. An Error if another
// data file has its name.
void add_or_replace(std::vector<Resource>& resources, Resource resource);

enum class SourceState { Same, Changed, Unreadable, Remote };

// Holds a local source against the digest that it had.
SourceState compare_source(const Source& source, const std::string& digest);

class Resources {
 public:
  // Throws unless the plugin loads.
  using TrialLoad = std::function<void(const Resource& jar, const Settings&)>;

  Resources(const Home& home, std::map<std::string, Fetcher> fetchers,
            std::shared_ptr<spdlog::logger> logger, const Policy& policy, TrialLoad try_to_load);

  // Reads the sources now. Plugins are checked, but not run.
  std::vector<Resource> load(ResourceKind kind, std::span<const std::string> sources,
                             const Settings& settings, const Policy& policy = Policy({}));

  // For a statement: the same under the host's policy, and each plugin must load.
  std::vector<Resource> load_and_try(ResourceKind kind, std::span<const std::string> sources,
                                     const Settings& settings);

  // For plugins of the host's own, which need no home.
  std::vector<Resource> read_in_place(std::span<const std::filesystem::path> paths);

  Store& store() { return *store_; }
  Plugins& plugins() { return plugins_; }

 private:
  Resource load_one(ResourceKind kind, const std::string& typed, const Settings& settings,
                    const Policy& policy);
  std::string read(ResourceKind kind, const Source& source, const Settings& settings);

  const std::shared_ptr<Store> store_;
  Plugins plugins_;
  const std::map<std::string, Fetcher> fetchers_;
  const std::shared_ptr<spdlog::logger> logger_;
  const Policy& policy_;
  const TrialLoad try_to_load_;
};

}  // namespace udfkit::loader
