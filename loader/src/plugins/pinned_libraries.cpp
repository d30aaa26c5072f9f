// The dynamic linker meets a need with the first loaded library that has that name, so a pinned
// library is opened before its plugin. The linker is asked what it has, and no list is kept here:
// one process may hold several copies of this loader, and libraries of the host's own.
#include "plugins/pinned_libraries.hpp"

#include <algorithm>
#include <set>

#include "plugins/loaded_object.hpp"
#include "support/fail.hpp"
#include "udfkit/loader/limits.hpp"

namespace udfkit::loader {
namespace {

bool has_digest(const std::filesystem::path& file, const std::string& digest) try {
  return sha256(read_file(file, max_file_size)) == digest;
} catch (const Error&) {
  return false;
}

bool system_has_same(const std::string& name, const std::string& run_path,
                     const std::string& digest) {
  for (const std::filesystem::path folder : search_path(run_path)) {
    if (stamp_of(folder / name) != FileStamp()) return has_digest(folder / name, digest);
  }
  return false;
}

class Opening {
 public:
  Opening(const SharedObject& plugin, std::span<const SharedObjectPointer> libraries)
      : plugin_(plugin), libraries_(libraries) {}

  PluginEntry run(const std::filesystem::path& file) {
    // This is asked twice, since only loaded libraries tell what they need in turn.
    refuse_pins_of_others();
    for (const SharedObjectPointer& library : libraries_) own_.push_back(open(*library));
    for (std::size_t index = 0; index < own_.size(); ++index) {
      // What the host has loaded for itself, such as its libstdc++, it may have replaced in part.
      if (!own_[index].stored_digest().empty())
        refuse_diverted_symbols(*libraries_[index], own_[index]);
    }
    const PluginEntry entry = open_for_ever(file);
    refuse_pins_of_others();
    if (!own_.empty()) refuse_diverted_symbols(plugin_, LoadedObject::find(file).value());
    return entry;
  }

 private:
  // Otherwise its answers would depend on which plugin ran first.
  void refuse_pins_of_others() const {
    std::set<std::string> seen;
    refuse_pins_of_others(plugin_.elf.needed_libraries, plugin_.elf.run_path, seen);
  }

  void refuse_pins_of_others(const std::vector<std::string>& names, const std::string& run_path,
                             std::set<std::string>& seen) const {
    for (const std::string& name : names) {
      const auto loaded = seen.insert(name).second ? LoadedObject::find(name) : std::nullopt;
      if (!loaded) continue;
      const std::string digest = library_named(libraries_, name) ? "" : loaded->stored_digest();
      if (!digest.empty() && !system_has_same(name, run_path, digest)) {
        throw LibraryClash(fmt::format(
            "needs this machine's {}, but would get the build that another plugin has pinned",
            name));
      }
      refuse_pins_of_others(loaded->needed_libraries(), loaded->run_path(), seen);
    }
  }

  LoadedObject open(const SharedObject& library) const {
    const std::string& name = library.elf.soname;
    if (!LoadedObject::find(name)) {
      // Before its constructors run on another library's data.
      for (const OwnSymbol& symbol : library.elf.looked_up_symbols)
        require_own(symbol, name, LoadedObject::program().look_up(symbol));
      const Lease copy = library.file();
      try {
        open_for_ever(copy->path);
      } catch (const Error& error) {
        fail("pins {}, which {}", name, error.what());
      }
    }
    // Another thread may have been quicker with another build, so this is asked after opening too.
    const std::optional<LoadedObject> loaded = LoadedObject::find(name);
    if (!loaded) fail("pins {}, which the dynamic linker does not know by that name", name);
    if (loaded->stored_digest() == library.digest ||
        has_digest(loaded->mapped_file(), library.digest))
      return *loaded;
    throw LibraryClash(fmt::format("pins {}, but this process already has another build of it, {}",
                                   name, loaded->shown_name()));
  }

  bool is_foreign(const Symbol& symbol, const std::optional<LoadedObject>& owner) const {
    return owner && std::ranges::count(own_, *owner) == 0 && !is_harmless_symbol(symbol.name);
  }

  void require_own(const Symbol& symbol, const std::string& library,
                   const std::optional<LoadedObject>& owner) const {
    if (owner && is_foreign(symbol, owner)) throw LibraryClash(diverted(symbol, library, *owner));
  }

  static std::string diverted(const Symbol& symbol, const std::string& library,
                              const LoadedObject& owner) {
    return fmt::format("pins {}, but would get its '{}' from {}", library,
                       readable_symbol(symbol.name), owner.shown_name());
  }

  // The linker takes a symbol from the first library that has it, not from the one that was meant.
  void refuse_diverted_symbols(const SharedObject& user, const LoadedObject& loaded) const {
    // One copy of a unique symbol serves the process, even between libraries of different names.
    for (const OwnSymbol& symbol : user.elf.looked_up_symbols) {
      if (symbol.is_unique) require_own(symbol, user.elf.soname, loaded.look_up(symbol));
    }
    for (std::size_t index = 0; index < own_.size(); ++index) {
      const std::string& name = libraries_[index]->elf.soname;
      if (std::ranges::count(user.elf.needed_libraries, name) == 0) continue;
      for (const Symbol& symbol : user.elf.imported_symbols) {
        if (own_[index].look_up(symbol) != own_[index]) continue;
        const auto global = LoadedObject::program().look_up(symbol);
        require_own(symbol, name, global);
        const auto owner = global ? std::nullopt : loaded.look_up(symbol);
        if (owner && is_foreign(symbol, owner))
          fail("{}, which is linked before it; link {} first", diverted(symbol, name, *owner),
               name);
      }
    }
  }

  const SharedObject& plugin_;
  const std::span<const SharedObjectPointer> libraries_;
  std::vector<LoadedObject> own_;  // In the order of libraries_.
};

}  // namespace

PluginEntry open_with_libraries(const SharedObject& plugin, const std::filesystem::path& file,
                                std::span<const SharedObjectPointer> libraries) {
  return Opening(plugin, libraries).run(file);
}

std::vector<std::string> own_cpp_runtime(std::span<const SharedObjectPointer> libraries) {
  std::vector<std::string> files;
  for (const char* name : {"libgcc_s.so.1", "libstdc++.so.6"}) {
    const auto loaded = library_named(libraries, name) ? std::nullopt : LoadedObject::find(name);
    if (loaded && loaded->stored_digest().empty()) files.push_back(loaded->mapped_file());
  }
  return files;
}

}  // namespace udfkit::loader
