// Chooses a CSV column's type from all of its cells, so that no value changes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace udfkit::duck {

// The shape of a column is the bitwise or of its cells'.
using Shape = std::uint64_t;

namespace shape {
inline constexpr Shape empty = 1;
inline constexpr Shape quoted = 2;  // Text that starts and ends with a quote.
}  // namespace shape

Shape shape_of(std::string_view cell);

// Whether it is numbers, some of which have a comma where a point could be.
bool may_have_decimal_comma(Shape column);

// Whether it is numbers like 1.200, all of which could be whole.
bool may_have_thousands_points(Shape column);

// As DuckDB spells it.
std::string type_for(Shape column, bool has_decimal_comma);

}  // namespace udfkit::duck
