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

inline Int128 round_to_tens(Int128 value, int scale, int digits, Rounding rounding) {
  const Int128 kept = drop_digits(value, std::max(scale - digits, 0), rounding);
  return kept == 0 ? 0 : kept * power_of_ten(-digits);
}

template <Rounding How>
struct RoundWhole {
  static bool accepts(const Call& call) { return call.type(0).is_integer(); }

  Type initialize(const Call& call) {
    digits = digits_argument(call);
    return call.type(0);
  }

  void evaluate(Writer out, Value value, Variadic<int>) const {
    visit_type(value.type(), [&]<class T>(std::type_identity<T>) {
      if constexpr (std::is_integral_v<T>) {
        const Int128 rounded = round_to_tens(value.as<T>(), 0, digits, How);
        if (static_cast<T>(rounded) != rounded) throw Error("the result overflows");
        out.set(static_cast<T>(rounded));
      }
    });
  }

  int digits = 0;
};

template <Rounding How>
struct RoundDecimal {
  static bool accepts(const Call& call) { return call.type(0).is<Int128>(); }

  Type initialize(const Call& call) {
    digits = digits_argument(call);
    scale = call.type(0).scale();
    const int kept = std::clamp(digits, 0, scale);
    return Type::decimal(std::min(call.type(0).precision() - scale + kept + 1, 38), kept);
  }

  Int128 evaluate(Int128 value, Variadic<int>) const {
    return round_to_tens(value, scale, digits, How);
  }

  int digits = 0;
  int scale = 0;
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
    const double whole = std::trunc(size * unit);
    if (!(whole < 0x1p53)) return value;
    return std::copysign((std::fma(size, unit, -whole) < 0 ? whole - 1 : whole) / unit, value);
  }

  // But it rounds the printed digits, so 1.005 goes up.
  double round(double value) const {
    const double scaled = std::abs(value) * unit;
    if (0 <= digits && digits <= 22 && scaled < 1e9 &&
        std::abs(scaled - std::floor(scaled) - 0.5) > 1e-5)
      return std::round(value * unit) / unit;
    char buffer[32];
    const Text printed(buffer, std::to_chars(buffer, std::end(buffer), value).ptr);
    const std::optional<Int128> kept = parse_decimal(printed, 18, digits);
    if (!kept) return value;
    return parse_float<double>(std::to_string(static_cast<std::int64_t>(*kept)) + "e" +
                               std::to_string(-digits))
        .value();
  }

  int digits = 0;
  double unit = 1;
};

}  // namespace hive
