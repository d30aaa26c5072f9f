#pragma once

#include <cmath>
#include <limits>

namespace hive {

// Java's cast to an integer.
template <class Integer>
Integer saturated(double value) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(value)) return 0;
  if (value >= static_cast<double>(Limits::max())) return Limits::max();
  return value <= static_cast<double>(Limits::min()) ? Limits::min() : static_cast<Integer>(value);
}

// The C library's own for doubles misses even the cube root of 27.
inline double cube_root(double x) {
  return static_cast<double>(std::cbrt(static_cast<long double>(x)));
}

template <double (*Compute)(double)>
struct OfDouble {
  static double evaluate(double x) { return Compute(x); }
};

}  // namespace hive
