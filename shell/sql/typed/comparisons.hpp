// Comparisons and choices, in which Hive converts text that stands beside another type. Each binds
// to DuckDB's own kind of expression, so that joins and scans can use it.
#pragma once

#include <duckdb/function/scalar_function.hpp>
#include <vector>

namespace udfkit::shell {

// udfkit_compare('<', a, b)         and =, !=, <=, >, >=, 'distinct' and 'not distinct'
// udfkit_between(x, low, high)
// udfkit_in(x, a, ...)              and udfkit_not_in; also one test of CASE x WHEN a
// udfkit_any(x, NULL IN (query))    x IN (query), where the query is a plain SELECT of one column
// udfkit_coalesce(a, ...)
// udfkit_case(when, then, ..., else)
std::vector<duckdb::ScalarFunction> make_comparison_functions();

}  // namespace udfkit::shell
