// Writes times as java.text.SimpleDateFormat does in the US locale.
#pragma once

#include "date_pattern.hpp"
#include "zone_names.hpp"

namespace hive {

// A result is valid until the next.
class DateFormatter {
 public:
  // The zone must outlive this.
  DateFormatter(Text pattern, const Zone& zone);

  Text format_instant(std::int64_t second, int millisecond = 0);
  Text format(Instant instant);
  Text format(Timestamp wall_time);

 private:
  struct Time;

  Text write(std::int64_t wall_second, int millisecond, int offset);
  char* write_field(char* out, const DateField& field, const Time& time) const;

  DatePattern pattern_;
  const Zone* zone_;
  ZoneNamer namer_;
  bool shows_zone_ = false;
  std::string buffer_;  // It has room for the longest result.
};

}  // namespace hive
