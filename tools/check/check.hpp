// udfkit check: tries every class of a plugin, in workers.
#pragma once

#include <optional>

#include "check/subject.hpp"
#include "udfkit/loader/host.hpp"

namespace udfkit::check {

// Keeps the arguments of each call of one function that a session binds.
class CallRecorder {
 public:
  // For ToolHooks::on_bind.
  void record(const std::string& name, std::span<const loader::Argument> arguments);
  std::vector<std::vector<Parameter>> calls;
};

// Gives the text that the shell prints for a query.
using RunQuery = std::function<std::string(const std::string& query)>;

// Prints a line a class, and returns whether all passed. The session must fence every function.
// `stress_workers` run udfkit-check-worker.
bool check_plugin(const std::string& path, const std::vector<std::string>& libraries, unsigned seed,
                  loader::Session& session,
                  const std::shared_ptr<loader::SessionWorkers>& stress_workers,
                  CallRecorder& recorder, const RunQuery& run_query);

}  // namespace udfkit::check
