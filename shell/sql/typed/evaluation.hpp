// Hive evaluates an operand once, and skips a call whose result cannot matter. DuckDB does neither.
#pragma once

#include <duckdb/function/scalar_function.hpp>
#include <duckdb/optimizer/optimizer_extension.hpp>
#include <vector>

namespace udfkit::shell {

// In udfkit_once(body), all the udfkit_operand(x) of the body are one evaluation of x. They are for
// the copies that DuckDB's parser and macros make.
std::vector<duckdb::ScalarFunction> make_once_functions();

// For IN, AND, OR, coalesce and nvl.
duckdb::OptimizerExtension make_evaluation_rules();

}  // namespace udfkit::shell
