// Reads a shared library as data. None of it runs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace udfkit::loader {

// A symbol that the library defines, yet looks up through the dynamic linker.
struct OwnSymbol {
  std::string name;
  bool is_unique = false;  // One copy serves the whole process, however libraries are loaded.
  // It numbers a facet of a libstdc++ that is linked into the library.
  bool is_of_own_cpp_library = false;
};

struct NeededVersion {
  std::string library;
  std::string name;  // Such as GLIBC_2.34.
};

struct ElfFile {
  std::vector<std::string> manifest_notes;
  std::vector<OwnSymbol> looked_up_symbols;
  std::vector<std::string> imported_symbols;
  std::string cpu;
  std::string soname;    // The name under which others need it. It may be empty.
  std::string run_path;  // Folders, between colons.
  std::vector<std::string> needed_libraries;
  std::vector<NeededVersion> needed_versions;
};

// Refuses all but a whole shared library for this CPU. The Error's message continues the file's
// name: "is empty".
ElfFile read_elf_file(std::string_view bytes, bool takes_any_cpu = false);

}  // namespace udfkit::loader
