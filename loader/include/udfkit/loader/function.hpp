// A function that a name stands for, and one call site of it. Both are safe to share between
// threads, and keep their version of the code whatever happens to the catalog.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "udfkit/loader/instances.hpp"
#include "udfkit/loader/manifest.hpp"

namespace udfkit::loader {

class Plugin;
struct Environment;

struct Argument {
  Type type;
  // One row, if the argument is a constant. Fold constant expressions first. It is copied.
  std::optional<Input> constant = std::nullopt;
};

struct BindOptions {
  bool is_distinct = false;
  // The engine can give strings as views, and takes results that point into them.
  bool prefers_views = false;
  // Called from any thread for as long as an instance runs.
  std::function<bool()> is_cancelled = nullptr;
};

struct StateLayout {
  std::size_t size = 0;
  std::size_t alignment = 1;
  // It needs no destroy_states, and a copy of its bytes is as good as the state.
  bool is_plain = false;

  bool operator==(const StateLayout&) const = default;
};

class BoundFunction {
 public:
  virtual ~BoundFunction() = default;

  virtual const ClassInfo& info() const = 0;
  // The name and the argument types, as errors begin: "strip(string, int)".
  virtual const std::string& call_text() const = 0;
  // For a table function, a struct of its columns.
  virtual const Type& result_type() const = 0;
  virtual const Type& partial_type() const = 0;
  virtual StateLayout state_layout() const = 0;
  // Whether top-level strings are best given as views.
  virtual bool uses_views() const = 0;
  // Whether it has data that binds share, which cannot be freed for as long as it lives.
  virtual bool uses_shared_data() const = 0;
  // For EXPLAIN, from the text of each argument.
  virtual std::string display_string(std::span<const std::string> arguments) const = 0;

  // Only the one for the function's kind may be called.
  virtual std::unique_ptr<ScalarInstance> make_scalar() const = 0;
  virtual std::unique_ptr<TableInstance> make_table() const = 0;
  virtual std::unique_ptr<AggregateInstance> make_aggregate() const = 0;
};

struct Function {
  std::string name;
  // For a view to keep: it finds a permanent function whatever the current database is.
  std::string full_name;
  std::shared_ptr<const Plugin> plugin;
  const ClassInfo* info = nullptr;  // Lives as long as the plugin.
  std::shared_ptr<const Environment> environment;
  bool is_built_in = false;
  bool is_fenced = false;
  // Only for `reflect`, which has no plugin of its own. An Error if no plugin has the class.
  std::function<Function(const std::string& class_name)> find_class = nullptr;
  // The name that CREATE PLUGIN gave its plugin, with the database of a permanent one. Empty for
  // any other function.
  std::string installed_plugin = {};
  // It belongs to a permanent plugin, of which a bare `name` now means a temporary build.
  bool is_hidden_build = false;

  // Of the plugin, to run the same code elsewhere. The file stays while the pointer to its path
  // does.
  const std::string& digest() const;
  std::shared_ptr<const std::filesystem::path> plugin_file() const;
  // The same for each library that the plugin pins, by the name under which it is needed.
  std::map<std::string, std::shared_ptr<const std::filesystem::path>> library_files() const;

  // What the function can ask its host for. The paths of data files are listed by file name.
  const std::map<std::string, std::string>& settings() const;
  const std::map<std::string, std::string>& file_paths() const;

  // Whether both give the same answers: the code, the data files and the settings are the same.
  // Only then may an engine merge two calls, or answer one from a cache of the other.
  bool is_same_as(const Function& other) const;

  // For an engine that has a time zone: the types to cast a call's arguments to before it binds
  // them. They differ only where an instant must become a local time, or the reverse.
  std::vector<Type> types_in_zone(std::span<const Type> given) const;

  // For such an engine: the same function, whose setting hive.local.time.zone names that zone.
  Function in_zone(const std::string& zone) const;

  // Picks an overload, plans the conversions and runs the function's `initialize`.
  std::shared_ptr<const BoundFunction> bind(std::span<const Argument> arguments,
                                            BindOptions options = {}) const;
};

}  // namespace udfkit::loader
