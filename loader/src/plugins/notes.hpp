#pragma once

#include <span>
#include <string>

#include "udfkit/loader/manifest.hpp"

namespace udfkit::loader {

// The Error's message continues the file's name: "needs ABI revision 2...".
Manifest parse_manifest(std::span<const std::string> notes);

}  // namespace udfkit::loader
