#include "parsed_time.hpp"

#include <algorithm>

#include "calendar.hpp"

namespace hive {
namespace {

// Of the last field with one of these letters, from 1. It is 0 if there is none.
std::size_t place_of(const std::vector<DateField>& fields, Text letters) {
  std::size_t place = fields.size();
  while (place > 0 && letters.find(fields[place - 1].letter) == Text::npos) --place;
  return place;
}

std::size_t place_of_both(std::size_t one, std::size_t other) {
  return one == 0 || other == 0 ? 0 : std::max(one, other);
}

}  // namespace

TimeResolver::TimeResolver(const std::vector<DateField>& fields) : day_from_(choose_day(fields)) {
  const std::size_t hour_of_day = place_of(fields, "Hk");
  uses_half_days_ = hour_of_day == 0 ||
                    place_of_both(place_of(fields, "hK"), place_of(fields, "a")) > hour_of_day;
}

TimeResolver::DayFrom TimeResolver::choose_day(const std::vector<DateField>& fields) {
  if (place_of(fields, "Y") > place_of(fields, "y")) return DayFrom::WeekOfWeekYear;
  const std::size_t weekday = place_of(fields, "Eu");
  const std::size_t day_of_month = place_of(fields, "d");
  const std::size_t day_of_year = place_of(fields, "D");
  const std::size_t week_of_month = place_of(fields, "W");
  const std::size_t weekday_in_month = place_of(fields, "F");
  const std::size_t week_of_year = place_of(fields, "w");
  const std::size_t week = std::max({week_of_month, weekday_in_month, week_of_year});

  // A week with no weekday, or a weekday with no week, counts only if nothing names a whole day.
  const std::size_t whole_day = std::max({day_of_month, day_of_year, place_of_both(week, weekday)});
  if (whole_day != 0 && whole_day == day_of_month) return DayFrom::DayOfMonth;
  if (whole_day != 0 && whole_day == day_of_year) return DayFrom::DayOfYear;
  if (week == 0) return weekday == 0 ? DayFrom::DayOfMonth : DayFrom::WeekdayInMonth;
  if (week == week_of_year) return DayFrom::WeekOfYear;
  return week == week_of_month ? DayFrom::WeekOfMonth : DayFrom::WeekdayInMonth;
}

std::optional<std::int64_t> TimeResolver::resolve_day(const ParsedTime& time) const {
  const int year_in_era = day_from_ == DayFrom::WeekOfWeekYear ? time.week_year : time.year;
  const int year = time.era == 0 ? 1 - year_in_era : year_in_era;
  if (day_from_ == DayFrom::DayOfMonth) return rolled_days_of(year, time.month, time.day_of_month);
  if (day_from_ == DayFrom::DayOfYear) return rolled_days_of(year, 1, time.day_of_year);

  const bool is_in_month =
      day_from_ == DayFrom::WeekOfMonth || day_from_ == DayFrom::WeekdayInMonth;
  const std::optional<int> first = rolled_days_of(year, is_in_month ? time.month : 1, 1);
  if (!first) return std::nullopt;
  // Java takes a weekday that is out of range for one that counts from 1 for Sunday.
  const bool is_known = 1 <= time.weekday && time.weekday <= 7;
  const std::int64_t since_sunday = floor_remainder(time.weekday - (is_known ? 0 : 1), 7);
  if (day_from_ == DayFrom::WeekdayInMonth) {
    if (time.weekday_in_month < 0) return std::nullopt;
    return *first + (since_sunday + 7 - days_since_sunday(*first)) % 7 +
           (time.weekday_in_month - std::int64_t{1}) * 7;
  }
  // Week 1 is the one from Sunday to Saturday that has the first day.
  const std::int64_t week = is_in_month ? time.week_of_month : time.week_of_year;
  return *first - days_since_sunday(*first) + (week - 1) * 7 + since_sunday;
}

std::optional<std::int64_t> TimeResolver::wall_time_of(const ParsedTime& time) const {
  const std::optional<std::int64_t> day = resolve_day(time);
  if (!day) return std::nullopt;
  const int hour = uses_half_days_ ? 12 * time.half_day + time.hour_of_half_day : time.hour_of_day;
  return ((*day * 24 + hour) * 60 + time.minute) * 60 + time.second;
}

}  // namespace hive
