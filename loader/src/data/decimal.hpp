#pragma once

#include "udfkit/loader/column.hpp"

namespace udfkit::loader {

// For exponents up to 38.
constexpr Int128 power_of_ten(int exponent) {
  Int128 power = 1;
  while (exponent-- > 0) power *= 10;
  return power;
}

}  // namespace udfkit::loader
