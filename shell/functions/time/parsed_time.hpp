// From the fields that a pattern has read to a time, by the rules of java.util.Calendar.
#pragma once

#include "date_pattern.hpp"

namespace hive {

// Each field starts as what Java takes when the pattern lacks it.
struct ParsedTime {
  int era = 1;
  int year = 1970;
  int week_year = 1970;
  int month = 1;
  int day_of_month = 1;
  int day_of_year = 1;
  int week_of_year = 1;
  int week_of_month = 1;
  int weekday_in_month = 1;  // 2 for the second Friday.
  int weekday = 7;           // From 1 for Monday.
  int half_day = 0;
  int hour_of_day = 0;
  int hour_of_half_day = 0;
  int minute = 0;
  int second = 0;
  int millisecond = 0;
  int offset = 0;
  // Whether two digits named the year in which their century starts, and so also ends.
  bool has_ambiguous_year = false;
};

// Where fields compete, as a day of the month and a day of the year do, the later in the pattern
// wins.
class TimeResolver {
 public:
  explicit TimeResolver(const std::vector<DateField>& fields);

  // In seconds since 1970. A field that is out of its range rolls over into the next larger one.
  std::optional<std::int64_t> wall_time_of(const ParsedTime& time) const;

 private:
  enum class DayFrom {
    DayOfMonth,
    DayOfYear,
    WeekOfMonth,
    WeekdayInMonth,
    WeekOfYear,
    WeekOfWeekYear
  };

  static DayFrom choose_day(const std::vector<DateField>& fields);
  std::optional<std::int64_t> resolve_day(const ParsedTime& time) const;

  DayFrom day_from_;
  bool uses_half_days_ = false;
};

}  // namespace hive
