// The dynamic linker meets a need with the first loaded library that has that name, so a pinned
// library is opened before its plugin. The linker is asked what it has, and no list is kept here:
// one process may hold several copies of this loader, and libraries of the host's own.
#include "plugins/pinned_libraries.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <fstream>
#include <sstream>

#include "plugins/library.hpp"
#include "support/fail.hpp"
#include "udfkit/loader/limits.hpp"

namespace udfkit::loader {
namespace {

using LoadedObjects = std::vector<link_map*>;

// With a null name it is the program, whose handle searches all that is global. In glibc a handle
// is the link_map. It is never closed, so that the host cannot unload what a plugin uses.
link_map* loaded_object(const char* name) {
  return static_cast<link_map*>(dlopen(name, RTLD_LAZY | RTLD_NOLOAD));
}

link_map* object_at(const void* address) {
  Dl_info ignored{};
  void* object = nullptr;
  const bool is_found = dladdr1(address, &ignored, &object, RTLD_DL_LINKMAP) != 0;
  return is_found ? static_cast<link_map*>(object) : nullptr;
}

std::string shown_object(const link_map& object) {
  return *object.l_name != '\0' ? object.l_name : "the program itself";
}

// Empty unless it was loaded from the store of some home.
std::string stored_digest(const link_map& object) {
  const std::string stem = std::filesystem::path(object.l_name).stem();
  return is_sha256(stem) ? stem : "";
}

bool has_digest(const std::filesystem::path& file, const std::string& digest) try {
  return sha256(read_file(file, max_file_size)) == digest;
} catch (const Error&) {
  return false;
}

// After an upgrade the linker's name for it means the new file. The kernel's ends in " (deleted)".
std::string mapped_file(const link_map& object) {
  const auto address = reinterpret_cast<std::uintptr_t>(object.l_ld);
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    std::uintptr_t start = 0;
    std::uintptr_t end = 0;
    char dash = 0;
    std::istringstream(line) >> std::hex >> start >> dash >> end;
    if (start <= address && address < end)
      return line.substr(std::min(line.find('/'), line.size()));
  }
  return "";
}

// Where the linker would look, apart from its cache.
std::vector<std::string> search_path_of(const SharedObject& user) {
  std::vector<std::string> folders;
  boost::split(folders, user.elf.run_path, [](char c) { return c == ':'; });
  std::erase(folders, "");
  Dl_serinfo size{};
  dlinfo(loaded_object(nullptr), RTLD_DI_SERINFOSIZE, &size);
  std::vector<Dl_serinfo> memory(size.dls_size / sizeof size + 1, size);
  dlinfo(loaded_object(nullptr), RTLD_DI_SERINFO, memory.data());
  for (const Dl_serpath& each : std::span(&memory[0].dls_serpath[0], size.dls_cnt))
    folders.emplace_back(each.dls_name);
  return folders;
}

// Otherwise its answers would depend on which plugin ran first.
void refuse_pins_of_others(const SharedObject& user,
                           std::span<const SharedObjectPointer> libraries) {
  for (const std::string& name : user.elf.needed_libraries) {
    if (library_named(libraries, name)) continue;
    const link_map* loaded = loaded_object(name.c_str());
    const std::string digest = loaded != nullptr ? stored_digest(*loaded) : "";
    if (digest.empty()) continue;
    const std::vector<std::string> folders = search_path_of(user);
    const auto installed = std::ranges::find_if(folders, [&](const std::string& folder) {
      return stamp_of(std::filesystem::path(folder) / name) != FileStamp();
    });
    if (installed != folders.end() && has_digest(*installed + "/" + name, digest)) continue;
    throw LibraryClash(fmt::format(
        "needs this machine's {}, but would get the build that another plugin has pinned", name));
  }
}

[[noreturn]] void refuse_symbol(const SharedObject& library, const std::string& symbol,
                                const link_map& other) {
  throw LibraryClash(fmt::format("pins {}, but would get its '{}' from {}", library.elf.soname,
                                 readable_symbol(symbol), shown_object(other)));
}

// The linker looks among the host's global symbols first, whatever library they are from.
link_map* global_owner_of(const std::string& symbol) {
  const void* address = dlsym(loaded_object(nullptr), symbol.c_str());
  return address != nullptr && !is_harmless_symbol(symbol) ? object_at(address) : nullptr;
}

link_map* open_unless_loaded(const SharedObject& library, const LoadedObjects& own) {
  const std::string& name = library.elf.soname;
  if (loaded_object(name.c_str()) == nullptr) {
    for (const OwnSymbol& symbol : library.elf.looked_up_symbols) {
      const link_map* owner = global_owner_of(symbol.name);
      if (owner != nullptr && std::ranges::count(own, owner) == 0)
        refuse_symbol(library, symbol.name, *owner);
    }
    const Lease copy = library.file();
    try {
      open_for_ever(copy->path);
    } catch (const Error& error) {
      fail("pins {}, which {}", name, error.what());
    }
  }
  // Another thread may have been quicker with another build, so this is asked after opening too.
  link_map* loaded = loaded_object(name.c_str());
  if (loaded == nullptr) fail("pins {}, which the dynamic linker does not know by that name", name);
  if (stored_digest(*loaded) == library.digest || has_digest(mapped_file(*loaded), library.digest))
    return loaded;
  throw LibraryClash(fmt::format("pins {}, but this process already has another build of it, {}",
                                 name, shown_object(*loaded)));
}

// One copy of a unique symbol serves the process, even between libraries of different names.
void refuse_shared_data(const SharedObject& library, link_map* loaded, const LoadedObjects& own) {
  for (const OwnSymbol& symbol : library.elf.looked_up_symbols) {
    if (!symbol.is_unique || is_harmless_symbol(symbol.name)) continue;
    const link_map* owner = object_at(dlsym(loaded, symbol.name.c_str()));
    if (owner != nullptr && std::ranges::count(own, owner) == 0)
      refuse_symbol(library, symbol.name, *owner);
  }
}

void refuse_diverted_imports(const SharedObject& user, const SharedObject& library,
                             link_map* loaded, const LoadedObjects& own) {
  for (const std::string& symbol : user.elf.imported_symbols) {
    if (object_at(dlsym(loaded, symbol.c_str())) != loaded) continue;
    const link_map* owner = global_owner_of(symbol);
    if (owner != nullptr && std::ranges::count(own, owner) == 0)
      refuse_symbol(library, symbol, *owner);
  }
}

}  // namespace

void open_pinned_libraries(const SharedObject& plugin,
                           std::span<const SharedObjectPointer> libraries) {
  std::vector<const SharedObject*> users{&plugin};
  for (const SharedObjectPointer& library : libraries) users.push_back(library.get());
  for (const SharedObject* user : users) refuse_pins_of_others(*user, libraries);

  LoadedObjects own;
  for (const SharedObjectPointer& library : libraries)
    own.push_back(open_unless_loaded(*library, own));
  for (std::size_t index = 0; index < own.size(); ++index) {
    const SharedObject& library = *libraries[index];
    // What the host has loaded for itself, such as its libstdc++, it may also have replaced in
    // part.
    if (!stored_digest(*own[index]).empty()) refuse_shared_data(library, own[index], own);
    for (const SharedObject* user : users) {
      if (std::ranges::count(user->elf.needed_libraries, library.elf.soname) > 0)
        refuse_diverted_imports(*user, library, own[index], own);
    }
  }
}

}  // namespace udfkit::loader
