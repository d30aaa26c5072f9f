#pragma once

#include <charconv>
#include <map>
#include <string>

#include "text/fail.hpp"

namespace udfkit::loader {

inline double positive_setting(const std::map<std::string, std::string>& settings,
                               const std::string& key, std::string_view unit, double fallback) {
  const auto setting = settings.find(key);
  if (setting == settings.end()) return fallback;
  const std::string_view text = setting->second;
  double value = 0;
  if (std::from_chars(text.begin(), text.end(), value).ptr != text.end() ||
      !(0 < value && value < 1e9))
    fail("{} must be a number of {} above 0 and below a billion, but is '{}'", key, unit, text);
  return value;
}

}  // namespace udfkit::loader
