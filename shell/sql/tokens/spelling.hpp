// Quoting, and Hive's types in DuckDB's spelling.
#pragma once

#include <string>
#include <vector>

#include "udfkit/loader/tokens.hpp"

namespace udfkit::shell {

// In DuckDB's SQL.
std::string quoted_name(const std::string& name);
std::string quoted_text(const std::string& text);
// In the shell's SQL, as the user would type it.
std::string typed_text(const std::string& text);

// Takes a type in Hive's spelling and returns it in DuckDB's.
std::string take_type(loader::TokenCursor& cursor);

}  // namespace udfkit::shell
