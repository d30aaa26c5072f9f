// The English names of time zones, for the pattern letter z. Only the common ones are known, and
// any other is an error.
#pragma once

#include "zone.hpp"

namespace hive {

struct ZoneNames;

class ZoneNamer {
 public:
  // The zone must outlive this.
  explicit ZoneNamer(const Zone& zone);

  // Not for a custom zone, whose name is its offset.
  Text name_at(std::int64_t instant, bool is_long) const;

  // Takes a name off the start of the text, and gives its offset. The zone's own names come first,
  // so CST is China's in Shanghai.
  std::optional<int> take_name(Text& text) const;

 private:
  const Zone* zone_;
  const ZoneNames* own_names_ = nullptr;
};

}  // namespace hive
