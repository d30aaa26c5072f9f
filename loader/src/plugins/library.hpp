// Opening a checked library. Each Error's message continues the file's name.
#pragma once

#include <filesystem>
#include <span>

#include "plugins/elf_file.hpp"
#include "udfkit/abi.h"

namespace udfkit::loader {

// Refuses a library that would use the host's code, or another version's data, in place of its own.
void refuse_clashing_symbols(std::span<const OwnSymbol> symbols);

// The library stays loaded for ever.
const UdfkitPlugin& open_library(const std::filesystem::path& path);

}  // namespace udfkit::loader
