// The last arguments of ifsum, ifcount and ifpower: `column, operator, operands...`, or one
// boolean.
#pragma once

#include <functional>
#include <limits>
#include <udfkit/udfkit.hpp>

namespace conditional {

using Arguments = udfkit::Variadic<udfkit::Value>;

class Condition {
 public:
  void initialize(const udfkit::Call& call, std::size_t first_argument);

  // As in a WHERE clause, a comparison with NULL does not hold.
  bool holds(const Arguments& arguments) const { return test_(*this, arguments); }

  // Whether a call compares a number of type Key with bounds that are constants, and not NULL.
  template <class Key>
  static bool is_interval(const udfkit::Call& call, std::size_t first_argument) {
    const std::size_t name = first_argument + 1;
    if (call.size() < name + 2 || !call.type(name).is<std::string_view>() ||
        !call.type(first_argument).is<Key>())
      return false;
    for (const std::size_t argument : call.arguments_from(name)) {
      if (!call.is_constant(argument) || call.constant(argument).is_null()) return false;
      if (argument > name && !call.type(argument).is<Key>()) return false;
    }
    return call.constant<std::string_view>(name).find_first_of("<>") != std::string_view::npos;
  }

  // For such a call, after initialize: the lowest and the highest key for which it holds.
  template <class Key>
  std::pair<Key, Key> interval(const udfkit::Call& call, std::size_t first_argument) const {
    using Limits = std::numeric_limits<Key>;
    const Key low = lower_ == Bound::None ? Limits::min() : call.constant<Key>(first_argument + 2);
    const Key high = upper_ == Bound::None ? Limits::max() : call.constant<Key>(call.size() - 1);
    const bool is_low_open = lower_ == Bound::Open;
    const bool is_high_open = upper_ == Bound::Open;
    if ((is_low_open && low == Limits::max()) || (is_high_open && high == Limits::min()))
      return {1, 0};
    return {low + is_low_open, high - is_high_open};
  }

 private:
  enum class Shape { Bounds, In, NotIn };
  enum class Bound { None, Open, Closed };

  void read_operator(const udfkit::Call& call, std::size_t argument);
  template <auto Read>
  void choose_test(const udfkit::Call& call, std::size_t first_argument);
  bool compare(const auto& value, std::size_t operand_count, auto operand_at) const;

  std::function<bool(const Condition&, const Arguments&)> test_;
  Shape shape_ = Shape::Bounds;
  Bound lower_ = Bound::None;
  Bound upper_ = Bound::None;
};

}  // namespace conditional
