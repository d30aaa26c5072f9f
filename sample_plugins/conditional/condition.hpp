// The last arguments of ifsum, ifcount and ifpower: `column, operator, operands...`, or one
// boolean.
#pragma once

#include <udfkit/udfkit.hpp>

namespace conditional {

using Arguments = udfkit::Variadic<udfkit::Value>;

class Condition {
 public:
  void initialize(const udfkit::Call& call, std::size_t first_argument);

  // As in a WHERE clause, a comparison with NULL does not hold.
  bool holds(Arguments arguments) const { return test_(*this, arguments); }

 private:
  enum class Shape { Bounds, In, NotIn };
  enum class Bound { None, Open, Closed };

  void read_operator(const udfkit::Call& call, std::size_t argument);
  template <auto Read>
  static bool compare(const Condition& condition, Arguments arguments);

  bool (*test_)(const Condition&, Arguments) = nullptr;
  Shape shape_ = Shape::Bounds;
  Bound lower_ = Bound::None;
  Bound upper_ = Bound::None;
};

}  // namespace conditional
