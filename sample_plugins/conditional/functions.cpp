// Each function joins a total, which under DISTINCT is a set, with one of two kinds of condition.
#include <cmath>

#include <udfkit/extras/numbers.hpp>
#include "condition.hpp"

namespace conditional {
namespace {

using udfkit::Call;
using udfkit::Int128;
using udfkit::PresentValue;
using udfkit::Type;

template <class T>
concept TermType = OneOf<T, int, std::int64_t, double, udfkit::AnyDecimal>;

template <class T>
struct Sum {
  using Term = T;
  using Result = std::conditional_t<std::integral<T>, std::int64_t,
                                    std::conditional_t<std::floating_point<T>, double, Int128>>;
  struct State {
    std::conditional_t<std::floating_point<T>, double, udfkit::extras::WideSum> sum{};
    bool has_terms = false;
  };

  static bool accepts(const Call& call) { return !call.is_distinct(); }

  static void convert_term(const Call& call) {
    const udfkit::TypeView type = call.type(0);
    if (type.is<Int128>() || type.is<std::int64_t>()) return;
    if (type.is_integer()) return call.convert<int>(0);
    call.convert<double>(0);
  }

  Type choose_type(const Call& call) {
    if constexpr (!std::same_as<Result, Int128>) return Type::of<Result>();
    const int precision = std::min(call.type(0).precision() + 10, 38);
    limit = udfkit::power_of_ten(precision);
    return Type::decimal(precision, call.type(0).scale());
  }

  static void add(State& state, T term, bool holds) {
    if constexpr (std::integral<T>) {
      state.sum.value += term & -T{holds};  // No count of rows can overflow this.
    } else if constexpr (std::floating_point<T>) {
      state.sum += holds ? term : 0;
    } else if (holds) {
      state.sum += term.unscaled;
    }
    state.has_terms |= holds;
  }

  static void merge(State& state, const State& other) {
    state.sum += other.sum;
    state.has_terms |= other.has_terms;
  }

  std::optional<Result> terminate(const State& state) const {
    if (!state.has_terms) return std::nullopt;
    const auto sum = static_cast<Result>(state.sum);
    if constexpr (!std::floating_point<T>) {
      if (sum != Int128{state.sum} || sum <= -limit || limit <= sum)
        throw udfkit::Error("the sum overflows");
    }
    return sum;
  }

  Int128 limit = udfkit::power_of_ten(38);
};

struct Count {
  using Term = PresentValue;
  using State = std::int64_t;

  static bool accepts(const Call& call) { return !call.is_distinct(); }
  static void convert_term(const Call&) {}
  static void choose_type(const Call&) {}
  static void add(State& count, const Term&, bool holds) { count += holds ? 1 : 0; }
  static void merge(State& count, const State& other) { count += other; }
  static std::int64_t terminate(const State& count) { return count; }
};

// The engine removes duplicates of the whole argument list, so a value may still come twice.
template <class T>
struct DistinctCount {
  using Term = T;
  using Element = std::conditional_t<std::floating_point<T>, udfkit::Ordered<double>, T>;
  using State = udfkit::HashSet<udfkit::Owned<Element>>;

  static void convert_term(const Call&) {}
  static void choose_type(const Call&) {}
  static void add(State& terms, const Element& term, bool holds) {
    if (holds) terms.insert(term);
  }
  static void merge(State& terms, const State& other) {
    for (const auto& term : other) terms.insert(term);
  }
  static std::int64_t terminate(const State& terms) { return std::ssize(terms); }
};

template <class T>
struct DistinctSum : DistinctCount<T> {
  static void convert_term(const Call& call) { Sum<T>::convert_term(call); }
  Type choose_type(const Call& call) { return sum.choose_type(call); }

  auto terminate(const typename DistinctCount<T>::State& terms) const {
    typename Sum<T>::State total;
    for (const T term : terms) sum.add(total, term, true);
    return sum.terminate(total);
  }

  Sum<T> sum;
};

template <class Total, class Key>
struct IfCompared : Total {
  static void convert(const Call& call) {
    convert_compared(call, 1);
    Total::convert_term(call);
  }

  auto initialize(const Call& call) {
    condition.initialize(call, 1);
    return this->choose_type(call);
  }

  [[gnu::always_inline]] void iterate(typename Total::State& state, typename Total::Term term,
                                      Key key, OperatorName, Operands<Key> operands) const {
    Total::add(state, term, condition.holds(key, operands));
  }

  Condition<Key> condition;
};

template <class Total>
struct IfTrue : Total {
  static void convert(const Call& call) { Total::convert_term(call); }
  auto initialize(const Call& call) { return this->choose_type(call); }
  static void iterate(typename Total::State& state, typename Total::Term term, bool holds) {
    Total::add(state, term, holds);
  }
};

template <TermType T, KeyType Key>
struct SumIfCompared : IfCompared<Sum<T>, Key> {};
template <TermType T>
struct SumIfTrue : IfTrue<Sum<T>> {};
template <KeyType Key>
struct CountIfCompared : IfCompared<Count, Key> {};

// A set takes far longer than a comparison, so these have one loop for all types of column.
template <TermType T>
struct DistinctSumIfCompared : IfCompared<DistinctSum<T>, PresentValue> {};
template <TermType T>
struct DistinctSumIfTrue : IfTrue<DistinctSum<T>> {};
template <KeyType T>
struct DistinctCountIfCompared : IfCompared<DistinctCount<T>, PresentValue> {};
template <KeyType T>
struct DistinctCountIfTrue : IfTrue<DistinctCount<T>> {};

template <KeyType Key>
struct PowerIfCompared {
  static void convert(const Call& call) { convert_compared(call, 2); }
  void initialize(const Call& call) { condition.initialize(call, 2); }

  std::optional<double> evaluate(double base, double exponent, Key key, OperatorName,
                                 Operands<Key> operands) const {
    return condition.holds(key, operands) ? std::optional(std::pow(base, exponent)) : std::nullopt;
  }

  Condition<Key> condition;
};

struct PowerIfTrue {
  static std::optional<double> evaluate(double base, double exponent, bool holds) {
    return holds ? std::optional(std::pow(base, exponent)) : std::nullopt;
  }
};

using udfkit::Template;
using IfSum = udfkit::Overloads<Template<SumIfTrue>, Template<SumIfCompared>,
                                Template<DistinctSumIfTrue>, Template<DistinctSumIfCompared>>;
using IfCount = udfkit::Overloads<IfTrue<Count>, Template<CountIfCompared>,
                                  Template<DistinctCountIfTrue>, Template<DistinctCountIfCompared>>;
using IfPower = udfkit::Overloads<PowerIfTrue, Template<PowerIfCompared>>;

constexpr std::string_view help =
    "The operators are >, <, >= and <=; the ranges ><, ><=, >=< and >=<=, with the lower bound "
    "first; and =, in, != and not in, each with a list. One boolean may stand in place of column, "
    "operator and operands.";

}  // namespace

UDFKIT_FUNCTION(conditional::IfSum, .name = "ifsum",
                .summary =
                    "_FUNC_(value, column, operator, operands...) - the sum over the rows that "
                    "meet the condition",
                .help = help, .examples = {{"_FUNC_(7, 5, '>=<', 5, 10)", "7"}});
UDFKIT_FUNCTION(conditional::IfCount, .name = "ifcount",
                .summary =
                    "_FUNC_(value, column, operator, operands...) - counts the values in the rows "
                    "that meet the condition",
                .help = help, .examples = {{"_FUNC_(7, 'b', 'in', 'a', 'b')", "1"}});
UDFKIT_FUNCTION(conditional::IfPower, .name = "ifpower",
                .summary =
                    "_FUNC_(base, exponent, column, operator, operands...) - the power where the "
                    "condition holds, or else NULL",
                .help = help, .examples = {{"_FUNC_(3, 2, 6, '>', 5)", "9.0"}});

}  // namespace conditional
