// Questions to the dynamic linker about what this process has loaded. Safe on any thread.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plugins/elf_file.hpp"

struct link_map;

namespace udfkit::loader {

class LoadedObject {
 public:
  // By its path, or by the name under which others need it. From then on it cannot be unloaded.
  static std::optional<LoadedObject> find(const std::string& name);
  // A lookup in it searches all that is global, which the linker does first for every library.
  static LoadedObject program();

  // The one that has the symbol, among this one and those that it needs.
  std::optional<LoadedObject> look_up(const Symbol& symbol) const;

  std::string shown_name() const;
  // Its path now. One that has been replaced since it was loaded ends in " (deleted)".
  std::string mapped_file() const;
  // Empty unless it was loaded from the store of some home.
  std::string stored_digest() const;
  std::vector<std::string> needed_libraries() const;
  std::string run_path() const;

  bool operator==(const LoadedObject&) const = default;

 private:
  explicit LoadedObject(link_map* object) : object_(object) {}

  static std::optional<LoadedObject> at(const void* address);
  std::vector<std::string> dynamic_names(std::int64_t tag) const;
  std::optional<std::uintptr_t> dynamic_value(std::int64_t tag) const;

  link_map* object_;  // In glibc, this is also the handle that dlopen gives.
};

// The folders in which the linker looks for a needed library, apart from those in its cache.
std::vector<std::string> search_path(const std::string& run_path);

}  // namespace udfkit::loader
