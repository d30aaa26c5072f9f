// Numbers in text, as Java and Hive read them. Text that is no number gives nothing.
#pragma once

#include <udfkit/sql_text/reading.hpp>

#include "digit_dropping.hpp"

namespace hive {

using sql_text::parse_integer;

template <class Float>
std::optional<Float> parse_float(Text text);

// The value times 10^scale, if it has no more than `precision` digits once rounded.
std::optional<Int128> parse_decimal(Text text, int precision, int scale);

}  // namespace hive
