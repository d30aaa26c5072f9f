// The calls of Hive's macros. A body is bound with its parameters' declared types, apart from the
// query around it, so that it can capture none of that query's names.
#pragma once

#include <duckdb/function/scalar_function.hpp>
#include <vector>

namespace udfkit::shell {

// udfkit_macro(body, argument, ...)    the body, with each argument evaluated once
// udfkit_parameter(i, NULL::type)      in the body: argument i, counted from 0
// udfkit_argument(x, NULL::type)       a cast in which the fields of a struct go by position
std::vector<duckdb::ScalarFunction> make_macro_functions();

}  // namespace udfkit::shell
