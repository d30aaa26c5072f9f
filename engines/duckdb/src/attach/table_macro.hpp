// In FROM, a table function is a macro: FROM f(a, b) is the rows of the list f(a, b).
#pragma once

#include <duckdb/parser/parsed_data/create_macro_info.hpp>

namespace udfkit::duck {

duckdb::unique_ptr<duckdb::CreateMacroInfo> make_table_macro(const std::string& name);

// DuckDB ignores WITH ORDINALITY on a macro, and does not tell the macro. So this looks at the
// query's text, and throws if it has those words after a call of the function.
void refuse_ordinality(const std::string& query, const std::string& name);

}  // namespace udfkit::duck
