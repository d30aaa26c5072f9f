// Gives one parsed node the meaning that Hive has for it. Each says whether it changed anything.
#pragma once

#include "parsed/walker.hpp"
#include "shell/sql/tokens/translation.hpp"

namespace udfkit::shell {

// For casts, subscripts and operators.
bool apply_hive_syntax(duck::ExpressionPointer& expression, const Translation& translation);

// For the cast that DuckDB's parser makes of ALTER COLUMN ... TYPE.
void apply_hive_conversion(duckdb::SQLStatement& statement);

// For a column that is printed.
bool apply_hive_printing(duck::ExpressionPointer& output);

// For a call by one of udfkit/duckdb/hive_names.hpp.
bool apply_hive_name(duck::ExpressionPointer& call);

}  // namespace udfkit::shell
