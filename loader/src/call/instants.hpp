// Only an engine knows its session's zone, so it converts between instants and local times itself.
#pragma once

#include <span>
#include <vector>

#include "udfkit/loader/manifest.hpp"

namespace udfkit::loader {

// See Function::types_in_zone.
std::vector<Type> types_in_zone(const ClassInfo& info, std::span<const Type> given);

// A plugin of revision 1 must never see the type.
void refuse_unwanted_instants(const ClassInfo& info, std::span<const Type> given);

}  // namespace udfkit::loader
