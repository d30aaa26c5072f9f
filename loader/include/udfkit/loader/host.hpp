// Where an engine starts: one Host a home folder, and one Session a connection.
// Both are safe on any thread, and a session may outlive its host.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "udfkit/loader/function.hpp"
#include "udfkit/loader/statement.hpp"

namespace udfkit::loader {

// UDFKIT_HOME, else $XDG_DATA_HOME/udfkit, else ~/.local/share/udfkit.
std::filesystem::path default_home();

struct HostOptions {
  std::filesystem::path home = default_home();
  // Plugins, or folders of them, whose functions every session can call by their default names.
  std::vector<std::filesystem::path> auxpath = {};
  // Without one the loader writes nothing.
  std::shared_ptr<spdlog::logger> logger = nullptr;
};

// One of the engine's own functions, for SHOW FUNCTIONS and DESCRIBE FUNCTION.
struct EngineFunction {
  std::string summary;
  std::string help;
};

struct SessionOptions {
  // By lower-case name. Called when a statement needs them.
  std::function<std::map<std::string, EngineFunction>()> engine_functions = nullptr;
};

class Session {
 public:
  virtual ~Session() = default;

  // Returns the lines of the answer. A statement that fails changes nothing.
  virtual std::vector<std::string> execute(const Statement& statement) = 0;

  // What a name in a query stands for. Nothing means that it is the engine's to resolve.
  virtual std::optional<Function> find_function(std::string_view name) const = 0;

  // Sorted, with the engine's own.
  virtual std::vector<std::string> function_names() const = 0;

  virtual std::map<std::string, std::string> settings() const = 0;
};

class Host {
 public:
  explicit Host(HostOptions options = {});

  std::shared_ptr<Session> start_session(SessionOptions options = {}) const;

  struct Shared;

 private:
  std::shared_ptr<Shared> shared_;
};

}  // namespace udfkit::loader
