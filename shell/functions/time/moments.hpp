// Arguments that may be a date, a timestamp or text, and dates as results.
#pragma once

#include <array>
#include <bit>
#include <cstring>

#include "calendar.hpp"

namespace hive {

template <class T>
concept Moment = std::same_as<T, Date> || std::same_as<T, Timestamp> || std::same_as<T, Text>;

// Any other type is read as text.
inline void convert_to_moment(const Call& call, std::size_t argument) {
  const TypeId type = call.type(argument).id();
  if (type != TypeId::Date && type != TypeId::Timestamp && type != TypeId::Instant)
    call.convert<Text>(argument);
}

// For the functions that take no number in Hive. It would be NULL on every row.
inline void require_moment(const Call& call, std::size_t argument) {
  if (call.type(argument).is_number() || call.type(argument).id() == TypeId::Boolean)
    call.refuse_type(argument, "a date, a timestamp or a string");
  convert_to_moment(call, argument);
}

inline constexpr int farthest_year_of_date = 32'767;
inline constexpr int first_date = days_of({-farthest_year_of_date, 1, 1});
inline constexpr int last_date = days_of({farthest_year_of_date, 12, 31});

[[noreturn, gnu::cold]] inline void refuse_far_date() { throw Error("the date is out of range"); }

inline int checked_day(std::int64_t days) {
  if (days < first_date || days > last_date) refuse_far_date();
  return static_cast<int>(days);
}

inline std::int64_t checked_time(Timestamp time) {
  if (time.microseconds < first_date * microseconds_per_day ||
      time.microseconds >= (last_date + 1) * microseconds_per_day)
    refuse_far_date();
  return time.microseconds;
}

// Reads eight bytes such as 24-02-29 or 10:20:30, all at once.
inline std::optional<std::array<int, 3>> read_three_pairs(const char* text, char separator) {
  constexpr std::uint64_t at_separators = 0x0000'0100'0001'0000;
  constexpr std::uint64_t zeros = 0x3030'0030'3000'3030;
  constexpr std::uint64_t carries_past_limit = 0x7676'7F76'767F'7676;
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, text, sizeof bytes);
  bytes ^= zeros | at_separators * static_cast<std::uint8_t>(separator);
  if (((bytes | (bytes + carries_past_limit)) & 0x8080'8080'8080'8080) != 0) return std::nullopt;
  const std::uint64_t pairs = bytes * 10 + (bytes >> 8);
  return std::array{static_cast<int>(pairs & 0xFF), static_cast<int>(pairs >> 24 & 0xFF),
                    static_cast<int>(pairs >> 48 & 0xFF)};
}

inline bool has_digit_at(Text text, std::size_t index) {
  return index < text.size() && '0' <= text[index] && text[index] <= '9';
}

inline constexpr std::size_t usual_date_size = Text("yyyy-MM-dd").size();
inline constexpr std::size_t usual_time_size = Text("HH:mm:ss").size();

// Nearly all text starts with exactly yyyy-MM-dd. The general reader gets whatever this leaves.
[[gnu::always_inline]] inline std::optional<int> usual_day_of(Text text) {
  if (text.size() < usual_date_size || !has_digit_at(text, 0) || !has_digit_at(text, 1) ||
      has_digit_at(text, usual_date_size))
    return std::nullopt;
  const auto pairs = read_three_pairs(text.data() + 2, '-');
  if (!pairs) return std::nullopt;
  const auto [year, month, day] = *pairs;
  const CivilDay date{(text[0] - '0') * 1000 + (text[1] - '0') * 100 + year, month, day};
  if (!exists(date)) return std::nullopt;
  return days_of(date);
}

// The same for the time of day of exactly yyyy-MM-dd HH:mm:ss, in seconds.
[[gnu::always_inline]] inline std::optional<int> usual_time_of(Text text) {
  if (text.size() != usual_date_size + 1 + usual_time_size || text[usual_date_size] != ' ')
    return std::nullopt;
  const auto pairs = read_three_pairs(text.data() + usual_date_size + 1, ':');
  if (!pairs) return std::nullopt;
  const auto [hour, minute, second] = *pairs;
  if (hour > 23 || minute > 59 || second > 59) return std::nullopt;
  return (hour * 60 + minute) * 60 + second;
}

inline std::optional<int> day_of(Date date) { return checked_day(date.days); }

inline std::optional<int> day_of(Timestamp time) {
  // An unsigned division needs no correction for times before 1970.
  const auto since_first =
      static_cast<std::uint64_t>(checked_time(time) - first_date * microseconds_per_day);
  return static_cast<int>(since_first / microseconds_per_day) + first_date;
}

// The text need only start with a date.
[[gnu::always_inline]] inline std::optional<int> day_of(Text text) {
  if (const auto day = usual_day_of(text)) return *day;
  if (const auto date = extras::take_date(text)) return date->days;
  return std::nullopt;
}

inline std::optional<Timestamp> timestamp_of(Date date) {
  return Timestamp{checked_day(date.days) * microseconds_per_day};
}

inline std::optional<Timestamp> timestamp_of(Timestamp time) {
  return Timestamp{checked_time(time)};
}

// The same, but a date that does not exist rolls over.
template <Moment T>
std::optional<int> rolled_day_of(T moment) {
  const std::optional<int> day = day_of(moment);
  if constexpr (std::same_as<T, Text>) {
    if (const auto numbers = day ? std::nullopt : sql_text::take_three_numbers(moment, '-'))
      return rolled_days_of((*numbers)[0], (*numbers)[1], (*numbers)[2]);
  }
  return day;
}

// As java.sql.Timestamp reads it. A day up to 31 rolls over, and so does any time of day.
inline std::optional<Timestamp> rolled_timestamp_of(Text text) {
  text = extras::trimmed(text);
  const auto date = text.find('-') == 4 ? sql_text::take_three_numbers(text, '-') : std::nullopt;
  if (!date || (*date)[1] - 1 >= 12 || (*date)[2] - 1 >= 31) return std::nullopt;
  std::int64_t second =
      std::int64_t{rolled_days_of((*date)[0], (*date)[1], (*date)[2]).value_or(0)} *
      seconds_per_day;
  if (text.empty()) return Timestamp{second * microseconds_per_second};
  const auto time = text.starts_with(' ') ? sql_text::take_three_numbers(text, ':') : std::nullopt;
  const auto fraction = extras::parse_timestamp("1970-01-01 00:00:00" + std::string(text));
  if (!time || !fraction || (*time)[0] > 1'000'000) return std::nullopt;
  second += (std::int64_t{(*time)[0]} * 60 + (*time)[1]) * 60 + (*time)[2];
  return Timestamp{second * microseconds_per_second + fraction->microseconds};
}

// As a cast reads it.
[[gnu::always_inline]] inline std::optional<Timestamp> exact_timestamp_of(Text text) {
  const auto day = usual_day_of(text);
  const auto time = text.size() == usual_date_size ? 0 : usual_time_of(text);
  if (!day || !time) return extras::parse_timestamp(text);
  return Timestamp{*day * microseconds_per_day + *time * microseconds_per_second};
}

inline std::optional<Timestamp> timestamp_of(Text text) {
  if (const auto exact = exact_timestamp_of(text)) return *exact;
  return rolled_timestamp_of(text);
}

// Text that is no timestamp but starts with a date is that date's midnight.
template <Moment T>
std::optional<Timestamp> timestamp_or_midnight_of(T moment) {
  if (const auto time = timestamp_of(moment)) return *time;
  if (const auto day = rolled_day_of(moment)) return timestamp_of(Date{*day});
  return std::nullopt;
}

// The number is below 100.
inline char* write_two_digits(char* out, unsigned number) {
  out[0] = static_cast<char>('0' + number / 10);
  out[1] = static_cast<char>('0' + number % 10);
  return out + 2;
}

// Writes dates as yyyy-MM-dd. A result is valid until the next.
class DatePrinter {
 public:
  Text operator()(CivilDay date) {
    if (date.year < 0 || date.year > 9999) [[unlikely]]
      return print_far(date);
    write_two_digits(&usual_[0], static_cast<unsigned>(date.year) / 100);
    write_two_digits(&usual_[2], static_cast<unsigned>(date.year) % 100);
    write_two_digits(&usual_[5], static_cast<unsigned>(date.month));
    write_two_digits(&usual_[8], static_cast<unsigned>(date.day));
    return {usual_, usual_date_size};
  }

 private:
  [[gnu::cold]] Text print_far(CivilDay date) { return far_ = text_of(Date{days_of(date)}); }

  char usual_[usual_date_size + 1] = "yyyy-MM-dd";
  std::string far_;
};

}  // namespace hive
