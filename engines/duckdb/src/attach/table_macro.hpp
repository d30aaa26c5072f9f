// In FROM, a table function is a macro: FROM f(a, b) is the rows of the list f(a, b).
#pragma once

#include <duckdb/parser/parsed_data/create_macro_info.hpp>

namespace udfkit::duck {

duckdb::unique_ptr<duckdb::CreateMacroInfo> make_table_macro(const std::string& name);

}  // namespace udfkit::duck
