// Dates and times in text, as Hive reads them. A day that the calendar lacks is no date.
#pragma once

#include <optional>
#include <string_view>
#include <udfkit/sql_text/reading.hpp>
#include <udfkit/udfkit.hpp>

namespace udfkit::extras {

using sql_text::microseconds_per_day;
using sql_text::microseconds_per_second;
using sql_text::take_time_of_day;
using sql_text::trimmed;

constexpr std::int64_t floor_divide(std::int64_t value, std::int64_t divisor) {
  return value / divisor - (value % divisor != 0 && (value < 0) != (divisor < 0) ? 1 : 0);
}

// Takes y-M-d off the start of the text.
inline std::optional<Date> take_date(std::string_view& text) {
  const auto days = sql_text::take_date(text);
  return days ? std::optional(Date{*days}) : std::nullopt;
}

// The whole text is yyyy-M-d, or that and H:m:s with any fraction.
inline std::optional<Timestamp> parse_timestamp(std::string_view text) {
  const auto microseconds = sql_text::parse_timestamp(text);
  return microseconds ? std::optional(Timestamp{*microseconds}) : std::nullopt;
}

}  // namespace udfkit::extras
