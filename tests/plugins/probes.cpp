// Functions that show how a host treats them: how long it lets them run, and what it merges.
#include <cfenv>
#include <chrono>
#include <fstream>
#include <thread>
#include <udfkit/udfkit.hpp>

namespace probes {

using namespace udfkit;
using Numbers = Rows<Field<"n", std::int64_t>>;

std::int64_t nap(std::int64_t milliseconds) {
  if (milliseconds > 0) std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
  return milliseconds;
}

struct Nap {
  static std::int64_t evaluate(std::int64_t milliseconds) { return nap(milliseconds); }
};

struct NapRows {
  static void process(Numbers& rows, std::int64_t milliseconds) { rows.forward(nap(milliseconds)); }
};

struct NapSum {
  using State = std::int64_t;
  static void iterate(State& sum, std::int64_t milliseconds) { sum += nap(milliseconds); }
  static void merge(State& sum, const State& other) { sum += other; }
  static std::int64_t terminate(const State& sum) { return sum; }
};

struct WithRate {
  void initialize(const Call& call) { std::ifstream(call.host().file_path("rate.txt")) >> rate; }
  std::int64_t rate = 0;
};

struct Rated : WithRate {
  std::int64_t evaluate(std::int64_t amount) const { return amount * rate; }
};

struct RatedSum : WithRate {
  using State = std::int64_t;
  void iterate(State& sum, std::int64_t amount) const { sum += amount * rate; }
  static void merge(State& sum, const State& other) { sum += other; }
  static std::int64_t terminate(const State& sum) { return sum; }
};

// While it is bound, it runs a command.
struct Meanwhile {
  static void initialize(const Call& call) {
    if (std::system(std::string(call.constant<std::string_view>(0)).c_str()) != 0)
      throw Error("the command failed");
  }
  static int evaluate(Constant<std::string_view>) { return 0; }
};

struct Each {
  static void process(Numbers& rows, Variadic<std::optional<std::int64_t>> values) {
    for (const std::optional<std::int64_t> value : values) {
      if (value.value_or(0) < 0) throw Error("a value is negative");
      rows.forward(value.value_or(0));
    }
  }
};

struct RunningSum {
  std::int64_t evaluate(std::int64_t value) { return sum += value; }
  std::int64_t sum = 0;
};

// Its answer shows the order of its rows, and its state grows with them.
struct Joined {
  using State = std::string;
  static void iterate(State& text, std::string_view part) { text += part; }
  static void merge(State& text, const State& later) { text += later; }
  static State terminate(const State& text) { return text; }
};

// The number of calls that any of its instances has had so far.
struct Steps {
  using State = std::int64_t;
  static void iterate(State&, std::int64_t) { ++steps; }
  static void merge(State&, const State&) { ++steps; }
  static std::int64_t terminate(const State&) { return steps; }
  static inline std::int64_t steps = 0;
};

struct RoundUpwards {
  static int evaluate() { return std::fesetround(FE_UPWARD); }
};

}  // namespace probes

UDFKIT_PLUGIN("probes", "1.0");
UDFKIT_FUNCTION(probes::Nap, .name = "nap");
UDFKIT_FUNCTION(probes::NapRows, .name = "nap_rows");
UDFKIT_FUNCTION(probes::NapSum, .name = "nap_sum");
UDFKIT_FUNCTION(probes::Rated);
UDFKIT_FUNCTION(probes::RatedSum);
UDFKIT_FUNCTION(probes::Meanwhile, .name = "meanwhile");
UDFKIT_FUNCTION(probes::Each, .name = "each_of");
UDFKIT_FUNCTION(probes::RunningSum, .stateful = true);
UDFKIT_FUNCTION(probes::Joined);
UDFKIT_FUNCTION(probes::Steps);
UDFKIT_FUNCTION(probes::RoundUpwards, .name = "round_upwards");
