// From the shell's SQL to text that DuckDB's parser accepts. What that parser cannot say is marked
// with names that start with `mark`, for rewrite.hpp to finish.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "udfkit/loader/host.hpp"
#include "udfkit/loader/tokens.hpp"

namespace duckdb {
class ParsedExpression;
}

namespace udfkit::shell {

inline constexpr std::string_view mark = "udfkit:";
// CROSS JOIN "udfkit:lateral view"(name, is_outer, arguments...) alias(columns...)
inline constexpr std::string_view lateral_view_mark = "udfkit:lateral view";
// Between the names of `AS (a, b)`, which become one alias.
inline constexpr char alias_separator = '\x1F';

// RLIKE becomes this, which binds as tightly. The comment tells it from one that the user typed.
inline constexpr std::string_view rlike_operator = "SIMILAR /**/ TO";
// The same for DIV, and for ~, which to DuckDB binds more loosely than arithmetic.
inline constexpr std::string_view div_operator = "// /**/";
inline constexpr std::string_view complement_operator = "+ /**/";

struct Translation {
  std::string sql;
  // Where each piece starts in `sql`, and where in the statement as typed.
  std::vector<std::pair<std::size_t, std::size_t>> origins;

  // Each name before a dot, in lower case: it may be a database.
  std::set<std::string> qualifiers;

  std::size_t typed_position(std::size_t position) const;
  // Whether an expression was typed so. The parser makes others of its own, as for EXTRACT.
  bool has_at(const duckdb::ParsedExpression& expression, std::string_view start) const;
};

using IsMacro = std::function<bool(const std::string& name)>;

// Of all the cursor's tokens.
Translation translate(loader::TokenCursor statement, const loader::Session& session,
                      const IsMacro& is_macro);

}  // namespace udfkit::shell
