#pragma once

#include "udfkit/loader/function.hpp"

namespace spdlog {
class logger;
}

namespace udfkit::loader {

class SessionWorkers;
class StoredFile;

// For udfkit's own tools: `udfkit check` and the benchmark. No engine needs these.
struct ToolHooks {
  std::function<void(const std::string& name, std::span<const Argument>)> on_bind = nullptr;
  // A fence passes each batch in one request, however long that takes the function.
  bool sends_whole_batches = false;
};

// What a function gets from its session and its host.
struct Environment {
  std::shared_ptr<spdlog::logger> logger = nullptr;
  std::map<std::string, std::string> settings = {};
  std::map<std::string, std::string> file_paths = {};          // By file name.
  std::vector<std::shared_ptr<const StoredFile>> leases = {};  // They keep its files in place.
  std::shared_ptr<SessionWorkers> workers = nullptr;  // Null if the host has no worker program.
  void (*on_plugin_code)(const char* call_text) = nullptr;
  std::function<bool()> is_interrupted = nullptr;
  ToolHooks hooks = {};
  bool is_in_worker = false;
  bool has_usual_float_mode = false;
};

}  // namespace udfkit::loader
