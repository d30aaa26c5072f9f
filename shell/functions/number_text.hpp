// Numbers in text, as Java and Hive read them. Text that is no number gives nothing.
#pragma once

#include <charconv>
#include <udfkit/sql_text/reading.hpp>

#include "digit_dropping.hpp"

namespace hive {

using sql_text::parse_integer;

// For any text, with Java's spaces, suffixes and words. False if it is no number.
template <class Float>
bool read_unusual_float(Text text, Float& value);

// It is inline because returning a std::optional of a float stalls the processor.
template <class Float>
[[gnu::always_inline]] inline std::optional<Float> parse_float(Text text) {
  Float value = 0;
  // Where the library reads a whole text that ends in a digit, Java agrees.
  if (!text.empty() && '0' <= text.back() && text.back() <= '9') {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (end == text.end() && error == std::errc()) return value;
  }
  if (!read_unusual_float(text, value)) return std::nullopt;
  return value;
}

// The value times 10^scale, if it has no more than `precision` digits once rounded.
std::optional<Int128> parse_decimal(Text text, int precision, int scale);

}  // namespace hive
