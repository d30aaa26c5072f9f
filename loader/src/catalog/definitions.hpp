// Functions and plugins that are pinned to their files. The metastore holds the permanent ones by
// `database.name`, and a session its temporary plugins by their bare names.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "catalog/jars.hpp"
#include "catalog/pins.hpp"

namespace udfkit::loader {

struct FunctionVersion : PinnedFiles {
  std::string class_name;  // The first jar has it.
};

struct PinnedFunction {
  FunctionVersion current;
  std::optional<FunctionVersion> previous = std::nullopt;
  std::string plugin = {};  // The name of the installed plugin that it belongs to, if any.
};

struct PluginMember {
  std::string class_name;
  std::size_t jar = 0;  // The one that has the class.

  bool operator==(const PluginMember&) const = default;
};

struct PluginVersion : PinnedFiles {
  std::map<std::string, PluginMember> functions;
};

struct InstalledPlugin {
  PluginVersion current;
  std::optional<PluginVersion> previous = std::nullopt;
};

// The entries are shared, so that a copy for a change is cheap.
struct Definitions {
  // Those of the plugins too.
  std::map<std::string, std::shared_ptr<const PinnedFunction>> functions;
  std::map<std::string, std::shared_ptr<const InstalledPlugin>> plugins;

  // These two give null if there is none.
  std::shared_ptr<const PinnedFunction> find(const std::string& name) const;
  std::shared_ptr<const InstalledPlugin> find_plugin(const std::string& name) const;

  // With its functions, in place of any plugin of that name. An Error if their names are taken.
  void put_plugin(const std::string& name, InstalledPlugin plugin);
  void erase_plugin(const std::string& name);
};

struct FoundPinned {
  std::string full_name;
  std::shared_ptr<const PinnedFunction> function;
};

// From the store, without running any of it.
FoundClass class_of(const FunctionVersion& version, Resources& resources);

// An Error if the function belongs to a plugin, which changes only as a whole.
void refuse_plugin_member(const Definitions& definitions, const std::string& name);

// `taken` says for each name that the plugin cannot have who has it.
[[noreturn]] void refuse_taken_names(const std::string& plugin,
                                     const std::vector<std::string>& taken);

}  // namespace udfkit::loader
