// Reads times as java.text.SimpleDateFormat does in the US locale, except that a field out of its
// range gives nothing. Java's calendar would roll it over.
#pragma once

#include "date_pattern.hpp"
#include "parsed_time.hpp"
#include "zone_names.hpp"

namespace hive {

class DateParser {
 public:
  // The zone must outlive this.
  DateParser(Text pattern, const Zone& zone);

  // Gives milliseconds since 1970. What follows the last field is ignored.
  std::optional<std::int64_t> parse(Text text) const;

 private:
  struct Step {
    DateField field;
    bool is_number;
    // With another number right after it, a number has no more characters than it has letters.
    bool has_fixed_width;
    int ParsedTime::*target;
  };

  DateParser(const DatePattern& pattern, const Zone& zone);
  bool take_field(Text& text, const Step& step, ParsedTime& time) const;
  std::optional<std::int64_t> instant_of(const ParsedTime& time) const;

  std::string text_before_;
  std::vector<Step> steps_;
  TimeResolver resolver_;
  bool has_offset_ = false;
  const Zone* zone_;
  ZoneNamer namer_;
  // A year of two digits lies in the century that started 80 years ago.
  int century_start_year_ = 0;
  std::int64_t century_start_ = 0;
};

}  // namespace hive
