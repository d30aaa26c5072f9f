// round and trunc for each kind of number: f(x[, digits]), where the result keeps the kind of x.
#pragma once

#include <charconv>
#include <cmath>

#include "number_text.hpp"

namespace hive {

// They must be constant, since a decimal's type depends on them.
inline int digits_argument(const Call& call) {
  call.require_count(1, 2);
  if (call.size() == 1) return 0;
  call.convert<int>(1);
  return std::clamp(call.constant<int>(1), -400, 400);
}

template <Rounding How>
class ExactRounder {
 public:
  ExactRounder() = default;
  ExactRounder(int scale, int digits)
      : drop_(std::max(scale - digits, 0)), zeros_(power_of_ten(-digits)) {}

  [[gnu::always_inline]] Int128 operator()(Int128 value) const {
    return zeros_ == 1 ? drop_(value) : drop_(value) * zeros_;
  }

 private:
  DigitDropper<How> drop_;
  Int128 zeros_ = 1;
};

template <Rounding How>
struct RoundWhole {
  static bool accepts(const Call& call) { return call.type(0).is_integer(); }

  Type initialize(const Call& call) {
    round = {0, digits_argument(call)};
    return call.type(0);
  }

  template <std::signed_integral T>
  T evaluate(T value, Variadic<int>) const {
    const Int128 rounded = round(value);
    if (static_cast<T>(rounded) != rounded) throw Error("the result overflows");
    return static_cast<T>(rounded);
  }

  ExactRounder<How> round;
};

template <Rounding How>
struct RoundDecimal {
  static bool accepts(const Call& call) { return call.type(0).is<Int128>(); }

  Type initialize(const Call& call) {
    const int digits = digits_argument(call);
    const int scale = call.type(0).scale();
    round = {scale, digits};
    const int kept = std::clamp(digits, 0, scale);
    return Type::decimal(std::min(call.type(0).precision() - scale + kept + 1, 38), kept);
  }

  Int128 evaluate(Int128 value, Variadic<int>) const { return round(value); }

  ExactRounder<How> round;
};

template <class Float, Rounding How>
struct RoundFloat {
  static bool accepts(const Call& call) { return call.type(0).is<Float>(); }

  Type initialize(const Call& call) {
    call.convert<Float>(0);
    digits = digits_argument(call);
    unit = std::pow(10.0, std::abs(digits));
    return Type::of<Float>();
  }

  Float evaluate(Float value, Variadic<int>) const {
    if (!std::isfinite(value)) return value;
    return static_cast<Float>(How == Rounding::Down ? cut(value) : round(value)) + 0;
  }

  // Hive cuts the exact binary value, so 0.29 has 0.28 as its first two digits.
  double cut(double value) const {
    if (digits < 0) return std::abs(value) < unit ? 0 : std::trunc(value / unit) * unit;
    const double size = std::abs(value);
    const double scaled = size * unit;
    if (!(scaled < 0x1p53)) return value;
    const auto whole = static_cast<double>(static_cast<std::int64_t>(scaled));
    if (digits == 0) return std::copysign(whole, value);
    const bool was_rounded_up = whole == scaled && std::fma(size, unit, -whole) < 0;
    return std::copysign((was_rounded_up ? whole - 1 : whole) / unit, value);
  }

  // But it rounds the printed digits, so 1.005 goes up.
  double round(double value) const {
    const double scaled = std::abs(value) * unit;
    if (0 <= digits && digits <= 22 && scaled < 1e9) {
      // NOLINTNEXTLINE(bugprone-incorrect-roundings): what is near a half goes the slow way.
      const auto nearest = static_cast<double>(static_cast<int>(scaled + 0.5));
      if (std::abs(scaled - nearest) < 0.5 - 1e-5) return std::copysign(nearest, value) / unit;
    }
    return round_printed(value);
  }

  [[gnu::noinline]] double round_printed(double value) const {
    char buffer[32];
    const Text printed(buffer, std::to_chars(buffer, std::end(buffer), value).ptr);
    // A double has at most 17 digits, so with 20 more none is lost unless the result is 0.
    constexpr int more = 20;
    const std::optional<Int128> exact = parse_decimal(printed, 38, digits + more);
    if (!exact) return value;
    const auto kept = static_cast<std::int64_t>(drop_digits(*exact, more, How));
    return parse_float<double>(std::to_string(kept) + "e" + std::to_string(-digits)).value();
  }

  int digits = 0;
  double unit = 1;
};

}  // namespace hive
