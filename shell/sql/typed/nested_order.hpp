// To Hive, a NULL inside a struct or an array is less than any value, except in min. To DuckDB it
// is always greater.
#pragma once

#include <duckdb/function/scalar_function.hpp>
#include <duckdb/optimizer/optimizer_extension.hpp>

namespace udfkit::shell {

// udfkit_sorted(array) is Hive's sort_array, and udfkit_unkeyed(max(udfkit_keyed(x))) its max.
std::vector<duckdb::ScalarFunction> make_nested_order_functions();

// Gives Hive's order to every ORDER BY.
duckdb::OptimizerExtension make_nested_order_rules();

}  // namespace udfkit::shell
