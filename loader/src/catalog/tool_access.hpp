// What `udfkit check` and the benchmark need beyond the public headers.
#pragma once

#include "call/environment.hpp"
#include "udfkit/loader/host.hpp"

namespace udfkit::loader {

// A change holds for the functions that are looked up after it. Make none while a statement runs.
ToolHooks& hooks_of(const Host& host);

// For Environment::workers: a set of their own, which run another program than the host's.
std::shared_ptr<SessionWorkers> make_workers(const std::filesystem::path& program,
                                             std::shared_ptr<spdlog::logger> logger);

}  // namespace udfkit::loader
