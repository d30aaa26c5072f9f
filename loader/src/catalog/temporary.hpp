// What one session has added, and its temporary functions. Used by one thread at a time.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "catalog/jars.hpp"

namespace udfkit::loader {

class TemporaryCatalog {
 public:
  TemporaryCatalog(Resources& resources, std::span<const Resource> auxiliary_jars,
                   std::span<const Resource> built_in_jars)
      : resources_(resources), auxiliary_jars_(auxiliary_jars), built_in_jars_(built_in_jars) {}

  const std::vector<Resource>& added(ResourceKind kind) const {
    return kind == ResourceKind::Jar ? jars_ : files_;
  }
  // The auxpath, with this session's newer builds in their place, and then the session's other
  // jars.
  std::vector<Resource> visible_jars() const;
  // All of them, or after an Error none.
  void add(ResourceKind kind, const std::vector<Resource>& resources);
  void remove(const DeleteResources& deletion);
  // For a plugin that USING names. Its libraries do not replace those that others already have.
  void add_used(const Resource& jar);
  // Moves on to a newer build, if its source is added.
  void follow(const Resource& jar);
  // See StoredFile::renew.
  void renew_leases() const;

  // It looks among the added jars, then in the auxpath, and then among the built-ins. Jars that are
  // added or deleted later do not change it.
  std::function<FoundClass(std::string_view class_name)> class_finder() const;

  // Names are in lower case.
  bool has_function(const std::string& name) const { return functions_.contains(name); }
  void create_function(const std::string& name, const FoundClass& found, bool has_using);
  void drop_function(const std::string& name);
  // An Error if its code is no longer added.
  std::optional<FoundClass> find_function(const std::string& name) const;
  std::optional<FoundClass> find_auxiliary(const std::string& name) const;

  // Each name, with its class.
  std::map<std::string, std::string> temporary_classes() const;
  std::map<std::string, std::string> auxiliary_classes() const;

 private:
  // It names its code rather than holding it, so that it follows an ADD JAR of a new build.
  struct TemporaryFunction {
    std::string class_name;
    std::string place;
    bool is_fenced = false;
    std::vector<Resource> libraries = {};
    // Then only a new build from the same source replaces one of its libraries.
    bool has_using = false;
  };

  FoundClass class_in(const Resource& jar, const std::string& name,
                      const TemporaryFunction& function) const;

  Resources& resources_;
  std::span<const Resource> auxiliary_jars_;
  std::span<const Resource> built_in_jars_;
  std::vector<Resource> jars_;
  std::vector<Resource> files_;
  std::map<std::string, TemporaryFunction> functions_;
};

}  // namespace udfkit::loader
