// What the shell does with each function name that Hive and DuckDB share, and with Hive's own.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace udfkit::shell {

struct HiveName {
  enum class Treatment {
    Same,        // DuckDB's gives Hive's answer, or an error.
    Plugin,      // hive.so has it.
    Expression,  // `text` is DuckDB's SQL, with $1 for the first argument or $0 for the whole call.
    Refused,     // `text` says how Hive's differs.
  };

  std::string_view name;
  Treatment treatment;
  std::string_view text = {};
};

// What Hive calls floor(x TO DAY) and its kin.
inline constexpr std::string_view floor_functions[] = {
    "floor_year", "floor_quarter", "floor_month",  "floor_week",
    "floor_day",  "floor_hour",    "floor_minute", "floor_second"};

std::span<const HiveName> hive_names();

// Null if the name, in lower case, is none of them.
const HiveName* find_hive_name(std::string_view name);

// The message for an unknown name, in lower case, that Hive has. To suggest the nearest name would
// mislead: reflect is no reflect2.
std::optional<std::string> explain_if_only_in_hive(std::string_view name);

}  // namespace udfkit::shell
