// How Hive converts text that stands beside another type. A constant takes a column's own type
// wherever that gives the same answer, so that a scan can still skip rows by their statistics.
#pragma once

#include "shell/sql/typed/binding.hpp"

namespace udfkit::shell {

using Operands = std::vector<Bound*>;

// For = and <: text is read as the number, date or timestamp that the other side is.
void convert_compared_text(duckdb::ClientContext& context, Bound& left, Bound& right);

// In a plain comparison of a column with a literal, Hive gives the literal the column's type.
// Returns false for a column of numbers and text that is no number: to Hive, = is then false, and
// not NULL.
bool fit_literal_to_column(duckdb::ClientContext& context, Bound& literal,
                           const duckdb::Expression& column);

// For IN, whose operand comes first: if any is text, numbers and dates are compared as text.
void convert_listed_text(duckdb::ClientContext& context, duck::Expressions& operands);

// For the branches of a choice: if any is text, all become text.
void convert_to_text_beside_text(duckdb::ClientContext& context, const Operands& operands);

}  // namespace udfkit::shell
