#pragma once

#include <optional>

#include "udfkit/loader/column.hpp"

namespace udfkit::loader {

// For exponents up to 38.
constexpr Int128 power_of_ten(int exponent) {
  Int128 power = 1;
  while (exponent-- > 0) power *= 10;
  return power;
}

// Brings an unscaled decimal to the scale of a type, if it fits that.
// Rounds half away from zero, as Hive does.
class Rescaler {
 public:
  Rescaler(int from_scale, const Type& target)
      : multiplier_(power_of_ten(target.scale() - from_scale)),
        divisor_(power_of_ten(from_scale - target.scale())),
        limit_(power_of_ten(target.precision())) {}

  std::optional<Int128> operator()(Int128 value) const {
    if (divisor_ > 1) {
      const Int128 rest = value % divisor_;
      value = value / divisor_ + (rest >= divisor_ / 2 ? 1 : 0) - (-rest >= divisor_ / 2 ? 1 : 0);
    }
    const Int128 limit = limit_ / multiplier_;
    if (value <= -limit || limit <= value) return std::nullopt;
    return value * multiplier_;
  }

 private:
  Int128 multiplier_;
  Int128 divisor_;
  Int128 limit_;
};

}  // namespace udfkit::loader
