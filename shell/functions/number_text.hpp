// Numbers in text, as Java and Hive read and write them. Text that is no number gives nothing.
#pragma once

#include "declare.hpp"

namespace hive {

enum class Rounding { HalfUp, Down, Floor, Ceiling };

// Divides by 10^digits.
Int128 drop_digits(Int128 value, int digits, Rounding rounding);

// A fraction is dropped, but spaces and an exponent are not allowed.
std::optional<std::int64_t> parse_integer(Text text);

template <class Float>
std::optional<Float> parse_float(Text text);

// The value times 10^scale, if it has no more than `precision` digits once rounded.
std::optional<Int128> parse_decimal(Text text, int precision, int scale);

std::string text_of_double(double value);

}  // namespace hive
