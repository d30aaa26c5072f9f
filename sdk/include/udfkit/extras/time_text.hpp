// Dates and times in text, as Hive reads them. A day that the calendar lacks is no date.
#pragma once

#include <array>
#include <charconv>
#include <chrono>
#include <optional>
#include <string_view>
#include <udfkit/udfkit.hpp>

namespace udfkit::extras {

inline constexpr std::int64_t microseconds_per_second = 1'000'000;
inline constexpr std::int64_t microseconds_per_day = 86'400 * microseconds_per_second;

constexpr std::int64_t floor_divide(std::int64_t value, std::int64_t divisor) {
  return value / divisor - (value % divisor != 0 && (value < 0) != (divisor < 0) ? 1 : 0);
}

// Each takes its part off the start of the text: y-M-d, and H:m:s as seconds.
inline std::optional<Date> take_date(std::string_view& text);
inline std::optional<int> take_time_of_day(std::string_view& text);

// The whole text is yyyy-M-d, or that and H:m:s with any fraction.
inline std::optional<Timestamp> parse_timestamp(std::string_view text);

// Without spaces and control characters at its ends.
inline std::string_view trimmed(std::string_view text);

namespace detail {

inline std::optional<std::array<unsigned, 3>> take_three_numbers(std::string_view& text,
                                                                 char separator) {
  std::array<unsigned, 3> numbers{};
  for (unsigned& number : numbers) {
    if (&number != numbers.data()) {
      if (!text.starts_with(separator)) return std::nullopt;
      text.remove_prefix(1);
    }
    while (text.starts_with(' ') || text.starts_with('\t')) text.remove_prefix(1);
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc()) return std::nullopt;
    text = {end, text.end()};
  }
  return numbers;
}

}  // namespace detail

inline std::optional<Date> take_date(std::string_view& text) {
  using namespace std::chrono;
  const auto numbers = detail::take_three_numbers(text, '-');
  if (!numbers) return std::nullopt;
  const auto [y, m, d] = *numbers;
  const year_month_day date{year(static_cast<int>(y)), month(m), day(d)};
  if (y > 32767 || m > 12 || d > 31 || !date.ok()) return std::nullopt;
  return Date{static_cast<std::int32_t>(sys_days(date).time_since_epoch().count())};
}

inline std::optional<int> take_time_of_day(std::string_view& text) {
  const auto numbers = detail::take_three_numbers(text, ':');
  if (!numbers) return std::nullopt;
  const auto [hour, minute, second] = *numbers;
  if (hour > 23 || minute > 59 || second > 59) return std::nullopt;
  return static_cast<int>((hour * 60 + minute) * 60 + second);
}

inline std::optional<Timestamp> parse_timestamp(std::string_view text) {
  text = trimmed(text);
  const auto date = text.find('-') == 4 ? take_date(text) : std::nullopt;
  if (!date) return std::nullopt;
  Timestamp moment{date->days * microseconds_per_day};
  if (text.empty()) return moment;
  const auto seconds = text.starts_with(' ') ? take_time_of_day(text) : std::nullopt;
  if (!seconds) return std::nullopt;
  moment.microseconds += *seconds * microseconds_per_second;
  if (text.empty()) return moment;
  if (!text.starts_with('.') || text.size() == 1) return std::nullopt;
  std::int64_t unit = microseconds_per_second;
  for (const char digit : text.substr(1)) {
    if (digit < '0' || digit > '9') return std::nullopt;
    moment.microseconds += (digit - '0') * (unit /= 10);
  }
  return moment;
}

inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && static_cast<unsigned char>(text.front()) <= ' ') text.remove_prefix(1);
  while (!text.empty() && static_cast<unsigned char>(text.back()) <= ' ') text.remove_suffix(1);
  return text;
}

}  // namespace udfkit::extras
