#include "catalog/tool_access.hpp"

#include "catalog/shared.hpp"

namespace udfkit::loader {

ToolHooks& hooks_of(const Host& host) { return Host::Shared::of(host).hooks; }

std::shared_ptr<SessionWorkers> make_workers(const std::filesystem::path& program,
                                             std::shared_ptr<spdlog::logger> logger) {
  return std::make_shared<SessionWorkers>(std::make_shared<WorkerPool>(program, std::move(logger)));
}

}  // namespace udfkit::loader
