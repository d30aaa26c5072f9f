#include "number_text.hpp"

#include <charconv>
#include <cmath>

#include <udfkit/extras/time_text.hpp>
#include "characters.hpp"

namespace hive {
namespace {

using sql_text::are_digits;
using sql_text::take_sign;

struct Notation {
  bool is_negative;
  Text whole;
  Text fraction;
  int exponent;
};

std::optional<Notation> parse_notation(Text text) {
  const bool is_negative = take_sign(text);
  Text fraction = text.substr(0, text.find_first_of("eE"));
  int exponent = 0;
  if (fraction.size() < text.size()) {
    Text digits = text.substr(fraction.size() + 1);
    const bool is_tiny = take_sign(digits);
    if (digits.empty() || !are_digits(digits)) return std::nullopt;
    exponent = 1'000'000;
    std::from_chars(digits.begin(), digits.end(), exponent);
    exponent = std::min(exponent, 1'000'000) * (is_tiny ? -1 : 1);
  }
  const Text whole = take_until(fraction, '.');
  if (!are_digits(whole) || !are_digits(fraction) || whole.size() + fraction.size() == 0)
    return std::nullopt;
  return Notation{is_negative, whole, fraction, exponent};
}

// About the power of ten of its first digit that is no zero.
std::ptrdiff_t magnitude_of(const Notation& number) {
  const std::size_t first = number.whole.find_first_not_of('0');
  if (first != Text::npos) return number.exponent + std::ssize(number.whole.substr(first));
  return number.exponent - static_cast<std::ptrdiff_t>(number.fraction.find_first_not_of('0'));
}

}  // namespace

template <class Float>
bool read_unusual_float(Text text, Float& value) {
  text = extras::trimmed(text);
  Text size = text;
  const Float sign = take_sign(size) ? -1 : 1;
  if (size == "NaN" || size == "Infinity") {
    value = size == "NaN" ? NAN : sign * INFINITY;
    return true;
  }
  if (!text.empty() && Text("dDfF").find(text.back()) != Text::npos) text.remove_suffix(1);
  const auto notation = parse_notation(text);
  if (!notation) return false;
  if (std::from_chars(size.begin(), text.end(), value).ec != std::errc())
    value = magnitude_of(*notation) > 0 ? INFINITY : 0;
  value *= sign;
  return true;
}

template bool read_unusual_float(Text, float&);
template bool read_unusual_float(Text, double&);

std::optional<Int128> parse_decimal(Text text, int precision, int scale) {
  const auto notation = parse_notation(extras::trimmed(text));
  if (!notation) return std::nullopt;
  const auto digit_at = [&](std::int64_t place) {
    const auto index = static_cast<std::size_t>(place);
    const std::size_t past_point = index - notation->whole.size();
    if (index < notation->whole.size()) return notation->whole[index] - '0';
    return past_point < notation->fraction.size() ? notation->fraction[past_point] - '0' : 0;
  };
  const Int128 limit = power_of_ten(precision);
  const std::int64_t kept = std::ssize(notation->whole) + notation->exponent + scale;
  Int128 value = 0;
  for (std::int64_t place = 0; place < kept; ++place) {
    if (value >= limit / 10) return std::nullopt;
    value = value * 10 + digit_at(place);
  }
  if (digit_at(kept) >= 5 && ++value == limit) return std::nullopt;
  return notation->is_negative ? -value : value;
}

}  // namespace hive
