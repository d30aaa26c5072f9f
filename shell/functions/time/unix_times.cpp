// Between times, their text and seconds since 1970, in the session's zone.
#include "date_formatter.hpp"
#include "date_parser.hpp"
#include "last_compiled.hpp"
#include "moments.hpp"

namespace hive {
namespace {

class InSessionZone {
 public:
  void initialize(const Call& call) { zone_ = Zone::of_session(call.host()); }

 protected:
  const Zone& zone() const { return zone_; }

 private:
  Zone zone_{"UTC"};
};

class FromUnixTime : public InSessionZone {
 public:
  Text evaluate(std::int64_t second, Text pattern = default_date_pattern) {
    return formatter_.of(pattern, zone()).format_instant(second);
  }

 private:
  LastCompiled<DateFormatter> formatter_;
};

// With an instant, the hour that the clocks repeat in autumn is not lost.
template <class T>
concept MomentOrInstant = Moment<T> || std::same_as<T, Instant>;

class ToUnixTime : public InSessionZone {
 public:
  static void convert(const Call& call) { require_moment(call, 0); }

  // Only text needs the pattern. Like Hive, this rounds towards 1970.
  template <MomentOrInstant T>
  std::optional<std::int64_t> evaluate(T moment,
                                       std::optional<Text> pattern = default_date_pattern) {
    if constexpr (std::same_as<T, Text>) {
      if (!pattern) return std::nullopt;
      if (const auto milliseconds = parser_.of(*pattern, zone()).parse(moment))
        return *milliseconds / 1000;
      return std::nullopt;
    } else if constexpr (std::same_as<T, Instant>) {
      return floor_divide(checked_time({moment.microseconds}), 1000) / 1000;
    } else {
      const SplitTime time = split_seconds(timestamp_of(moment)->microseconds);
      const std::int64_t second = zone().instant_of(time.second);
      return second < 0 && time.microsecond >= 1000 ? second + 1 : second;
    }
  }

 private:
  LastCompiled<DateParser> parser_;
};

// Here alone a bad pattern is no error in Hive, but gives NULL.
struct FormatterIfValid {
  FormatterIfValid(Text pattern, const Zone& zone) {
    try {
      formatter.emplace(pattern, zone);
    } catch (const BadDatePattern&) {
      formatter.reset();
    }
  }

  std::optional<DateFormatter> formatter;
};

class DateFormat : public InSessionZone {
 public:
  static void convert(const Call& call) {
    require_moment(call, 0);
    call.require<Text>(1);
  }

  template <MomentOrInstant T>
  std::optional<Text> evaluate(T moment, Text pattern) {
    std::optional<DateFormatter>& formatter = formatter_.of(pattern, zone()).formatter;
    if (!formatter) return std::nullopt;
    if constexpr (std::same_as<T, Instant>) {
      return formatter->format(moment);
    } else {
      if (const auto time = timestamp_or_midnight_of(moment)) return formatter->format(*time);
      return std::nullopt;
    }
  }

 private:
  LastCompiled<FormatterIfValid> formatter_;
};

}  // namespace

HIVE_FUNCTION("from_unixtime", FromUnixTime,
              "(seconds[, pattern]) - that many seconds after 1970, as text in the session's zone",
              "(1718452800, 'MMM yyyy')", "Jun 2024");
HIVE_FUNCTION(
    "unix_timestamp", ToUnixTime,
    "(time[, pattern]) - its seconds since 1970; NULL for text that does not fit the pattern",
    "('1970-01-02 +0000', 'yyyy-MM-dd Z')", "86400", .sees_instants = true);
HIVE_FUNCTION("to_unix_timestamp", ToUnixTime, "(time[, pattern]) - the same as unix_timestamp",
              "('1970-01-02 +0000', 'yyyy-MM-dd Z')", "86400", .sees_instants = true);
HIVE_FUNCTION("date_format", DateFormat,
              "(time, pattern) - the time as text, by a pattern of Java's SimpleDateFormat",
              "('2024-02-29', 'EEE, d MMM yyyy')", "Thu, 29 Feb 2024", .sees_instants = true);

}  // namespace hive
