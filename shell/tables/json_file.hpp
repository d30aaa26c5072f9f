// json_file(path, options...), which a bare `FROM 'file.json'` stands for. It gives DuckDB's reader
// types under which no value changes.
#pragma once

#include <duckdb/function/scalar_function.hpp>
#include <duckdb/function/table_function.hpp>

namespace udfkit::shell {

duckdb::TableFunction make_json_file_function();

// udfkit_json_member(record, key), for the values that DuckDB's reader would change.
duckdb::ScalarFunction make_json_member_function();

}  // namespace udfkit::shell
