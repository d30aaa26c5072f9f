// The C++ types of the SQL types that the language has none for.
#pragma once

#include <compare>
#include <concepts>
#include <cstdint>
#include <string_view>

namespace udfkit {

__extension__ using Int128 = __int128;

namespace detail {

struct PowersOfTen {
  constexpr PowersOfTen() {
    for (int exponent = 1; exponent <= 38; ++exponent) powers[exponent] = powers[exponent - 1] * 10;
  }
  Int128 powers[39] = {1};
};

// Hidden, since a table that is exported would be shared with other plugins.
[[gnu::visibility("hidden")]] inline constexpr PowersOfTen powers_of_ten;

}  // namespace detail

// For exponents up to 38. A negative one gives 1.
constexpr Int128 power_of_ten(int exponent) {
  return detail::powers_of_ten.powers[exponent < 0 ? 0 : exponent < 38 ? exponent : 38];
}

struct Date {
  std::int32_t days;  // Since 1970-01-01.
  auto operator<=>(const Date&) const = default;
};

struct Timestamp {
  std::int64_t microseconds;  // Since 1970-01-01 00:00, in no zone.
  auto operator<=>(const Timestamp&) const = default;
};

// A true moment: SQL's timestamp with local time zone.
struct Instant {
  std::int64_t microseconds;  // Since 1970-01-01 00:00 UTC.
  auto operator<=>(const Instant&) const = default;
};

// A float or a double in SQL's order, where NaN equals itself and is above all other numbers. So it
// can be sorted, and be a key.
template <std::floating_point Float>
struct Ordered {
  Ordered() = default;
  constexpr Ordered(Float number) : value(number) {}
  constexpr operator Float() const { return value; }

  // Templates, so that a comparison with a plain number is not ambiguous.
  template <std::same_as<Ordered> Other>
  constexpr bool operator==(Other other) const {
    return value == other.value || (__builtin_isnan(value) && __builtin_isnan(other.value));
  }
  template <std::same_as<Ordered> Other>
  constexpr std::weak_ordering operator<=>(Other other) const {
    if (value < other.value) return std::weak_ordering::less;
    if (value > other.value) return std::weak_ordering::greater;
    return __builtin_isnan(value) <=> __builtin_isnan(other.value);
  }

  Float value;
};

template <int Precision, int Scale>
struct Decimal {
  static_assert(1 <= Precision && Precision <= 38 && 0 <= Scale && Scale <= Precision,
                "udfkit: a decimal has a precision from 1 to 38, and a scale from 0 to that");
  Int128 unscaled;  // The value times 10^Scale.
  auto operator<=>(const Decimal&) const = default;
};

// Borrows its bytes, as a std::string_view does.
struct Binary {
  std::string_view bytes;
  bool operator==(const Binary&) const = default;
  // libc++ 14 has no <=> for std::string_view.
  std::strong_ordering operator<=>(const Binary& other) const {
    return bytes.compare(other.bytes) <=> 0;
  }
};

}  // namespace udfkit
