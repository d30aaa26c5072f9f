// Steps and distances in days and months. Text that starts with no date gives NULL.
#include "english_names.hpp"
#include "last_compiled.hpp"
#include "moments.hpp"

namespace hive {
namespace {

template <int Sign>
struct AddDays {
  static void convert(const Call& call) {
    convert_to_moment(call, 0);
    call.convert<int>(1);
  }

  template <Moment T>
  static std::optional<Date> evaluate(T moment, int count) {
    if (const auto day = day_of(moment))
      return Date{checked_day(*day + std::int64_t{count} * Sign)};
    return std::nullopt;
  }
};

struct DaysBetween {
  static void convert(const Call& call) {
    convert_to_moment(call, 0);
    convert_to_moment(call, 1);
  }

  template <Moment T, Moment U>
  static std::optional<int> evaluate(T end, U start) {
    const auto last_day = day_of(end);
    const auto first_day = day_of(start);
    if (!last_day || !first_day) return std::nullopt;
    return *last_day - *first_day;
  }
};

bool ends_month(CivilDay date) { return date.day == days_in_month(date.year, date.month); }
int months_since_year_zero(CivilDay date) { return date.year * 12 + date.month - 1; }

struct AddMonths {
  static void convert(const Call& call) { require_moment(call, 0); }

  template <Moment T>
  std::optional<Text> evaluate(T moment, int count) {
    const auto day = rolled_day_of(moment);
    if (!day) return std::nullopt;
    const CivilDay start = civil_of(*day);
    const std::int64_t months = std::int64_t{months_since_year_zero(start)} + count;
    const auto year = static_cast<int>(floor_divide(months, 12));
    if (std::abs(year) > farthest_year_of_date) refuse_far_date();
    const int month = static_cast<int>(months) - year * 12 + 1;
    const int last = days_in_month(year, month);
    return print({year, month, ends_month(start) ? last : std::min(start.day, last)});
  }

  DatePrinter print;
};

[[gnu::always_inline]] inline double months_between(Timestamp end, Timestamp start, bool rounds) {
  const SplitDay end_time = split_days(split_seconds(end.microseconds).second);
  const SplitDay start_time = split_days(split_seconds(start.microseconds).second);
  const CivilDay last = civil_of(end_time.day);
  const CivilDay first = civil_of(start_time.day);
  const int months = months_since_year_zero(last) - months_since_year_zero(first);
  if (last.day == first.day || (ends_month(last) && ends_month(first))) return months;

  // What is left counts as part of a month of 31 days.
  constexpr std::int64_t month = std::int64_t{31} * seconds_per_day;
  const std::int64_t seconds =
      std::int64_t{last.day - first.day} * seconds_per_day + end_time.second - start_time.second;
  if (!rounds) return months + static_cast<double>(seconds) / month;
  // Eight digits are kept. No number of seconds falls on a half. The added month avoids a sign.
  constexpr std::int64_t unit = 100'000'000;
  const std::int64_t with_a_month = ((seconds + month) * unit + month / 2) / month;
  return static_cast<double>((months - 1) * unit + with_a_month) / unit;
}

struct MonthsBetween {
  static void convert(const Call& call) {
    require_moment(call, 0);
    require_moment(call, 1);
  }

  template <Moment T, Moment U>
  static std::optional<double> evaluate(T end, U start, bool rounds = true) {
    const auto last = timestamp_or_midnight_of(end);
    const auto first = timestamp_or_midnight_of(start);
    if (!last || !first) return std::nullopt;
    return months_between(*last, *first, rounds);
  }
};

// Its English name or the first two or three letters of that, in any case.
struct NamedWeekday {
  explicit NamedWeekday(Text name) {
    for (int index = 0; const Text full : weekday_names) {
      const bool has_size = name.size() == 2 || name.size() == 3 || name.size() == full.size();
      if (has_size && starts_in_any_case(full, name)) since_sunday = index;
      ++index;
    }
  }

  std::optional<int> since_sunday;
};

struct NextDay {
  static void convert(const Call& call) {
    require_moment(call, 0);
    call.require<Text>(1);
  }

  template <Moment T>
  std::optional<Text> evaluate(T moment, Text name) {
    const auto day = rolled_day_of(moment);
    const auto& wanted = weekday.of(name).since_sunday;
    if (!day || !wanted) return std::nullopt;
    return print(civil_of(checked_day(*day + 7 - days_since_sunday(*day - *wanted))));
  }

  LastCompiled<NamedWeekday> weekday;
  DatePrinter print;
};

struct LastDay {
  static void convert(const Call& call) { convert_to_moment(call, 0); }

  template <Moment T>
  std::optional<Text> evaluate(T moment) {
    const auto day = day_of(moment);
    if (!day) return std::nullopt;
    const CivilDay date = civil_of(*day);
    return print({date.year, date.month, days_in_month(date.year, date.month)});
  }

  DatePrinter print;
};

}  // namespace

HIVE_FUNCTION("date_add", AddDays<1>, "(date, days) - the date so many days later",
              "('2024-02-28', 2)", "2024-03-01");
HIVE_FUNCTION("date_sub", AddDays<-1>, "(date, days) - the date so many days earlier",
              "('2024-03-01', 2)", "2024-02-28");
HIVE_FUNCTION("datediff", DaysBetween, "(end, start) - the days from start to end",
              "('2024-03-01', '2024-02-01')", "29");
HIVE_FUNCTION("last_day", LastDay, "(date) - the last day of its month, as a string",
              "('2024-02-10')", "2024-02-29");
HIVE_FUNCTION("add_months", AddMonths,
              "(date, months) - the date so many months later, as a string; a month's last day "
              "stays the last",
              "('2024-02-29', 1)", "2024-03-31");
HIVE_FUNCTION(
    "months_between", MonthsBetween,
    "(end, start[, round]) - the months from start to end, to 8 digits unless round is false",
    "('2024-03-15', '2024-01-31')", "1.48387097");
HIVE_FUNCTION("next_day", NextDay,
              "(date, weekday) - the first later date on that day of the week, as a string",
              "('2024-02-29', 'MO')", "2024-03-04");

}  // namespace hive
