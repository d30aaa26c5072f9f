// One build of a plugin or of a library that a plugin pins: checked, but not run.
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <string>

#include "plugins/elf_file.hpp"
#include "plugins/store.hpp"

namespace udfkit::loader {

struct SharedObject {
  std::string digest;
  ElfFile elf;
  std::shared_ptr<Store> store;
  std::filesystem::path in_place;  // If it is given, the store is not used.

  bool is_plugin() const { return !elf.manifest_notes.empty(); }

  // The file to run.
  Lease file() const {
    return in_place.empty() ? store->get(ResourceKind::Jar, digest)
                            : std::make_shared<StoredFile>(in_place);
  }
};

using SharedObjectPointer = std::shared_ptr<const SharedObject>;

// Null if none has that name.
inline SharedObjectPointer library_named(std::span<const SharedObjectPointer> libraries,
                                         std::string_view name) {
  const auto found = std::ranges::find_if(
      libraries, [&](const SharedObjectPointer& library) { return library->elf.soname == name; });
  return found != libraries.end() ? *found : nullptr;
}

}  // namespace udfkit::loader
