// The Gregorian calendar, on days counted from 1970-01-01. std::chrono's is several times
// as slow. The formulas for months and centuries are Neri and Schneider's.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include <udfkit/extras/time_text.hpp>
#include "declare.hpp"

namespace hive {

using extras::floor_divide;
using extras::microseconds_per_day;
using extras::microseconds_per_second;

inline constexpr int seconds_per_hour = 3600;
inline constexpr int seconds_per_day = 24 * seconds_per_hour;
inline constexpr int days_per_400_years = 146'097;

// The functions of this file are right for a million years on either side of year 0.
inline constexpr int farthest_year = 1'000'000;

struct CivilDay {
  int year;
  int month;
  int day;
};

namespace calendar {

// Whole cycles of 400 years are added, so that all the divisions are of unsigned numbers.
inline constexpr std::uint32_t added_cycles = farthest_year / 400 + 1;
inline constexpr std::uint32_t added_years = added_cycles * 400;
// The number of 1970-01-01, where 0 is the 1 March of the first added year.
inline constexpr std::uint32_t epoch = 719'468 + added_cycles * days_per_400_years;
inline constexpr std::uint32_t days_per_4_years = 1461;

// Years start in March here, which puts the leap day last. This is for a month from 3 to 14.
constexpr std::uint32_t days_before_month(std::uint32_t month) { return (979 * month - 2919) / 32; }

constexpr std::uint32_t skipped_leap_days(std::uint32_t count) {
  const std::uint32_t centuries = (4 * count + 3) / days_per_400_years;
  return centuries - centuries / 4;
}

// Numbers the day as if every fourth year were a leap year.
constexpr std::uint32_t with_all_leap_days(int days) {
  constexpr int march_1900 = -25'508;
  constexpr int march_2100 = 47'541;
  const std::uint32_t count = static_cast<std::uint32_t>(days) + epoch;
  if (march_1900 <= days && days < march_2100) [[likely]]
    return count + skipped_leap_days(epoch);
  return count + skipped_leap_days(count);
}

struct alignas(4) DayOfFourYears {
  std::uint8_t year;
  std::uint8_t month;
  std::uint8_t day;
};

constexpr std::array<DayOfFourYears, days_per_4_years> list_four_years() {
  std::array<DayOfFourYears, days_per_4_years> days{};
  for (std::uint32_t index = 0; index < days_per_4_years; ++index) {
    const std::uint32_t year = (4 * index + 3) / days_per_4_years;
    const std::uint32_t day_of_year = index - 365 * year;
    const std::uint32_t month = (5 * day_of_year + 461) / 153;
    days[index] = {static_cast<std::uint8_t>(year + month / 13),
                   static_cast<std::uint8_t>((month - 1) % 12 + 1),
                   static_cast<std::uint8_t>(day_of_year - days_before_month(month) + 1)};
  }
  return days;
}

inline constexpr std::array four_years = list_four_years();

}  // namespace calendar

constexpr CivilDay civil_of(int days) {
  using namespace calendar;
  const std::uint32_t count = with_all_leap_days(days);
  const DayOfFourYears& found = four_years[count % days_per_4_years];
  return {static_cast<int>(count / days_per_4_years * 4 + found.year - added_years), found.month,
          found.day};
}

// Quicker than civil_of. It counts from a January, 306 days after March.
constexpr int year_of(int days) {
  using namespace calendar;
  return static_cast<int>((4 * (with_all_leap_days(days) - 306) + 3) / days_per_4_years + 1 -
                          added_years);
}

constexpr int days_of(CivilDay date) {
  using namespace calendar;
  const std::uint32_t is_early = date.month < 3 ? 1 : 0;
  const std::uint32_t year = static_cast<std::uint32_t>(date.year) + added_years - is_early;
  const std::uint32_t month = static_cast<std::uint32_t>(date.month) + 12 * is_early;
  const std::uint32_t before_year = days_per_4_years * year / 4 - year / 100 + year / 400;
  return static_cast<int>(before_year + days_before_month(month) - epoch) + date.day - 1;
}

// As Java's calendar reads a date that does not exist: 30 February is in March, and month 13 in the
// next year. Nothing past the farthest year.
constexpr std::optional<int> rolled_days_of(std::int64_t year, std::int64_t month,
                                            std::int64_t day) {
  const std::int64_t added_years = floor_divide(month - 1, 12);
  year += added_years;
  if (std::max(year, -year) + std::max(day, -day) / 365 + 1 >= farthest_year) return std::nullopt;
  return days_of({static_cast<int>(year), static_cast<int>(month - 12 * added_years), 1}) +
         static_cast<int>(day) - 1;
}

constexpr int days_in_month(int year, int month) {
  // Two bits for each month hold its days beyond 28.
  const int days = 28 + (0x3BB'EECC >> (2 * month) & 3);
  const bool is_leap_year = (year & (year % 25 == 0 ? 15 : 3)) == 0;
  return days + static_cast<int>(is_leap_year) * static_cast<int>(month == 2);
}

constexpr bool exists(CivilDay date) {
  return 1 <= date.month && date.month <= 12 && 1 <= date.day &&
         date.day <= days_in_month(date.year, date.month);
}

constexpr int days_since_sunday(int days) {
  return static_cast<int>((static_cast<std::uint32_t>(days) + calendar::epoch + 3) % 7);
}

constexpr int days_since_monday(int days) { return days_since_sunday(days - 1); }

// The remainder that goes with floor_divide, for a positive divisor.
constexpr std::int64_t floor_remainder(std::int64_t value, std::int64_t divisor) {
  const std::int64_t rest = value % divisor;
  return rest < 0 ? rest + divisor : rest;
}

struct SplitTime {
  std::int64_t second;
  int microsecond;
};

constexpr SplitTime split_seconds(std::int64_t microseconds) {
  return {floor_divide(microseconds, microseconds_per_second),
          static_cast<int>(floor_remainder(microseconds, microseconds_per_second))};
}

struct SplitDay {
  int day;
  int second;
};

constexpr SplitDay split_days(std::int64_t seconds) {
  const auto count =
      static_cast<std::uint64_t>(seconds + std::int64_t{calendar::epoch} * seconds_per_day);
  return {static_cast<int>(count / seconds_per_day - calendar::epoch),
          static_cast<int>(count % seconds_per_day)};
}

}  // namespace hive
