// The patterns of java.text.SimpleDateFormat, cut into their fields.
#pragma once

#include <vector>

#include "declare.hpp"

namespace hive {

// A run of one letter, such as yyyy, with the plain text that follows it.
struct DateField {
  char letter;
  std::size_t count;
  std::string text_after;

  bool is_number() const;
};

struct DatePattern {
  explicit DatePattern(Text pattern);

  std::string text_before;
  std::vector<DateField> fields;
};

// What is thrown for a pattern that Java refuses too.
struct BadDatePattern : Error {
  using Error::Error;
};

inline constexpr Text default_date_pattern = "yyyy-MM-dd HH:mm:ss";

}  // namespace hive
