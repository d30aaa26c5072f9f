#include "runner.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>

#include "printers.hpp"
#include "udfkit/loader/tokens.hpp"

namespace udfkit::tool {
namespace {

using namespace std::chrono_literals;

std::atomic<int> interrupts = 0;
std::atomic<bool> is_running = false;

void on_interrupt(int) {
  constexpr int to_give_up = 3;
  if (!is_running || ++interrupts < to_give_up) return;
  std::signal(SIGINT, SIG_DFL);
  std::raise(SIGINT);
}

// The cancel is repeated, since DuckDB forgets one that comes just before a query starts.
void watch(const std::stop_token& stop, duck::Engine& engine, Terminal& terminal) {
  const auto start = std::chrono::steady_clock::now();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any stopped;
  while (!stopped.wait_for(lock, stop, 50ms, [&] { return stop.stop_requested(); })) {
    if (interrupts > 0) engine.cancel();
    const auto seconds = (std::chrono::steady_clock::now() - start) / 1s;
    if (seconds < 1) continue;
    terminal.show_progress(engine.progress(), interrupts > 0
                                                  ? "cancelling; the third Ctrl-C ends udfkit"
                                                  : fmt::format("{} s", seconds));
  }
  terminal.end_progress();
}

}  // namespace

void catch_interrupts() {
  // Without SA_RESTART, so that it also breaks off the reading of a line.
  struct sigaction action {};
  action.sa_handler = on_interrupt;
  sigaction(SIGINT, &action, nullptr);
}

void print_error(std::string_view message) { fmt::print(stderr, "error: {}\n", message); }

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
    is_running = false;
    const std::string line =
        place == nullptr ? "" : fmt::format(":{}", std::count(text.c_str(), place, '\n') + 1);
    print_error(origin.empty() ? error.what()
                               : fmt::format("{}{}: {}", origin, line, error.what()));
    return false;
  }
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
  interrupts = 0;
  is_running = true;
  {
    const std::jthread watcher(watch, std::ref(engine_), std::ref(terminal_));
    engine_.run(statement, *make_printer(format_, terminal_));
  }
  is_running = false;
  if (interrupts > 0) throw loader::Error("the statement finished before it could be cancelled");
}

}  // namespace udfkit::tool
