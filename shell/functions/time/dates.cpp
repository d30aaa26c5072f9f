// Each takes a date, a timestamp or text, and gives NULL for text that starts with no date.
#include <chrono>
#include <cstdio>

#include <udfkit/extras/time_text.hpp>
#include "rounding.hpp"

namespace hive {
namespace {

using namespace std::chrono;
using extras::floor_divide;

void require_moment(const Call& call, std::size_t argument) {
  if (!call.type(argument).is<Date>() && !call.type(argument).is<Timestamp>())
    call.convert<Text>(argument);
}

Date to_date(sys_days day) {
  if (day < sys_days(year::min() / 1 / 1) || day > sys_days(year::max() / 12 / 31))
    throw Error("the date is out of range");
  return {static_cast<std::int32_t>(day.time_since_epoch().count())};
}

std::optional<sys_days> day_of(Value value) {
  std::int64_t number = 0;
  if (value.type().is<Date>()) {
    number = value.as<Date>().days;
  } else if (value.type().is<Timestamp>()) {
    number = floor_divide(value.as<Timestamp>().microseconds, extras::microseconds_per_day);
  } else if (Text text = value.as<Text>(); const auto date = extras::take_date(text)) {
    number = date->days;
  } else {
    return std::nullopt;
  }
  return sys_days(days(to_date(sys_days(days(number))).days));
}

std::string text_of(year_month_day date) {
  char text[16];
  std::snprintf(text, sizeof text, "%04d-%02u-%02u", int(date.year()), unsigned(date.month()),
                unsigned(date.day()));
  return text;
}

template <auto Compute>
struct OfDay {
  using Result = decltype(Compute(sys_days()));

  static Type initialize(const Call& call) {
    require_moment(call, 0);
    return Type::of<Result>();
  }
  static std::optional<Result> evaluate(Value value) {
    const auto day = day_of(value);
    return day ? std::optional(Compute(*day)) : std::nullopt;
  }
};

int year_of(year_month_day date) { return int(date.year()); }
int month_of(year_month_day date) { return static_cast<int>(unsigned(date.month())); }
int quarter_of(year_month_day date) { return (month_of(date) + 2) / 3; }
int day_of_month(year_month_day date) { return static_cast<int>(unsigned(date.day())); }
int day_of_week(sys_days day) { return static_cast<int>(weekday(day).c_encoding()) + 1; }
std::string last_day_of(year_month_day date) { return text_of(date.year() / date.month() / last); }

// A week belongs to the year of its Thursday.
int week_of_year(sys_days day) {
  const sys_days thursday = day - (weekday(day) - Monday) + days(3);
  return static_cast<int>((thursday - sys_days(year_month_day(thursday).year() / 1 / 1)) /
                          weeks(1)) +
         1;
}

template <int Seconds, int Count>
struct OfTime {
  static Type initialize(const Call& call) { return OfDay<year_of>::initialize(call); }

  static std::optional<int> evaluate(Value value) {
    const std::optional<int> second = second_of_day(value);
    return second ? std::optional(*second / Seconds % Count) : std::nullopt;
  }

  static std::optional<int> second_of_day(Value value) {
    if (value.type().is<Date>()) return std::nullopt;
    if (value.type().is<Timestamp>()) {
      const std::int64_t second =
          floor_divide(value.as<Timestamp>().microseconds, extras::microseconds_per_second);
      return static_cast<int>(second - floor_divide(second, 86'400) * 86'400);
    }
    Text text = value.as<Text>();
    if (!extras::take_date(text) || !text.starts_with(' ')) text = value.as<Text>();
    return extras::take_time_of_day(text);
  }
};

template <int Sign>
struct AddDays {
  static Type initialize(const Call& call) {
    require_moment(call, 0);
    call.convert<int>(1);
    return Type::of<Date>();
  }
  static std::optional<Date> evaluate(Value value, int count) {
    const auto day = day_of(value);
    return day ? std::optional(to_date(*day + days(count) * Sign)) : std::nullopt;
  }
};

struct DaysBetween {
  static Type initialize(const Call& call) {
    require_moment(call, 0);
    require_moment(call, 1);
    return Type::of<int>();
  }
  static std::optional<int> evaluate(Value end, Value start) {
    const auto last_day = day_of(end);
    const auto first_day = day_of(start);
    if (!last_day || !first_day) return std::nullopt;
    return static_cast<int>((*last_day - *first_day).count());
  }
};

struct TruncateDate {
  static bool accepts(const Call& call) { return !call.type(0).is_number(); }

  static Type initialize(const Call& call) {
    require_moment(call, 0);
    return Type::of<Text>();
  }

  static std::optional<std::string> evaluate(Value value, Text unit) {
    const unsigned months = unit == "MM" || unit == "MON" || unit == "MONTH"   ? 1
                            : unit == "Q" || unit == "QUARTER"                 ? 3
                            : unit == "YY" || unit == "YYYY" || unit == "YEAR" ? 12
                                                                               : 0;
    const auto day = day_of(value);
    if (!day || months == 0) return std::nullopt;
    const year_month_day date(*day);
    return text_of(date.year() / month((unsigned(date.month()) - 1) / months * months + 1) / 1);
  }
};

using Hour = OfTime<3600, 24>;
using Minute = OfTime<60, 60>;
using Second = OfTime<1, 60>;
using Truncate = Overloads<TruncateDate, RoundWhole<Rounding::Down>, RoundDecimal<Rounding::Down>,
                           RoundFloat<float, Rounding::Down>, RoundFloat<double, Rounding::Down>>;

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
HIVE_FUNCTION("last_day", OfDay<last_day_of>, "(date) - the last day of its month, as a string",
              "('2024-02-10')", "2024-02-29");
HIVE_FUNCTION("to_date", OfDay<to_date>, "(time) - its date", "('2024-02-29 10:00:00')",
              "2024-02-29");
HIVE_FUNCTION("hour", Hour, "(time) - its hour", "('2024-02-29 10:20:30')", "10");
HIVE_FUNCTION("minute", Minute, "(time) - its minute", "('10:20:30')", "20");
HIVE_FUNCTION("second", Second, "(time) - its second", "('10:20:30')", "30");
HIVE_FUNCTION("date_add", AddDays<1>, "(date, days) - the date so many days later",
              "('2024-02-28', 2)", "2024-03-01");
HIVE_FUNCTION("date_sub", AddDays<-1>, "(date, days) - the date so many days earlier",
              "('2024-03-01', 2)", "2024-02-28");
HIVE_FUNCTION("datediff", DaysBetween, "(end, start) - the days from start to end",
              "('2024-03-01', '2024-02-01')", "29");
HIVE_FUNCTION(
    "trunc", Truncate,
    "(date, 'MM' | 'Q' | 'YY') or (x[, digits]) - the first day of that period, or x cut off",
    "('2024-05-17', 'MM')", "2024-05-01");

}  // namespace hive
