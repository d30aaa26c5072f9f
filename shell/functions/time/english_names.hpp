// The words of dates in Java's US locale. A short name is the first three letters.
#pragma once

#include <algorithm>

#include "declare.hpp"

namespace hive {

inline constexpr Text month_names[] = {"January",   "February", "March",    "April",
                                       "May",       "June",     "July",     "August",
                                       "September", "October",  "November", "December"};
inline constexpr Text weekday_names[] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                         "Thursday", "Friday", "Saturday"};
inline constexpr Text era_names[] = {"BC", "AD"};
inline constexpr Text half_day_names[] = {"AM", "PM"};
inline constexpr std::size_t short_name_size = 3;

inline bool starts_in_any_case(Text text, Text start) {
  const auto lower = [](char c) { return 'A' <= c && c <= 'Z' ? c | 0x20 : c; };
  return std::ranges::equal(text.substr(0, start.size()), start, {}, lower, lower);
}

}  // namespace hive
