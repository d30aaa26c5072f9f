// Runs scripts, prints their results and errors, and watches each statement while it runs.
#pragma once

#include <string>
#include <string_view>

#include "options.hpp"
#include "terminal.hpp"
#include "udfkit/duckdb/engine.hpp"

namespace udfkit::tool {

// From now on Ctrl-C cancels the running statement, and the third in one statement ends the
// program.
void catch_interrupts();

class Runner {
 public:
  Runner(duck::Engine& engine, Format format, Terminal& terminal)
      : engine_(engine), format_(format), terminal_(terminal) {}

  // Stops at the first statement that fails, and returns whether none did. Errors name `origin` and
  // the line, unless it is empty.
  bool run_script(std::string_view bytes, const std::string& origin = "");
  bool run_file(const std::string& path);

 private:
  void run_statement(std::string_view statement);

  duck::Engine& engine_;
  Format format_;
  Terminal& terminal_;
};

void print_error(std::string_view message);

}  // namespace udfkit::tool
