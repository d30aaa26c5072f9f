// The text of SHOW FUNCTIONS and DESCRIBE FUNCTION.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "udfkit/loader/manifest.hpp"

namespace udfkit::loader {

// Hive's patterns of all versions: * or % for any run, . for any character, [a-c] for a class, and
// | between alternatives. Case is ignored, and _ is itself.
bool matches_pattern(std::string_view name, std::string_view pattern);

// Adds text line by line, with the name in place of _FUNC_.
void add_lines(std::vector<std::string>& lines, std::string_view text, std::string_view name);

void add_summary(std::vector<std::string>& lines, std::string_view summary, std::string_view name);

// The help, the examples and the signatures.
void add_details(std::vector<std::string>& lines, const ClassInfo& info, std::string_view name);

}  // namespace udfkit::loader
