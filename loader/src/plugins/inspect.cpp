#include "udfkit/loader/inspect.hpp"

#include <cstring>

#include "plugins/plugin.hpp"
#include "support/fail.hpp"
#include "support/files.hpp"
#include "udfkit/loader/limits.hpp"

namespace udfkit::loader {
namespace {

SharedObjectPointer read_object(const std::filesystem::path& path) {
  const std::string bytes = read_file(path, max_file_size);
  try {
    return std::make_shared<const SharedObject>(
        SharedObject{sha256(bytes), read_elf_file(bytes, true), nullptr, path});
  } catch (const Error& error) {
    fail("{} {}", path.string(), error.what());
  }
}

void add_needs(const ElfFile& file, std::span<const SharedObjectPointer> pinned,
               PluginFacts& facts) {
  for (const std::string& name : file.needed_libraries) {
    if (!library_named(pinned, name) && std::ranges::count(facts.needed_libraries, name) == 0)
      facts.needed_libraries.push_back(name);
  }
  for (const NeededVersion& needed : file.needed_versions) {
    // Packed relocations are marked by a version without a number.
    const std::string version = needed.name == "GLIBC_ABI_DT_RELR" ? "GLIBC_2.36" : needed.name;
    const std::size_t split = version.find_first_of("0123456789");
    if (split == 0 || split == std::string::npos || library_named(pinned, needed.library)) continue;
    std::string& latest = facts.symbol_versions[version.substr(0, split - 1)];
    if (strverscmp(version.c_str() + split, latest.c_str()) > 0) latest = version.substr(split);
  }
}

}  // namespace

PluginFacts inspect_plugin(const std::filesystem::path& path,
                           std::span<const std::filesystem::path> libraries) {
  const SharedObjectPointer object = read_object(path);
  std::vector<SharedObjectPointer> given;
  std::vector<std::filesystem::path> folders;
  for (const std::filesystem::path& library : libraries) {
    if (std::filesystem::is_directory(library)) {
      folders.push_back(library);
      continue;
    }
    const SharedObjectPointer each = read_object(library);
    if (each->is_plugin() && !object->is_plugin())
      fail("{} is the plugin, so name it first", library.string());
    const SharedObjectPointer twin = library_named(given, each->elf.soname);
    if (twin && twin->digest != each->digest)
      fail("{} and {} are two builds of {}; name only one", twin->in_place.string(),
           library.string(), each->elf.soname);
    if (!twin) given.push_back(each);
  }
  const auto plugin =
      Plugins(nullptr).plugin_of(object, path.string(), [&](const std::string& name) {
        for (const std::filesystem::path& folder : folders) {
          const auto file =
              library_named(given, name) ? std::nullopt : library_file_in(folder, name);
          if (auto found = file ? read_object(*file) : nullptr; found && found->elf.soname == name)
            given.push_back(std::move(found));
        }
        return library_named(given, name);
      });
  for (const SharedObjectPointer& library : given) {
    if (std::ranges::count(plugin->libraries(), library) == 0)
      fail("{} does not need {}", path.string(), library->in_place.string());
    if (library->elf.cpu != object->elf.cpu)
      fail("{} was built for {}, but {} for {}", library->in_place.string(), library->elf.cpu,
           path.string(), object->elf.cpu);
  }
  PluginFacts facts{plugin->manifest(), object->digest, object->elf.cpu, {}, {}, {}};
  add_needs(object->elf, given, facts);
  for (const SharedObjectPointer& library : plugin->libraries()) {
    facts.pinned_libraries.push_back(library->elf.soname);
    add_needs(library->elf, given, facts);
  }
  return facts;
}

}  // namespace udfkit::loader
