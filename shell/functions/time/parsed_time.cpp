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

bool is_within(int value, int least, int most) { return least <= value && value <= most; }

// Week 1 is the one from Sunday to Saturday that has `first_day`, and the last has `last_day`.
std::optional<int> day_in_week(int first_day, int last_day, int week, int weekday) {
  const int first_sunday = first_day - days_since_sunday(first_day);
  if (!is_within(week, 1, (last_day - first_sunday) / 7 + 1) || !is_within(weekday, 1, 7))
    return std::nullopt;
  return first_sunday + (week - 1) * 7 + weekday % 7;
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

std::optional<int> TimeResolver::resolve_day(const ParsedTime& time) const {
  const bool is_week_date = day_from_ == DayFrom::WeekOfWeekYear;
  const int year_in_era = is_week_date ? time.week_year : time.year;
  if (!is_within(year_in_era, 1, farthest_year - 1) || !is_within(time.month, 1, 12))
    return std::nullopt;
  const int year = time.era == 0 ? 1 - year_in_era : year_in_era;
  if (day_from_ == DayFrom::DayOfMonth) {
    const CivilDay date{year, time.month, time.day_of_month};
    if (!exists(date)) return std::nullopt;
    return days_of(date);
  }

  const int new_year = days_of({year, 1, 1});
  const int next_new_year = days_of({year + 1, 1, 1});
  const int first_of_month = days_of({year, time.month, 1});
  const int last_of_month = first_of_month + days_in_month(year, time.month) - 1;
  switch (day_from_) {
    case DayFrom::DayOfYear:
      if (!is_within(time.day_of_year, 1, next_new_year - new_year)) return std::nullopt;
      return new_year + time.day_of_year - 1;
    case DayFrom::WeekOfMonth:
      return day_in_week(first_of_month, last_of_month, time.week_of_month, time.weekday);
    case DayFrom::WeekdayInMonth: {
      if (!is_within(time.weekday, 1, 7)) return std::nullopt;
      const int first = first_of_month + (time.weekday + 7 - days_since_sunday(first_of_month)) % 7;
      if (!is_within(time.weekday_in_month, 1, (last_of_month - first) / 7 + 1))
        return std::nullopt;
      return first + (time.weekday_in_month - 1) * 7;
    }
    default: return day_in_week(new_year, next_new_year - 1, time.week_of_year, time.weekday);
  }
}

std::optional<std::int64_t> TimeResolver::wall_time_of(const ParsedTime& time) const {
  // Queries often have hh where HH was meant, and Hive then reads 15 as 3 in the afternoon.
  const int hour = uses_half_days_ ? time.hour_of_half_day : time.hour_of_day;
  const int hours_before = uses_half_days_ ? 12 * time.half_day : 0;
  const std::optional<int> day = resolve_day(time);
  if (!day || !is_within(hour, 0, 23 - hours_before) || !is_within(time.minute, 0, 59) ||
      !is_within(time.second, 0, 59) || !is_within(time.millisecond, 0, 999))
    return std::nullopt;
  return ((std::int64_t{*day} * 24 + hours_before + hour) * 60 + time.minute) * 60 + time.second;
}

}  // namespace hive
