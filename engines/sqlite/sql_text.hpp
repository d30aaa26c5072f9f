// Calls in the text of an SQL statement, as SQLite's grammar has them.
#pragma once

#include <string_view>
#include <vector>

namespace udfkit::sqlite {

struct CallInText {
  bool is_quoted = false;
  // It stands in a subquery of FROM or WITH that SQLite may merge with the query around it.
  bool may_be_merged = false;
};

// `name` is in lower case. Comments and literals hold no calls.
std::vector<CallInText> calls_in(std::string_view sql, std::string_view name);

}  // namespace udfkit::sqlite
