// Gives one parsed node the meaning that Hive has for it. Each says whether it changed anything.
#pragma once

#include "parsed/walker.hpp"
#include "shell/sql/tokens/translation.hpp"

namespace udfkit::shell {

// Gives DIV and ~ their own names back, in place of those by which they were parsed.
void restore_operator(duckdb::ParsedExpression& expression, const Translation& translation);

// For casts, subscripts and operators.
bool apply_hive_syntax(duck::ExpressionPointer& expression, const Translation& translation);

// For the cast that DuckDB's parser makes of ALTER COLUMN ... TYPE.
void apply_hive_conversion(duckdb::SQLStatement& statement);

// For a column that is printed.
bool apply_hive_printing(duck::ExpressionPointer& output);

// For a call of one of hive.so's scalars, which knows no char(n), once it has been dispatched.
void apply_to_chars(duck::ExpressionPointer& call, const std::string& name);

// For a call by one of the names of hive_names.hpp.
bool apply_hive_name(duck::ExpressionPointer& call);

}  // namespace udfkit::shell
