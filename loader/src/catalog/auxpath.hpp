// The plugins that every session of a host has.
#pragma once

#include <vector>

#include "plugins/resources.hpp"

namespace udfkit::loader {

// `own` are the options that the host gave itself. Without an auxpath there, it is the
// environment's.
std::vector<Resource> load_auxpath(const HostOptions& own, const PathList& auxpath,
                                   Resources& resources, spdlog::logger& logger);

}  // namespace udfkit::loader
