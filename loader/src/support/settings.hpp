#pragma once

#include <unistd.h>

#include <map>
#include <string>

#include "support/fail.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::loader {

inline double physical_memory_mib() {
  return static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 20);
}

inline double positive_setting(const std::map<std::string, std::string>& settings,
                               const std::string& key, std::string_view unit, double fallback) {
  const auto setting = settings.find(key);
  if (setting == settings.end()) return fallback;
  const std::string_view text = setting->second;
  const double value = parse_number<double>(text).value_or(0);
  if (!(0 < value && value < 1e9))
    fail("{} must be a number of {} above 0 and below a billion, but is '{}'", key, unit, text);
  return value;
}

}  // namespace udfkit::loader
