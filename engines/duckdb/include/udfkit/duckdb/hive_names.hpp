// What the shell does with each function name that Hive and DuckDB share, and with Hive's own.
#pragma once

#include <span>
#include <string_view>

#include "udfkit/loader/host.hpp"

namespace udfkit::duck {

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

std::span<const HiveName> hive_names();

// Null if the name, in lower case, is none of them.
const HiveName* find_hive_name(std::string_view name);

// An Error if Hive has a function of this name and the session has none. To suggest the nearest
// name would mislead: fmod is no pmod.
void refuse_if_only_in_hive(const loader::Session& session, std::string_view name);

}  // namespace udfkit::duck
