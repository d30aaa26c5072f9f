// Rewriting a parsed expression by a pattern in DuckDB's SQL. The result keeps the alias and the
// place of what it replaces.
#pragma once

#include <string_view>

#include "parsed/walker.hpp"

namespace udfkit::shell {

using Parts = duckdb::vector<duck::ExpressionPointer>;

// Puts the parts in the places of $1, $2 and so on, or the expression itself in that of $0.
void replace(duck::ExpressionPointer& expression, std::string_view pattern, Parts parts);

void wrap(duck::ExpressionPointer& expression, std::string_view pattern);

void replace_by_call(duck::ExpressionPointer& expression, const std::string& name, Parts arguments);

// Makes errors in any part of the expression point at this place of the statement.
void move_to(duckdb::ParsedExpression& expression, duckdb::optional_idx place);

// Whether it costs nothing to evaluate it twice.
bool is_plain_value(const duckdb::ParsedExpression& expression);

template <class... Each>
Parts parts_of(Each... each) {
  Parts parts;
  (parts.push_back(std::move(each)), ...);
  return parts;
}

}  // namespace udfkit::shell
