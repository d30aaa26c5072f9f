// A plugin that needs revision 2 of the ABI.
#include <udfkit/udfkit.hpp>

namespace instants {

using namespace udfkit;

constexpr std::int64_t per_hour = 3'600'000'000;

struct HourLater {
  static Instant evaluate(Instant moment) { return {moment.microseconds + per_hour}; }
};

struct HoursAhead {
  static std::int64_t evaluate(Timestamp local, Instant moment) {
    return (local.microseconds - moment.microseconds) / per_hour;
  }
};

struct Shown {
  static std::string evaluate(Value value) {
    return value.type().spelling() + " " + text_of(value);
  }
};

struct IsEarlier {
  static bool evaluate(Value left, Value right) { return left < right; }
};

}  // namespace instants

UDFKIT_PLUGIN("instants", "1.0");
UDFKIT_FUNCTION(instants::HourLater, .name = "hour_later");
UDFKIT_FUNCTION(instants::HoursAhead, .name = "hours_ahead");
UDFKIT_FUNCTION(instants::Shown, .name = "shown", .sees_instants = true);
UDFKIT_FUNCTION(instants::IsEarlier, .name = "is_earlier", .sees_instants = true);
