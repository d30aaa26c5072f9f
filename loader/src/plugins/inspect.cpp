#include "udfkit/loader/inspect.hpp"

#include <cstring>

#include "plugins/elf_file.hpp"
#include "plugins/notes.hpp"
#include "support/fail.hpp"
#include "support/files.hpp"
#include "udfkit/loader/limits.hpp"

namespace udfkit::loader {

PluginFacts inspect_plugin(const std::filesystem::path& path) {
  const std::string bytes = read_file(path, max_file_size);
  try {
    ElfFile file = read_elf_file(bytes, true);
    if (file.manifest_notes.empty()) fail("has no udfkit manifest");
    PluginFacts facts{parse_manifest(file.manifest_notes),
                      sha256(bytes),
                      file.cpu,
                      std::move(file.needed_libraries),
                      {}};
    for (const std::string& version : file.needed_versions) {
      const std::size_t split = version.find_first_of("0123456789");
      if (split == 0 || split == std::string::npos) continue;
      std::string& latest = facts.symbol_versions[version.substr(0, split - 1)];
      if (strverscmp(version.c_str() + split, latest.c_str()) > 0) latest = version.substr(split);
    }
    return facts;
  } catch (const Error& error) {
    fail("{} {}", path.string(), error.what());
  }
}

}  // namespace udfkit::loader
