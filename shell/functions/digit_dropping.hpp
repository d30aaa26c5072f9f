// Dividing a whole number by a power of ten, with rounding.
#pragma once

#include <bit>

#include "declare.hpp"

namespace hive {

enum class Rounding { HalfUp, HalfEven, Down, Floor, Ceiling };

// Whether a number whose size leaves this quotient and rest goes away from zero.
template <class Whole>
[[gnu::always_inline]] inline bool goes_away(Whole quotient, Whole rest, Whole unit,
                                             bool is_negative, Rounding rounding) {
  switch (rounding) {
    case Rounding::HalfUp: return rest >= unit - rest;
    case Rounding::HalfEven: return rest + (quotient & 1) > unit - rest;
    case Rounding::Floor: return is_negative & (rest != 0);
    case Rounding::Ceiling: return !is_negative & (rest != 0);
    default: return false;
  }
}

// Divides by 10^digits.
inline Int128 drop_digits(Int128 value, int digits, Rounding rounding) {
  if (digits > 38) return 0;
  const Int128 unit = power_of_ten(digits);
  const Int128 size = value < 0 ? -value : value;
  const Int128 kept = size / unit + goes_away(size / unit, size % unit, unit, value < 0, rounding);
  return value < 0 ? -kept : kept;
}

// The same for many numbers. Those of 63 bits are multiplied by the unit's reciprocal, which is
// exact for them and many times as fast.
template <Rounding How>
class DigitDropper {
 public:
  DigitDropper() : DigitDropper(0) {}
  explicit DigitDropper(int digits) : digits_(digits) {
    if (digits > 18) return;
    unit_ = static_cast<std::uint64_t>(power_of_ten(digits));
    shift_ = static_cast<int>(std::bit_width(unit_ - 1));
    reciprocal_ = static_cast<std::uint64_t>((Int128{1} << (63 + shift_)) / unit_ + 1);
  }

  [[gnu::always_inline]] Int128 operator()(Int128 value) const {
    const auto narrow = static_cast<std::int64_t>(value);
    if (narrow != value || narrow == INT64_MIN || unit_ == 0) [[unlikely]]
      return drop_digits(value, digits_, How);
    const auto size = static_cast<std::uint64_t>(narrow < 0 ? -narrow : narrow);
    __extension__ using Product = unsigned __int128;
    const std::uint64_t doubled = 2 * size;
    const auto quotient =
        static_cast<std::uint64_t>(Product{doubled} * reciprocal_ >> 64) >> shift_;
    const auto kept = static_cast<std::int64_t>(
        quotient + goes_away(quotient, size - quotient * unit_, unit_, narrow < 0, How));
    return narrow < 0 ? -kept : kept;
  }

 private:
  int digits_;
  int shift_ = 0;
  std::uint64_t unit_ = 0;
  std::uint64_t reciprocal_ = 0;
};

}  // namespace hive
