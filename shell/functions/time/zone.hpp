// Time zones, with the ids and the rules of java.util.TimeZone and the data of the system's tzdata.
#pragma once

#include <absl/time/time.h>

#include <vector>

#include "declare.hpp"

namespace hive {

// Times are in seconds since 1970, and offsets in seconds east of UTC.
class Zone {
 public:
  // Refuses an unknown id, which Java would take for GMT.
  explicit Zone(Text id);

  // The zone of the setting hive.local.time.zone, or else that of the process.
  static Zone of_session(const Host& host);

  int offset_at(std::int64_t instant) const {
    return changes_.empty() ? standard_offset_ : changing_offset_at(instant);
  }

  std::int64_t wall_time_of(std::int64_t instant) const { return instant + offset_at(instant); }

  // A time that the clocks skip is read with the offset from before, and one that they repeat with
  // the offset from after.
  std::int64_t instant_of(std::int64_t wall_time) const {
    constexpr int beyond_any_offset = 18 * 3600;
    return wall_time - offset_at(wall_time - offset_at(wall_time + beyond_any_offset));
  }

  // Under today's law.
  int standard_offset() const { return standard_offset_; }
  Text standard_abbreviation() const { return standard_abbreviation_; }

  const absl::TimeZone& rules() const { return rules_; }
  Text id() const { return id_; }
  // Whether its id is such as GMT+8.
  bool is_custom() const { return is_custom_; }

 private:
  struct Change {
    std::int64_t instant;
    int offset;
  };

  explicit Zone(absl::TimeZone rules);
  int changing_offset_at(std::int64_t instant) const;

  absl::TimeZone rules_;
  std::string id_;
  bool is_custom_ = false;
  int standard_offset_ = 0;
  std::string standard_abbreviation_;
  // Abseil works out the whole civil time at each look-up, so the offsets are copied out of it.
  std::vector<Change> changes_;
};

}  // namespace hive
