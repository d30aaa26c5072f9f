// The C++ types of the SQL types that the language has none for.
#pragma once

#include <compare>
#include <cstdint>
#include <string_view>

namespace udfkit {

__extension__ using Int128 = __int128;

// For exponents up to 38.
constexpr Int128 power_of_ten(int exponent) {
  Int128 power = 1;
  while (exponent-- > 0) power *= 10;
  return power;
}

struct Date {
  std::int32_t days;  // Since 1970-01-01.
  auto operator<=>(const Date&) const = default;
};

struct Timestamp {
  std::int64_t microseconds;  // Since 1970-01-01 00:00, in no zone.
  auto operator<=>(const Timestamp&) const = default;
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
