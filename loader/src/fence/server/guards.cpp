#include "fence/server/guards.hpp"

#include <poll.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string_view>
#include <thread>
#include <vector>

#include "fence/protocol.hpp"

namespace udfkit::loader {
namespace {

std::uintptr_t stack_end = 0;

void on_bad_address(int, siginfo_t* fault, void*) {
  constexpr std::uintptr_t near = 1 << 20;
  constexpr std::string_view message = "\nstack overflow\n";
  if (reinterpret_cast<std::uintptr_t>(fault->si_addr) - (stack_end - near) < 2 * near)
    std::ignore = write(STDERR_FILENO, message.data(), message.size());
  raise(SIGSEGV);
}

}  // namespace

// Under glibc 2.17, posix_spawn can do none of this.
void part_from_host() {
  setsid();
  std::vector<int> descriptors;
  std::error_code no_list;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", no_list))
    descriptors.push_back(std::stoi(entry.path().filename()));
  for (const int descriptor : descriptors) {
    if (descriptor > worker_memory) close(descriptor);
  }
  // All start out blocked. Ignoring one discards it, if it came while the session was the host's.
  sigset_t pending;
  sigpending(&pending);
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction earlier {};
    sigaction(number, nullptr, &earlier);
    if (earlier.sa_handler != SIG_IGN && sigismember(&pending, number) != 1) continue;
    std::signal(number, SIG_IGN);
    std::signal(number, SIG_DFL);
  }
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

// The kernel's own signal for this follows the thread that spawned the worker, not its process. A
// fork of the host may keep the socket open, so the parent is watched too.
void follow_host() {
  std::thread([host = getppid()] {
    constexpr int tick_ms = 500;
    for (pollfd socket{worker_socket, POLLRDHUP, 0};
         poll(&socket, 1, tick_ms) <= 0 && getppid() == host;) {
    }
    kill(-getpid(), SIGKILL);
    _exit(1);
  }).detach();
}

void limit_memory(std::size_t bytes) {
  std::size_t pages[6] = {};
  std::ifstream statm("/proc/self/statm");
  for (std::size_t& count : pages) statm >> count;
  // It comes on top of what the program itself has, which under a sanitizer is terabytes.
  rlimit limit{};
  getrlimit(RLIMIT_DATA, &limit);
  limit.rlim_cur =
      std::min<rlim_t>(limit.rlim_cur, pages[5] * static_cast<std::size_t>(getpagesize()) + bytes);
  setrlimit(RLIMIT_DATA, &limit);
  // That limit leaves out the stack.
  getrlimit(RLIMIT_STACK, &limit);
  limit.rlim_cur = std::min<rlim_t>(limit.rlim_cur, rlim_t{256} << 20);
  setrlimit(RLIMIT_STACK, &limit);
}

void report_stack_overflow() {
  pthread_attr_t attributes;
  void* lowest = nullptr;
  std::size_t size = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  stack_end = reinterpret_cast<std::uintptr_t>(lowest);

  static char spare[1 << 16];
  const stack_t spare_stack{spare, 0, sizeof spare};
  sigaltstack(&spare_stack, nullptr);
  struct sigaction action {};
  action.sa_sigaction = on_bad_address;
  action.sa_flags = static_cast<int>(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND);
  sigaction(SIGSEGV, &action, nullptr);
}

}  // namespace udfkit::loader
