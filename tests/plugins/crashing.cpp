// Functions of each kind that fail in the way that a constant names, once a value reaches 7.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <random>
#include <thread>
#include <udfkit/udfkit.hpp>

namespace crashing {

using namespace udfkit;
using Fault = Constant<std::string_view>;

volatile bool goes_on = true;

int recurse(const volatile char* outer) {  // NOLINT(misc-no-recursion)
  const volatile char frame[1024] = {*outer};
  return goes_on ? recurse(frame) + frame[1] : 0;
}

// Over the replies in the shared memory, for as long as the process lives.
void scribble() {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (line.find("udfkit-batches") == std::string::npos ||
        line.find(" rw-s ") == std::string::npos)
      continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    auto* replies = reinterpret_cast<volatile char*>(std::stoull(line, nullptr, 16));
    std::thread([replies] {
      for (std::minstd_rand random(static_cast<unsigned>(getpid())); goes_on; sched_yield())
        replies[random() % 200] = static_cast<char>(random());
    }).detach();
  }
}

void commit(std::string_view fault) {
  if (fault == "segfault") *static_cast<volatile int*>(goes_on ? nullptr : std::malloc(4)) = 1;
  if (fault == "abort") std::abort();
  if (fault == "exit") std::exit(0);
  if (fault == "overflow") recurse("");
  if (fault == "throw") throw Error("thrown");
  if (fault == "scribble") scribble();
  if (fault == "print") std::printf("printed\n");
  for (int descriptor = 0; fault == "close" && descriptor < 1024; ++descriptor) close(descriptor);
  while (fault == "loop" && goes_on) {
  }
  while (fault == "chatter" && goes_on) std::puts("more");
  for (std::vector<std::string> hoard; fault == "allocate" && goes_on;)
    hoard.emplace_back(1 << 20, 'x');
}

struct Scalar {
  static void initialize(const Call& call) {
    if (call.constant<std::string_view>(1) == "initialize") commit("segfault");
    call.host().log(LogLevel::Debug, "bound");
  }
  static std::vector<std::string> evaluate(std::int64_t value, Fault fault) {
    if (value == 7) commit(*fault);
    return {"a", "b"};
  }
};

struct Table {
  static void process(Rows<Field<"n", std::int64_t>>& rows, std::int64_t value, Fault fault) {
    if (value == 7) commit(*fault);
    rows.forward(value);
  }
};

struct Aggregate {
  using State = std::int64_t;
  static void iterate(State& sum, std::int64_t value, Fault fault) {
    if (value == 7) commit(*fault);
    sum += value;
  }
  static void merge(State& sum, const State& other) { sum += other; }
  static std::int64_t terminate(const State& sum) { return sum; }
};

struct ProcessId {
  static int evaluate(std::int64_t) { return getpid(); }
};

}  // namespace crashing

UDFKIT_PLUGIN("crashing", "1.0");
UDFKIT_FUNCTION(crashing::Scalar, .name = "crash");
UDFKIT_FUNCTION(crashing::Table, .name = "crash_rows");
UDFKIT_FUNCTION(crashing::Aggregate, .name = "crash_sum");
UDFKIT_FUNCTION(crashing::ProcessId, .name = "process_id", .deterministic = false);
