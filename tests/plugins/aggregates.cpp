// Each kind of aggregate state.
#include <algorithm>
#include <atomic>
#include <set>
#include <udfkit/udfkit.hpp>

namespace kinds {

using namespace udfkit;

// Its state is a SQL type, and so its own partial.
struct Sorted {
  using State = std::vector<std::int64_t>;
  static void iterate(State& state, std::int64_t value) { state.push_back(value); }
  static void merge(State& state, const State& other) {
    state.insert(state.end(), other.begin(), other.end());
  }
  static State terminate(State state) {
    std::sort(state.begin(), state.end());
    return state;
  }
};

namespace {
std::atomic<std::int64_t> live_states = 0;
}

// Its state points into itself, and counts how many of its kind are alive.
struct Words {
  struct State {
    State() { ++live_states; }
    State(const State&) = delete;
    ~State() { --live_states; }
    std::set<std::string> words;
  };

  static void iterate(State& state, std::string_view word) {
    if (word == "fail") throw Error("a bad word");
    state.words.emplace(word);
  }
  static void merge(State& state, const State& other) {
    state.words.insert(other.words.begin(), other.words.end());
  }
  static void terminate_partial(ArrayWriter<std::string_view> out, const State& state) {
    for (const std::string& word : state.words) out.push_back(word);
  }
  static void merge_partial(State& state, Array<std::string_view> words) {
    for (const std::string_view word : words) state.words.emplace(word);
  }
  static void terminate(StringWriter out, const State& state) {
    for (const std::string& word : state.words) out.append(word);
  }
};

struct LiveStates {
  static std::int64_t evaluate() { return live_states; }
};

// Generic, with a plain state that needs 16-byte alignment.
struct DecimalSum {
  using State = Int128;
  static Type initialize(const Call& call) { return Type::decimal(38, call.type(0).scale()); }
  static Type partial_type(const Call& call) { return initialize(call); }
  static void iterate(State& state, Int128 value) { state += value; }
  static void merge(State& state, const State& other) { state += other; }
  static Int128 terminate(const State& state) { return state; }
};

// Sees NULLs, and is told about DISTINCT.
struct Census {
  struct State {
    int values = 0;
    int nulls = 0;
  };
  void initialize(const Call& call) { is_distinct = call.is_distinct(); }
  static void iterate(State& state, std::optional<std::int64_t> value) {
    ++(value ? state.values : state.nulls);
  }
  static void merge(State& state, const State& other) {
    state = {state.values + other.values, state.nulls + other.nulls};
  }
  std::string terminate(const State& state) const {
    return std::to_string(state.values) + (is_distinct ? " distinct, " : " values, ") +
           std::to_string(state.nulls) + " null";
  }
  bool is_distinct = false;
};

struct RowCount {
  using State = std::int64_t;
  static void iterate(State& state) { ++state; }
  static void merge(State& state, const State& other) { state += other; }
  static State terminate(const State& state) { return state; }
};

}  // namespace kinds

UDFKIT_FUNCTION(kinds::Sorted, .name = "sorted");
UDFKIT_FUNCTION(kinds::Words, .name = "words");
UDFKIT_FUNCTION(kinds::LiveStates, .name = "live_states", .deterministic = false);
UDFKIT_FUNCTION(kinds::DecimalSum, .name = "decimal_sum");
UDFKIT_FUNCTION(kinds::Census, .name = "census");
UDFKIT_FUNCTION(kinds::RowCount, .name = "row_count");
