// Runs scripts, prints their results and errors, and watches each statement while it runs.
#pragma once

#include <string>
#include <string_view>

#include "options.hpp"
#include "shell/engine.hpp"
#include "terminal.hpp"

namespace udfkit::tool {

class Runner {
 public:
  Runner(shell::Engine& engine, Format format, Terminal& terminal)
      : engine_(engine), format_(format), terminal_(terminal) {}

  // Stops at the first statement that fails, and returns whether none did. Errors name `origin` and
  // the line, unless it is empty.
  bool run_script(std::string_view bytes, const std::string& origin = "");
  // Applies the settings, --database and the scripts of -i.
  bool prepare(const Options& options);
  bool run_file(const std::string& path);

 private:
  void run_statement(std::string_view statement);

  shell::Engine& engine_;
  Format format_;
  Terminal& terminal_;
};

void print_error(std::string_view message);

}  // namespace udfkit::tool
