// Each class but Counted has one mistake for `udfkit check` to find.
#include <udfkit/udfkit.hpp>
#include <utility>

namespace mistakes {

using namespace udfkit;

volatile bool goes_on = true;

struct WrongExample {
  static int evaluate(int x) { return x / 2; }
};

struct CrashOnComma {
  static int evaluate(std::string_view text) {
    if (text.find(',') != std::string_view::npos) __builtin_trap();
    return 0;
  }
};

struct CrashInInitialize {
  static void initialize(const Call&) { __builtin_trap(); }
  static int evaluate(int x) { return x; }
};

struct HangOnNegative {
  static int evaluate(int x) {
    while (x < 0 && goes_on) {
    }
    return x;
  }
};

struct Greedy {
  static int evaluate(bool is_greedy) {
    for (std::vector<std::string> hoard; is_greedy && goes_on;) hoard.emplace_back(1 << 20, 'x');
    return 0;
  }
};

struct Ticket {
  static int evaluate(int) {
    static int last = 0;
    return ++last;
  }
};

struct Previous {
  int evaluate(int x) { return std::exchange(previous, x); }
  int previous = 0;
};

struct ShareOfBatch {
  static void evaluate(std::span<double> results, std::span<const double>) {
    for (double& result : results) result = 1.0 / static_cast<double>(results.size());
  }
};

struct FirstByte {
  static std::string evaluate(std::string_view text) { return std::string(text.substr(0, 1)); }
};

struct TooManyDigits {
  static Decimal<3, 0> evaluate(int x) { return {x}; }
};

struct Counted {
  struct State {
    std::int64_t sum = 0;
    std::int64_t count = 0;
  };
  static void iterate(State& state, int x) { state = {state.sum + x, state.count + 1}; }
  static void merge(State& state, const State& other) {
    state = {state.sum + other.sum, state.count + other.count};
  }
  static std::int64_t terminate(const State& state) { return state.sum * 100 + state.count; }
};

struct MergeForgets : Counted {
  static void merge(State& state, const State& other) { state.sum += other.sum; }
};

struct PartialForgets : Counted {
  static std::int64_t terminate_partial(const State& state) { return state.sum; }
  static void merge_partial(State& state, std::int64_t sum) { state.sum += sum; }
};

struct StateInObject : Counted {
  void iterate(State&, int x) { total += x; }
  std::int64_t terminate(const State&) const { return total; }
  std::int64_t total = 0;
};

struct PointsIntoItself {
  struct State {
    std::int64_t counts[16] = {};
    std::int64_t* current = counts;
  };
  static void iterate(State& state, int) { ++*state.current; }
  static void merge(State& state, const State& other) { state.counts[0] += other.counts[0]; }
  static std::int64_t terminate(const State& state) { return state.counts[0]; }
};

struct Joined {
  using State = std::string;
  static void iterate(State& text, std::string_view part) { text += part; }
  static void merge(State& text, const State& other) { text += other; }
  static std::string_view terminate(const State& text) { return text; }
};

struct RowsOfLastCall {
  static void process(Rows<Field<"n", int>>& rows, int) {
    static int count = 0;
    rows.forward(++count);
  }
};

struct MergesEmptyAsZero {
  struct State {
    double most = 0;
    bool has_rows = false;
  };
  static void iterate(State& state, double x) {
    state = {state.has_rows && state.most > x ? state.most : x, true};
  }
  static void merge(State& state, const State& other) { iterate(state, other.most); }
  static double terminate(const State& state) { return state.most; }
};

struct PointerInPartial {
  struct State {
    std::int64_t* count = nullptr;
  };
  static void iterate(State& state, int) { state.count = new std::int64_t(terminate(state) + 1); }
  static void merge(State& state, const State& other) {
    state.count = new std::int64_t(terminate(state) + terminate(other));
  }
  static std::int64_t terminate(const State& state) {
    return state.count != nullptr ? *state.count : 0;
  }
};

struct StrictAndForgetful {
  using State = std::int64_t;
  static void iterate(State& count, std::string_view code) {
    count += code == "XK-42" ? 1 : throw Error("is no code");
  }
  static void merge(State& count, const State& other) { count = other; }
  static State terminate(const State& count) { return count; }
};

struct RandomAndCrashing : Counted {
  static void merge(State&, const State&) { __builtin_trap(); }
};

struct CountsOn {
  void process(Rows<Field<"n", int>>& rows, int) { rows.forward(++count); }
  int count = 0;
};

struct ShortBuffer {
  static int evaluate(Array<int> numbers) {
    if (numbers.size() > 16) __builtin_trap();
    return 0;
  }
};

struct NeverWorks {
  static int evaluate(int) { throw Error("no model"); }
};

struct JoinedOnPurpose : Joined {};

}  // namespace mistakes

UDFKIT_PLUGIN("mistakes", "1.0");
UDFKIT_FUNCTION(mistakes::WrongExample, .name = "half", .examples = {{"_FUNC_(3)", "1.5"}});
UDFKIT_FUNCTION(mistakes::CrashOnComma);
UDFKIT_FUNCTION(mistakes::CrashInInitialize);
UDFKIT_FUNCTION(mistakes::HangOnNegative);
UDFKIT_FUNCTION(mistakes::Greedy);
UDFKIT_FUNCTION(mistakes::Ticket);
UDFKIT_FUNCTION(mistakes::Previous);
UDFKIT_FUNCTION(mistakes::ShareOfBatch);
UDFKIT_FUNCTION(mistakes::FirstByte);
UDFKIT_FUNCTION(mistakes::TooManyDigits);
UDFKIT_FUNCTION(mistakes::Counted);
UDFKIT_FUNCTION(mistakes::MergeForgets);
UDFKIT_FUNCTION(mistakes::PartialForgets);
UDFKIT_FUNCTION(mistakes::StateInObject);
UDFKIT_FUNCTION(mistakes::PointsIntoItself);
UDFKIT_FUNCTION(mistakes::Joined);
UDFKIT_FUNCTION(mistakes::RowsOfLastCall);
UDFKIT_FUNCTION(mistakes::MergesEmptyAsZero);
UDFKIT_FUNCTION(mistakes::PointerInPartial);
UDFKIT_FUNCTION(mistakes::StrictAndForgetful, .examples = {{"_FUNC_('XK-42')", "1"}});
UDFKIT_FUNCTION(mistakes::RandomAndCrashing, .deterministic = false);
UDFKIT_FUNCTION(mistakes::CountsOn);
UDFKIT_FUNCTION(mistakes::ShortBuffer);
UDFKIT_FUNCTION(mistakes::NeverWorks);
UDFKIT_FUNCTION(mistakes::JoinedOnPurpose, .any_order = true);
