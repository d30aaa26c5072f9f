// The start of the period that holds a date or a timestamp.
#include "moments.hpp"
#include "rounding.hpp"

namespace hive {
namespace {

template <int Months>
CivilDay first_day_of_period(int days) {
  const CivilDay date = civil_of(days);
  return {date.year, (date.month - 1) / Months * Months + 1, 1};
}

struct TruncateDate {
  static bool accepts(const Call& call) { return !call.type(0).is_number(); }
  static void convert(const Call& call) { convert_to_moment(call, 0); }

  template <Moment T>
  std::optional<Text> evaluate(T moment, Text unit) {
    const auto day = day_of(moment);
    if (!day) return std::nullopt;
    if (unit == "MM" || unit == "MON" || unit == "MONTH")
      return print(first_day_of_period<1>(*day));
    if (unit == "Q" || unit == "QUARTER") return print(first_day_of_period<3>(*day));
    if (unit == "YY" || unit == "YYYY" || unit == "YEAR")
      return print(first_day_of_period<12>(*day));
    return std::nullopt;
  }

  DatePrinter print;
};

template <int Months>
struct FloorToMonths {
  static Timestamp evaluate(Timestamp time) {
    return {days_of(first_day_of_period<Months>(*day_of(time))) * microseconds_per_day};
  }
};

struct FloorToWeek {
  static Timestamp evaluate(Timestamp time) {
    const int day = *day_of(time);
    return {(day - days_since_monday(day)) * microseconds_per_day};
  }
};

template <int Seconds>
struct FloorToSeconds {
  static Timestamp evaluate(Timestamp time) {
    const std::int64_t count = checked_time(time);
    return {count - floor_remainder(count, Seconds * microseconds_per_second)};
  }
};

using Truncate = Overloads<TruncateDate, RoundWhole<Rounding::Down>, RoundDecimal<Rounding::Down>,
                           RoundFloat<float, Rounding::Down>, RoundFloat<double, Rounding::Down>>;

}  // namespace

HIVE_FUNCTION(
    "trunc", Truncate,
    "(date, 'MM' | 'Q' | 'YY') or (x[, digits]) - the first day of that period, or x cut off",
    "('2024-05-17', 'MM')", "2024-05-01");
HIVE_FUNCTION("floor_year", FloorToMonths<12>, "(timestamp) - the start of its year",
              "(timestamp '2024-05-17 10:20:30.4')", "2024-01-01 00:00:00");
HIVE_FUNCTION("floor_quarter", FloorToMonths<3>, "(timestamp) - the start of its quarter",
              "(timestamp '2024-05-17 10:20:30.4')", "2024-04-01 00:00:00");
HIVE_FUNCTION("floor_month", FloorToMonths<1>, "(timestamp) - the start of its month",
              "(timestamp '2024-05-17 10:20:30.4')", "2024-05-01 00:00:00");
HIVE_FUNCTION("floor_week", FloorToWeek, "(timestamp) - the start of its week, on Monday",
              "(timestamp '2024-05-17 10:20:30.4')", "2024-05-13 00:00:00");
HIVE_FUNCTION("floor_day", FloorToSeconds<seconds_per_day>, "(timestamp) - the start of its day",
              "(timestamp '2024-05-17 10:20:30.4')", "2024-05-17 00:00:00");
HIVE_FUNCTION("floor_hour", FloorToSeconds<seconds_per_hour>, "(timestamp) - the start of its hour",
              "(timestamp '2024-05-17 10:20:30.4')", "2024-05-17 10:00:00");
HIVE_FUNCTION("floor_minute", FloorToSeconds<60>, "(timestamp) - the start of its minute",
              "(timestamp '2024-05-17 10:20:30.4')", "2024-05-17 10:20:00");
HIVE_FUNCTION("floor_second", FloorToSeconds<1>, "(timestamp) - the start of its second",
              "(timestamp '2024-05-17 10:20:30.4')", "2024-05-17 10:20:30");

}  // namespace hive
