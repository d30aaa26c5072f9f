// Numbers in text, as Java and Hive read them. Text that is no number gives nothing.
#pragma once

#include <udfkit/sql_text/reading.hpp>

#include "declare.hpp"

namespace hive {

enum class Rounding { HalfUp, Down, Floor, Ceiling };

// Divides by 10^digits.
Int128 drop_digits(Int128 value, int digits, Rounding rounding);

using sql_text::parse_integer;

template <class Float>
std::optional<Float> parse_float(Text text);

// The value times 10^scale, if it has no more than `precision` digits once rounded.
std::optional<Int128> parse_decimal(Text text, int precision, int scale);

}  // namespace hive
