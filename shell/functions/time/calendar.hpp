// The Gregorian calendar, on days counted from 1970-01-01. The arithmetic is Neri and Schneider's:
// it has no branch, and is several times as fast as std::chrono's.
#pragma once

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
inline constexpr std::uint32_t days_from_march_to_january = 306;

// Adds the leap days that centuries leave out, so that every fourth year has one.
constexpr std::uint32_t with_all_leap_days(std::uint32_t count) {
  const std::uint32_t centuries = (4 * count + 3) / days_per_400_years;
  return count + centuries - centuries / 4;
}

}  // namespace calendar

// Years start in March here, which puts the leap day last.
constexpr CivilDay civil_of(int days) {
  using namespace calendar;
  const std::uint32_t quarters =
      4 * with_all_leap_days(static_cast<std::uint32_t>(days) + epoch) + 3;
  const std::uint32_t day_of_year = quarters % 1461 / 4;
  const std::uint32_t month_and_day = 2141 * day_of_year + 197'913;
  const std::uint32_t is_next_year = day_of_year >= days_from_march_to_january ? 1 : 0;
  return {static_cast<int>(quarters / 1461 - added_years + is_next_year),
          static_cast<int>((month_and_day >> 16) - 12 * is_next_year),
          static_cast<int>((month_and_day & 0xFFFF) / 2141 + 1)};
}

constexpr int year_of(int days) {
  using namespace calendar;
  const std::uint32_t count = static_cast<std::uint32_t>(days) + epoch - days_from_march_to_january;
  return static_cast<int>((4 * with_all_leap_days(count) + 3) / 1461 + 1 - added_years);
}

constexpr int days_of(CivilDay date) {
  using namespace calendar;
  const std::uint32_t is_early = date.month < 3 ? 1 : 0;
  const std::uint32_t year = static_cast<std::uint32_t>(date.year) + added_years - is_early;
  const std::uint32_t month = static_cast<std::uint32_t>(date.month) + 12 * is_early;
  const std::uint32_t before_year = 1461 * year / 4 - year / 100 + year / 400;
  return static_cast<int>(before_year + (979 * month - 2919) / 32 - epoch) + date.day - 1;
}

constexpr int days_in_month(int year, int month) {
  if (month != 2) return 30 | (month ^ (month >> 3));
  return year % (year % 100 == 0 ? 400 : 4) == 0 ? 29 : 28;
}

constexpr bool exists(CivilDay date) {
  return 1 <= date.month && date.month <= 12 && 1 <= date.day &&
         (date.day <= 28 || date.day <= days_in_month(date.year, date.month));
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

}  // namespace hive
