#include "crash_report.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <tuple>

namespace udfkit::tool {
namespace {

thread_local const char* running_function = nullptr;

// Filled in advance, since a handler may not call strsignal.
const char* signal_descriptions[NSIG] = {};

// A handler needs one after a stack overflow, and each thread its own.
struct SpareStack {
  SpareStack() {
    const stack_t stack{memory.get(), 0, size};
    sigaltstack(&stack, &earlier);
  }
  ~SpareStack() { sigaltstack(&earlier, nullptr); }

  static constexpr std::size_t size = 1 << 16;
  std::unique_ptr<char[]> memory{new char[size]};
  stack_t earlier{};
};

void print_last_line(const char* cause) {
  for (const char* part : {"\nerror: ", running_function, " ended udfkit (", cause,
                           "); with --fenced it would fail only its statement\n"})
    std::ignore = write(STDERR_FILENO, part, std::strlen(part));
}

void on_fatal_signal(int number) {
  if (running_function != nullptr) print_last_line(signal_descriptions[number]);
  raise(number);
}

}  // namespace

void report_crashes() {
  struct sigaction action {};
  action.sa_handler = on_fatal_signal;
  action.sa_flags = static_cast<int>(SA_ONSTACK | SA_RESETHAND);
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP}) {
    signal_descriptions[number] = strsignal(number);
    sigaction(number, &action, nullptr);
  }
  // An exit(0) must not pass for success.
  std::atexit([] {
    if (running_function == nullptr) return;
    print_last_line("it called exit");
    _exit(1);
  });
}

void note_running_function(const char* call_text) {
  thread_local const SpareStack spare_stack;
  running_function = call_text;
}

}  // namespace udfkit::tool
