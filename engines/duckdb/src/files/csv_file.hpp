// csv_file(path, options...), which a bare `FROM 'file.csv'` stands for. It gives DuckDB's reader a
// layout and types under which no value changes.
#pragma once

#include <duckdb/function/scalar_function.hpp>
#include <duckdb/function/table_function.hpp>

namespace udfkit::duck {

duckdb::TableFunction make_csv_file_function();

// udfkit_shape(cell), for the pass that chooses the types.
duckdb::ScalarFunction make_shape_function();

}  // namespace udfkit::duck
