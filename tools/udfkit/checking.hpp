#pragma once

#include "options.hpp"
#include "terminal.hpp"
#include "udfkit/loader/host.hpp"

namespace udfkit::tool {

// Returns whether the plugin passed.
bool run_check(const Options& options, loader::HostOptions host_options,
               const std::filesystem::path& installation, Terminal& terminal);

}  // namespace udfkit::tool
