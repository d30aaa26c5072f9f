#include "runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <condition_variable>
#include <fstream>
#include <sstream>
#include <thread>

#include "interrupts.hpp"
#include "printers.hpp"
#include "udfkit/loader/text.hpp"
#include "udfkit/loader/tokens.hpp"

namespace udfkit::tool {
namespace {

using namespace std::chrono_literals;

// The cancel is repeated, since DuckDB forgets one that comes just before a query starts.
void watch(const std::stop_token& stop, shell::Engine& engine, Terminal& terminal) {
  const auto start = std::chrono::steady_clock::now();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any stopped;
  while (!stopped.wait_for(lock, stop, 50ms, [&] { return stop.stop_requested(); })) {
    if (is_interrupted()) engine.cancel();
    const auto seconds = (std::chrono::steady_clock::now() - start) / 1s;
    if (seconds < 1) continue;
    terminal.show_progress(engine.progress(), is_interrupted()
                                                  ? "cancelling; the third Ctrl-C ends udfkit"
                                                  : fmt::format("{} s", seconds));
  }
  terminal.end_progress();
}

}  // namespace

void print_error(std::string_view message) {
  fmt::print(stderr, "error: {}\n", loader::mask_credentials(message));
}

bool Runner::run_script(std::string_view bytes, const std::string& origin) {
  std::string text;
  const char* place = nullptr;
  try {
    text = loader::script_text(bytes);
    for (const std::string_view statement : loader::split_script(text).statements) {
      place = statement.data();
      run_statement(statement);
    }
    return true;
  } catch (const std::exception& error) {
    const std::string line =
        place == nullptr ? "" : fmt::format(":{}", std::count(text.c_str(), place, '\n') + 1);
    print_error(origin.empty() ? error.what()
                               : fmt::format("{}{}: {}", origin, line, error.what()));
    return false;
  }
}

bool Runner::prepare(const Options& options) {
  for (const auto& [key, value] : options.settings)
    engine_.session().execute(loader::Set{key, value});
  return (!options.database || run_script("USE " + loader::in_quotes(*options.database, '`'))) &&
         std::ranges::all_of(options.init_scripts,
                             [&](const std::string& script) { return run_file(script); });
}

bool Runner::run_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  file.peek();
  if (file.fail()) {
    print_error(fmt::format("cannot read {}: {}", path, std::generic_category().message(errno)));
    return false;
  }
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return run_script(bytes.view(), path);
}

void Runner::run_statement(std::string_view statement) {
  const Interruptible interruptible;
  {
    const std::jthread watcher(watch, std::ref(engine_), std::ref(terminal_));
    engine_.run(statement, *make_printer(format_, terminal_));
  }
  if (is_interrupted()) throw loader::Error("the statement finished before it could be cancelled");
}

}  // namespace udfkit::tool
