// Generic aggregates that choose their state by the call: a plain one, or a set under DISTINCT.
#include <set>

#include <udfkit/extras/numbers.hpp>
#include "condition.hpp"

namespace conditional {
namespace {

using udfkit::Call;
using udfkit::Int128;
using udfkit::Type;
using udfkit::Value;

// Sums values of type T: bigint, double, or any decimal.
template <class T>
struct Sum {
  struct State {
    std::conditional_t<std::is_same_v<T, double>, double, udfkit::extras::WideSum> sum{};
    bool has_terms = false;
  };

  static bool accepts(const Call& call) {
    const udfkit::TypeView type = call.type(0);
    return !call.is_distinct() && takes(type);
  }
  static bool takes(udfkit::TypeView type) {
    return std::is_same_v<T, std::int64_t> ? type.is_integer()
                                           : std::is_same_v<T, double> || type.is<T>();
  }

  Type initialize(const Call& call) {
    condition.initialize(call, 1);
    if constexpr (std::is_same_v<T, Int128>) {
      const int precision = std::min(call.type(0).precision() + 10, 38);
      limit = udfkit::power_of_ten(precision);
      return Type::decimal(precision, call.type(0).scale());
    } else {
      call.convert<T>(0);
      return Type::of<T>();
    }
  }

  void iterate(State& state, T value, const Arguments& rest) const {
    if (!condition.holds(rest)) return;
    state.sum += value;
    state.has_terms = true;
  }

  static void merge(State& state, const State& other) {
    state.sum += other.sum;
    state.has_terms |= other.has_terms;
  }

  std::optional<T> terminate(const State& state) const {
    if (!state.has_terms) return std::nullopt;
    const auto sum = static_cast<T>(state.sum);
    if constexpr (!std::is_same_v<T, double>) {
      if (sum != Int128{state.sum} || sum <= -limit || limit <= sum)
        throw udfkit::Error("the sum overflows");
    }
    return sum;
  }

  Condition condition;
  Int128 limit = udfkit::power_of_ten(38);
};

// The everyday case, a whole number between constants, as typed parameters and with no branch.
template <class T, class Key>
struct SumInInterval : Sum<T> {
  using State = typename Sum<T>::State;

  static bool accepts(const Call& call) {
    return Sum<T>::accepts(call) && !call.type(0).is<Int128>() &&
           Condition::is_interval<Key>(call, 1);
  }

  Type initialize(const Call& call) {
    Type type = Sum<T>::initialize(call);
    std::tie(low, high) = this->condition.template interval<Key>(call, 1);
    return type;
  }

  void iterate(State& state, T value, Key key, Arguments) const {
    const bool holds = (low <= key) & (key <= high);
    if constexpr (std::is_same_v<T, double>) {
      state.sum += holds ? value : 0;
    } else {
      state.sum.value += value & -T{holds};  // No count of rows can overflow this.
    }
    state.has_terms |= holds;
  }

  Key low = 0;
  Key high = 0;
};

// The engine removes duplicates of the whole argument list, so a value may still come twice.
struct WithDistinctValues {
  using State = std::set<std::string, std::less<>>;

  static void merge(State& state, const State& other) { state.insert(other.begin(), other.end()); }

  static void terminate_partial(udfkit::ArrayWriter<udfkit::Binary> out, const State& state) {
    for (const std::string& value : state) out.push_back(udfkit::Binary{value});
  }

  static void merge_partial(State& state, udfkit::Array<udfkit::Binary> values) {
    for (const udfkit::Binary value : values) state.emplace(value.bytes);
  }
};

template <class T>
struct DistinctSum : WithDistinctValues {
  static bool accepts(const Call& call) { return Sum<T>::takes(call.type(0)); }
  Type initialize(const Call& call) { return plain.initialize(call); }

  void iterate(State& state, T value, const Arguments& rest) const {
    if (plain.condition.holds(rest))
      state.emplace(reinterpret_cast<const char*>(&value), sizeof value);
  }

  std::optional<T> terminate(const State& state) const {
    typename Sum<T>::State total{.has_terms = !state.empty()};
    for (const std::string& bytes : state) {
      T value{};
      bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
      total.sum += value;
    }
    return plain.terminate(total);
  }

  Sum<T> plain;
};

struct Count {
  using State = std::int64_t;

  static bool accepts(const Call& call) { return !call.is_distinct(); }
  Type initialize(const Call& call) {
    condition.initialize(call, 1);
    return Type::of<std::int64_t>();
  }

  void iterate(State& count, Value value, const Arguments& rest) const {
    count += !value.is_null() && condition.holds(rest) ? 1 : 0;
  }
  static void merge(State& count, const State& other) { count += other; }
  static std::int64_t terminate(const State& count) { return count; }

  Condition condition;
};

struct DistinctCount : WithDistinctValues {
  Type initialize(const Call& call) { return plain.initialize(call); }

  void iterate(State& state, Value value, const Arguments& rest) const {
    if (value.is_null() || !plain.condition.holds(rest)) return;
    std::string packed;
    udfkit::pack(packed, value);
    state.insert(std::move(packed));
  }
  static std::int64_t terminate(const State& state) { return std::ssize(state); }

  Count plain;
};

using IfSum =
    udfkit::Overloads<SumInInterval<std::int64_t, int>, SumInInterval<std::int64_t, std::int64_t>,
                      SumInInterval<double, int>, SumInInterval<double, std::int64_t>,
                      Sum<std::int64_t>, Sum<Int128>, Sum<double>, DistinctSum<std::int64_t>,
                      DistinctSum<Int128>, DistinctSum<double>>;
using IfCount = udfkit::Overloads<Count, DistinctCount>;

struct IfPower {
  Type initialize(const Call& call) {
    condition.initialize(call, 2);
    call.convert({0, 1}, Type::of<double>());
    return Type::of<double>();
  }

  std::optional<double> evaluate(double base, double exponent, const Arguments& rest) const {
    if (!condition.holds(rest)) return std::nullopt;
    return std::pow(base, exponent);
  }

  Condition condition;
};

constexpr std::string_view help =
    "The operators are >, <, >= and <=; the ranges ><, ><=, >=< and >=<=, with the lower bound "
    "first; and =, in, != and not in, each with a list. One boolean may stand in place of column, "
    "operator and operands.";

}  // namespace

UDFKIT_FUNCTION(conditional::IfSum, .name = "ifsum",
                .summary =
                    "_FUNC_(value, column, operator, operands...) - the sum over the rows that "
                    "meet the condition",
                .help = help, .examples = {{"_FUNC_(7, 5, '>=<', 5, 10)", "7"}},
                .handles_null = true);
UDFKIT_FUNCTION(conditional::IfCount, .name = "ifcount",
                .summary =
                    "_FUNC_(value, column, operator, operands...) - counts the values in the rows "
                    "that meet the condition",
                .help = help, .examples = {{"_FUNC_(7, 'b', 'in', 'a', 'b')", "1"}},
                .handles_null = true);
UDFKIT_FUNCTION(conditional::IfPower, .name = "ifpower",
                .summary =
                    "_FUNC_(base, exponent, column, operator, operands...) - the power where the "
                    "condition holds, or else NULL",
                .help = help, .examples = {{"_FUNC_(3, 2, 6, '>', 5)", "9.0"}},
                .handles_null = true);

}  // namespace conditional
