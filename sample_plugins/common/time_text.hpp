// Dates and times in text, as Hive reads them. A day that the calendar lacks is no date.
#pragma once

#include <optional>
#include <string_view>
#include <udfkit/udfkit.hpp>

namespace common {

inline constexpr std::int64_t microseconds_per_second = 1'000'000;
inline constexpr std::int64_t microseconds_per_day = 86'400 * microseconds_per_second;

constexpr std::int64_t floor_divide(std::int64_t value, std::int64_t divisor) {
  return value / divisor - (value % divisor != 0 && (value < 0) != (divisor < 0) ? 1 : 0);
}

// Each takes its part off the start of the text: y-M-d, and H:m:s as seconds.
std::optional<udfkit::Date> take_date(std::string_view& text);
std::optional<int> take_time_of_day(std::string_view& text);

// The whole text is yyyy-M-d, or that and H:m:s with any fraction.
std::optional<udfkit::Timestamp> parse_timestamp(std::string_view text);

// Without spaces and control characters at its ends.
std::string_view trimmed(std::string_view text);

}  // namespace common
