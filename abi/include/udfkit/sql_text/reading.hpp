// Whole numbers, dates and times in text, as Hive reads them. Other text gives nothing, and so does
// a day that the calendar lacks.
#pragma once

#include <array>
#include <charconv>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

namespace udfkit::sql_text {

inline constexpr std::int64_t microseconds_per_second = 1'000'000;
inline constexpr std::int64_t microseconds_per_day = 86'400 * microseconds_per_second;

// Without spaces and control characters at its ends.
inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && static_cast<unsigned char>(text.front()) <= ' ') text.remove_prefix(1);
  while (!text.empty() && static_cast<unsigned char>(text.back()) <= ' ') text.remove_suffix(1);
  return text;
}

inline bool are_digits(std::string_view text) {
  return text.find_first_not_of("0123456789") == std::string_view::npos;
}

// Returns whether it is a minus.
inline bool take_sign(std::string_view& text) {
  const bool is_negative = text.starts_with('-');
  if (is_negative || text.starts_with('+')) text.remove_prefix(1);
  return is_negative;
}

// A fraction is dropped, but spaces and an exponent are not allowed.
inline std::optional<std::int64_t> parse_integer(std::string_view text) {
  const bool is_negative = take_sign(text);
  if (text.empty() || text == ".") return std::nullopt;
  std::uint64_t size = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), size);
  const std::string_view rest(end, text.end());
  if ((!rest.empty() && (rest[0] != '.' || !are_digits(rest.substr(1)))) ||
      error == std::errc::result_out_of_range ||
      size > std::uint64_t{INT64_MAX} + (is_negative ? 1 : 0))
    return std::nullopt;
  return static_cast<std::int64_t>(is_negative ? -size : size);
}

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

// Takes y-M-d off the start of the text, and gives the days since 1970.
inline std::optional<std::int32_t> take_date(std::string_view& text) {
  using namespace std::chrono;
  const auto numbers = take_three_numbers(text, '-');
  if (!numbers) return std::nullopt;
  const auto [y, m, d] = *numbers;
  const year_month_day date{year(static_cast<int>(y)), month(m), day(d)};
  if (y > 32767 || m > 12 || d > 31 || !date.ok()) return std::nullopt;
  return static_cast<std::int32_t>(sys_days(date).time_since_epoch().count());
}

// Takes H:m:s off the start of the text, and gives seconds.
inline std::optional<int> take_time_of_day(std::string_view& text) {
  const auto numbers = take_three_numbers(text, ':');
  if (!numbers) return std::nullopt;
  const auto [hour, minute, second] = *numbers;
  if (hour > 23 || minute > 59 || second > 59) return std::nullopt;
  return static_cast<int>((hour * 60 + minute) * 60 + second);
}

// The whole text is yyyy-M-d, or that and H:m:s with any fraction. Gives microseconds since 1970.
inline std::optional<std::int64_t> parse_timestamp(std::string_view text) {
  text = trimmed(text);
  const auto days = text.find('-') == 4 ? take_date(text) : std::nullopt;
  if (!days) return std::nullopt;
  std::int64_t moment = *days * microseconds_per_day;
  if (text.empty()) return moment;
  const auto seconds = text.starts_with(' ') ? take_time_of_day(text) : std::nullopt;
  if (!seconds) return std::nullopt;
  moment += *seconds * microseconds_per_second;
  if (text.empty()) return moment;
  if (!text.starts_with('.') || text.size() == 1) return std::nullopt;
  std::int64_t unit = microseconds_per_second;
  for (const char digit : text.substr(1)) {
    if (digit < '0' || digit > '9') return std::nullopt;
    moment += (digit - '0') * (unit /= 10);
  }
  return moment;
}

// As Hive's cast to a date, which drops a time of day.
inline std::optional<std::int32_t> parse_date(std::string_view text) {
  const auto moment = parse_timestamp(text);
  if (!moment) return std::nullopt;
  return static_cast<std::int32_t>(
      std::chrono::floor<std::chrono::days>(std::chrono::microseconds(*moment)).count());
}

}  // namespace udfkit::sql_text
