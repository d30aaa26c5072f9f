// The last arguments of ifsum, ifcount and ifpower: `column, operator, operands...`.
#pragma once

#include <udfkit/udfkit.hpp>

namespace conditional {

template <class T, class... Choices>
concept OneOf = (std::same_as<T, Choices> || ...);

// The types that get a loop of their own. Any other comes as a PresentValue.
template <class T>
concept KeyType = OneOf<T, int, std::int64_t, udfkit::Ordered<double>, std::string_view,
                        udfkit::AnyDecimal, udfkit::PresentValue>;

template <class Key>
using Operands = udfkit::Variadic<std::optional<Key>>;
using OperatorName = udfkit::Constant<std::string_view>;

// Converts the column and the operands to the type in which they are compared.
void convert_compared(const udfkit::Call& call, std::size_t column);

struct Operator {
  enum class Shape { Bounds, In, NotIn };

  // Refuses the call unless the argument names an operator, and as many operands follow as it
  // takes.
  static Operator read(const udfkit::Call& call, std::size_t argument);

  Shape shape = Shape::Bounds;
  // The signs that comparing the column with its lower and its upper bound may give.
  int least_sign = -1;
  int most_sign = 1;
};

// As in a WHERE clause, a comparison with NULL does not hold.
template <class Key>
class Condition {
 public:
  void initialize(const udfkit::Call& call, std::size_t column) {
    operator_ = Operator::read(call, column + 1);
    for (std::size_t argument = column + 2; argument < call.size(); ++argument) {
      if (!call.is_constant(argument) || call.constant(argument).is_null()) return;
      high_ = call.constant<Key>(argument);
      if (argument == column + 2) low_ = high_;
      listed_.insert(high_);
    }
    has_constants_ = true;
  }

  // Rows meet a condition at random, so this avoids branches that depend on them.
  [[gnu::always_inline]] bool holds(Key key, Operands<Key> operands) const {
    if (!has_constants_) return holds_for_columns(key, operands);
    if (operator_.shape == Shape::Bounds) return is_between(low_, key, high_);
    return listed_.contains(key) == (operator_.shape == Shape::In);
  }

 private:
  using Shape = Operator::Shape;

  static int sign_of(Key left, Key right) {
    if constexpr (std::integral<Key>) return int{left > right} - int{left < right};
    const auto order = left <=> right;
    return int{std::is_gt(order)} - int{std::is_lt(order)};
  }

  bool is_between(Key low, Key key, Key high) const {
    const bool is_above = sign_of(key, low) >= operator_.least_sign;
    const bool is_below = sign_of(key, high) <= operator_.most_sign;
    return is_above & is_below;
  }

  [[gnu::noinline]] bool holds_for_columns(Key key, Operands<Key> operands) const {
    if (operator_.shape == Shape::Bounds) {
      const std::optional<Key> low = operands[0];
      const std::optional<Key> high = operands[operands.size() - 1];
      return low && high && is_between(*low, key, *high);
    }
    const bool is_negated = operator_.shape == Shape::NotIn;
    for (const std::optional<Key> operand : operands) {
      if (operand ? *operand == key : is_negated) return !is_negated;
    }
    return is_negated;
  }

  Operator operator_;
  bool has_constants_ = false;  // All operands are constants, and none is NULL.
  Key low_{};
  Key high_{};
  udfkit::HashSet<Key> listed_;
};

}  // namespace conditional
