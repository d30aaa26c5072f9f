// csv_file(path, options...), which a bare `FROM 'file.csv'` stands for. It gives DuckDB's reader a
// layout and types under which no value changes.
#pragma once

#include <duckdb/function/table_function.hpp>

namespace udfkit::shell {

duckdb::TableFunction make_csv_file_function();

}  // namespace udfkit::shell
