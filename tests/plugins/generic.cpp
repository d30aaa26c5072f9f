// Templates, default arguments, owned values and automatic partials.
#include <array>
#include <deque>
#include <map>
#include <queue>
#include <udfkit/udfkit.hpp>

namespace generic {

using namespace udfkit;

struct AtLeast {
  template <Number T>
  static T evaluate(T x, T least = 0) {
    return x < least ? least : x;
  }
};

struct Pad {
  static std::string evaluate(std::string_view text, int width = 3, std::string_view fill = ".") {
    std::string padded(text);
    while (std::ssize(padded) < width && !fill.empty()) padded += fill;
    return padded;
  }
};
struct PadTwice {
  static std::string evaluate(const std::string& text, int) { return text + text; }
};
using PadOrTwice = Overloads<Pad, PadTwice>;

// Its result follows neither T nor one type.
struct Widened {
  template <class T>
  requires std::same_as<T, int> || std::same_as<T, float>
  static auto evaluate(T x, int factor) {
    return std::conditional_t<std::integral<T>, std::int64_t, double>{x} * factor;
  }
};

template <class Parameter, int Number>
struct Takes {
  static int evaluate(Parameter) { return Number; }
};
struct TakesSmallInteger {
  template <class T>
  requires std::same_as<T, std::int16_t> || std::same_as<T, int>
  static int evaluate(T) { return 0; }
};
using Chosen =
    Overloads<TakesSmallInteger, Takes<double, 1>, Takes<std::string_view, 2>, Takes<Date, 3>>;

struct Counted {
  void initialize(const Call& call) { count = call.constant<int>(1, 1); }
  template <class T>
  requires std::same_as<T, int> || std::same_as<T, PresentValue> std::map<T, int> evaluate(
      T key, Constant<int> = 1)
  const { return {{key, count}}; }
  int count = 0;
};

// The sign of the comparison, whether they are equal, and whether their hashes are.
struct Compare {
  static std::vector<int> evaluate(Value left, Value right) {
    return {left < right   ? -1
            : left > right ? 1
                           : 0,
            left == right, hash_of(left) == hash_of(right)};
  }
};

struct Text {
  static std::string evaluate(Value value) { return text_of(value); }
};

struct Converted {
  static Type initialize(const Call& call) {
    Type wanted(std::string(call.constant<std::string_view>(1)));
    call.convert({0}, wanted);
    return wanted;
  }
  static Value evaluate(Value value, Constant<std::string_view>) { return value; }
};

struct Previous {
  static Type initialize(const Call& call) { return call.type(0); }
  OwnedValue evaluate(Value value) { return std::exchange(previous, value); }
  OwnedValue previous;
};

struct Middle {
  static Type initialize(const Call& call) { return call.type(0); }
  static void evaluate(ArrayWriter<Value> out, Array<Value> elements) {
    out.append(elements.slice(1, 2));
    out.append(elements.slice(0, 1));
  }
};

struct Distinct {
  using State = std::map<OwnedValue, int>;

  static Type initialize(const Call& call) { return Type::array(call.type(0)); }
  static void iterate(State& counts, Value value) { ++counts[value]; }
  static void merge(State& counts, const State& other) {
    for (const auto& [value, count] : other) counts[value] += count;
  }
  static void terminate(ArrayWriter<Value> out, const State& counts) {
    for (const auto& entry : counts) out.push_back(entry.first);
  }
};

// Its state is a std::string that is no text.
struct Packed {
  using State = std::string;

  static Type initialize(const Call& call) { return Type::array(call.type(0)); }
  static void iterate(State& bytes, Value value) { pack(bytes, value); }
  static void merge(State& bytes, const State& other) { bytes += other; }
  static void terminate(ArrayWriter<Value> out, const State& bytes) {
    for (std::string_view rest = bytes; !rest.empty();) unpack(out.add(), rest);
  }
};

// Keeps each word in many kinds of container, and answers with what they all hold.
struct Hoard {
  struct Last {
    std::optional<std::string> word;
    std::array<std::string, 2> pair;
  };
  struct State {
    std::map<std::size_t, std::vector<std::string>> by_size;
    std::priority_queue<std::string> largest;
    std::deque<std::pair<bool, OwnedBinary>> in_order;
    HashSet<OwnedString> different;
    std::vector<int> preset = {1, 2, 3};
    Last last;
  };

  static void iterate(State& state, std::string_view word) {
    state.by_size[word.size()].emplace_back(word);
    state.largest.emplace(word);
    state.in_order.emplace_back(true, Binary{word});
    state.different.insert(word);
    state.last.word = state.last.pair[1] = word;
  }

  static void merge(State& state, const State& other) {
    if (other.in_order.empty()) return;
    for (const auto& [size, words] : other.by_size)
      state.by_size[size].insert(state.by_size[size].end(), words.begin(), words.end());
    state.largest.push(other.largest.top());
    state.in_order.insert(state.in_order.end(), other.in_order.begin(), other.in_order.end());
    for (const std::string_view word : other.different) state.different.insert(word);
    state.preset = other.preset;
    state.last = other.last;
  }

  static std::optional<std::string> terminate(const State& state) {
    if (state.in_order.empty()) return std::nullopt;
    return state.by_size.begin()->second[0] + " " + state.largest.top() + " " +
           state.in_order[0].second.bytes + " " + text_of(state.different.size()) + " " +
           text_of(state.preset.size()) + " " + state.last.word.value_or("") + state.last.pair[1];
  }
};

}  // namespace generic

UDFKIT_PLUGIN("generic", "1.0");
UDFKIT_FUNCTION(generic::AtLeast, .name = "at_least");
UDFKIT_FUNCTION(generic::PadOrTwice, .name = "pad");
UDFKIT_FUNCTION(generic::Widened, .name = "widened");
UDFKIT_FUNCTION(generic::Chosen, .name = "chosen");
UDFKIT_FUNCTION(generic::Counted, .name = "counted");
UDFKIT_FUNCTION(generic::Compare, .name = "compare", .handles_null = true);
UDFKIT_FUNCTION(generic::Text, .name = "text_of");
UDFKIT_FUNCTION(generic::Converted, .name = "converted");
UDFKIT_FUNCTION(generic::Previous, .name = "previous", .stateful = true, .handles_null = true);
UDFKIT_FUNCTION(generic::Middle, .name = "middle");
UDFKIT_FUNCTION(generic::Distinct, .name = "distinct_values");
UDFKIT_FUNCTION(generic::Packed, .name = "packed", .any_order = true);
UDFKIT_FUNCTION(generic::Hoard, .name = "hoard", .any_order = true);
