#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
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

// The C library's own for doubles misses even the cube root of 27, and that for long doubles is
// slow.
inline double cube_root(double x) {
  const double size = std::abs(x);
  if (!(1e-200 < size && size < 1e200))
    return static_cast<double>(std::cbrt(static_cast<long double>(x)));
  // A third of the exponent is right to 6%, and a step of Halley's method then to 13 bits.
  constexpr auto one = std::bit_cast<std::uint64_t>(1.0);
  double root = std::bit_cast<double>(std::bit_cast<std::uint64_t>(size) / 3 + one / 3 * 2);
  const double first_cube = root * root * root;
  root *= (first_cube + 2 * size) / (2 * first_cube + size);
  // With only 17 bits the root has an exact cube. The series of (1 + e)^(1/3) gives the rest.
  root = std::bit_cast<double>(std::bit_cast<std::uint64_t>(root) >> 36 << 36);
  const double cube = root * root * root;
  const double e = (size - cube) / cube;
  const double series =
      1.0 / 3 - e * (1.0 / 9 - e * (5.0 / 81 - e * (10.0 / 243 - e * (22.0 / 729))));
  return std::copysign(root + root * e * series, x);
}

template <double (*Compute)(double)>
struct OfDouble {
  static double evaluate(double x) { return Compute(x); }
};

}  // namespace hive
