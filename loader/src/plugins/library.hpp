// Opening a checked library. Each Error's message continues the file's name.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "plugins/elf_file.hpp"
#include "udfkit/abi.h"

namespace udfkit::loader {

// The standard library's templates, allocation functions and type information mean the same in
// every library, so it does no harm when one copy serves all.
bool is_harmless_symbol(const std::string& name);

std::string readable_symbol(const std::string& name);

// Refuses a library that would use the host's code, or another version's data, in place of its own.
void refuse_clashing_symbols(std::span<const OwnSymbol> symbols);

// Null for a library that exports none.
using PluginEntry = decltype(&udfkit_plugin_entry);

PluginEntry open_for_ever(const std::filesystem::path& path);
const UdfkitPlugin& start_plugin(PluginEntry entry);

}  // namespace udfkit::loader
