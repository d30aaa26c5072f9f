// Moves a time on the wall between UTC and another zone.
#include <cmath>
#include <map>

#include "moments.hpp"
#include "zone.hpp"

namespace hive {
namespace {

// A column may name another zone on each row. There are only some thousands of ids.
class LoadedZones {
 public:
  const Zone& find(Text id) {
    if (last_ == nullptr || id != last_->id()) {
      auto found = zones_.find(id);
      if (found == zones_.end()) found = zones_.emplace(id, Zone(id)).first;
      last_ = &found->second;
    }
    return *last_;
  }

 private:
  std::map<std::string, Zone, std::less<>> zones_;
  const Zone* last_ = nullptr;
};

template <class T>
concept MomentOrCount = Moment<T> || std::same_as<T, std::int64_t> || std::same_as<T, double>;

// As in Hive's cast to a timestamp, a whole number counts milliseconds and any other seconds.
Instant instant_of_count(std::int64_t milliseconds) {
  std::int64_t microseconds = 0;
  if (__builtin_mul_overflow(milliseconds, 1000, &microseconds)) refuse_far_date();
  return {checked_time({microseconds})};
}

Instant instant_of_count(double seconds) {
  const double whole = std::floor(seconds);
  if (!(std::abs(whole) < 1e12)) refuse_far_date();
  return {checked_time({static_cast<std::int64_t>(whole) * microseconds_per_second +
                        std::llround((seconds - whole) * microseconds_per_second)})};
}

template <std::int64_t (Zone::*Shift)(std::int64_t) const>
class ShiftZone {
 public:
  static void convert(const Call& call) {
    if (call.type(0).id() == TypeId::Boolean) call.refuse_type(0, "a timestamp");
    if (!call.type(0).is_number()) convert_to_moment(call, 0);
  }

  void initialize(const Call& call) {
    if (call.type(0).is_number()) session_zone_ = Zone::of_session(call.host());
  }

  template <MomentOrCount T>
  std::optional<Timestamp> evaluate(T value, Text zone) {
    if constexpr (Moment<T>) {
      if (const auto time = timestamp_of(value))
        return shift(split_seconds(time->microseconds), zone);
      return std::nullopt;
    } else {
      const SplitTime time = split_seconds(instant_of_count(value).microseconds);
      return shift({session_zone_.wall_time_of(time.second), time.microsecond}, zone);
    }
  }

 private:
  Timestamp shift(SplitTime time, Text zone) {
    return {(zones_.find(zone).*Shift)(time.second) * microseconds_per_second + time.microsecond};
  }

  LoadedZones zones_;
  Zone session_zone_{"UTC"};
};

}  // namespace

HIVE_FUNCTION("from_utc_timestamp", ShiftZone<&Zone::wall_time_of>,
              "(time, zone) - what the zone's clocks show at that time in UTC",
              "('2024-02-29 20:00:00', 'GMT+8')", "2024-03-01 04:00:00");
HIVE_FUNCTION("to_utc_timestamp", ShiftZone<&Zone::instant_of>,
              "(time, zone) - the time in UTC at which the zone's clocks show that",
              "('2024-03-01 04:00:00', 'GMT+8')", "2024-02-29 20:00:00");

}  // namespace hive
