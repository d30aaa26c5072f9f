// The parts of a date, a timestamp or text. Text that starts with no date gives NULL.
#include "moments.hpp"

namespace hive {
namespace {

template <auto Compute>
struct OfDay {
  static void convert(const Call& call) { convert_to_moment(call, 0); }

  template <Moment T>
  static std::optional<decltype(Compute(0))> evaluate(T moment) {
    if (const auto day = day_of(moment)) return Compute(*day);
    return std::nullopt;
  }
};

Date date_of(int days) { return {days}; }
int month_of(int days) { return civil_of(days).month; }
int quarter_of(int days) { return (month_of(days) + 2) / 3; }
int day_of_month(int days) { return civil_of(days).day; }
int day_of_week(int days) { return days_since_sunday(days) + 1; }

// A week belongs to the year of its Thursday.
int week_of_year(int days) {
  const int thursday = days - days_since_monday(days) + 3;
  return (thursday - days_of({year_of(thursday), 1, 1})) / 7 + 1;
}

std::optional<int> second_of_day(Date) { return std::nullopt; }

std::optional<int> second_of_day(Timestamp time) {
  const std::int64_t since_midnight = floor_remainder(time.microseconds, microseconds_per_day);
  return static_cast<int>(static_cast<std::uint64_t>(since_midnight) / microseconds_per_second);
}

// The text may also be a time with no date.
std::optional<int> second_of_day(Text text) {
  if (const auto second = usual_time_of(text); second && usual_day_of(text)) return *second;
  Text rest = text;
  if (!extras::take_date(rest) || !rest.starts_with(' ')) rest = text;
  return extras::take_time_of_day(rest);
}

template <unsigned Seconds, unsigned Count>
struct OfTime {
  static void convert(const Call& call) { convert_to_moment(call, 0); }

  template <Moment T>
  static std::optional<int> evaluate(T moment) {
    const auto second = second_of_day(moment);
    if (!second) return std::nullopt;
    return static_cast<int>(static_cast<unsigned>(*second) / Seconds % Count);
  }
};

using Hour = OfTime<3600, 24>;
using Minute = OfTime<60, 60>;
using Second = OfTime<1, 60>;

}  // namespace

HIVE_FUNCTION("year", OfDay<year_of>, "(date) - its year", "('2024-02-29')", "2024");
HIVE_FUNCTION("quarter", OfDay<quarter_of>, "(date) - its quarter, from 1 to 4", "('2024-02-29')",
              "1");
HIVE_FUNCTION("month", OfDay<month_of>, "(date) - its month, from 1 to 12", "('2024-02-29')", "2");
HIVE_FUNCTION("day", OfDay<day_of_month>, "(date) - its day of the month", "('2024-02-29')", "29");
HIVE_FUNCTION("dayofmonth", OfDay<day_of_month>, "(date) - the same as day", "('2024-02-29')",
              "29");
HIVE_FUNCTION("dayofweek", OfDay<day_of_week>, "(date) - from 1 for Sunday to 7", "('2024-02-29')",
              "5");
HIVE_FUNCTION("weekofyear", OfDay<week_of_year>, "(date) - its ISO week", "('2024-02-29')", "9");
HIVE_FUNCTION("to_date", OfDay<date_of>, "(time) - its date", "('2024-02-29 10:00:00')",
              "2024-02-29");
HIVE_FUNCTION("hour", Hour, "(time) - its hour", "('2024-02-29 10:20:30')", "10");
HIVE_FUNCTION("minute", Minute, "(time) - its minute", "('10:20:30')", "20");
HIVE_FUNCTION("second", Second, "(time) - its second", "('10:20:30')", "30");

}  // namespace hive
