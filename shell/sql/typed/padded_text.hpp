// Hive's char(n). A value is kept without the spaces at its end, which is how Hive compares it and
// passes it to functions. Its type has a note of n, so that it can be padded when it is printed.
#pragma once

#include <duckdb/function/cast/cast_function_set.hpp>

#include "shell/sql/typed/binding.hpp"

namespace udfkit::shell {

// udfkit_char(text, n)
// udfkit_of_chars(call)    a call of upper, lower or concat, which makes a char of chars
// udfkit_padded(x)         an argument of printf, which gets a char with its spaces
// udfkit_no_char(x)        an argument of hash or a mask, which Hive treats apart if a char
std::vector<duckdb::ScalarFunction> make_char_functions();

// Lets a char go wherever DuckDB takes text.
void register_char_casts(duckdb::CastFunctionSet& casts);

// Nothing for any type but char(n).
std::optional<std::int32_t> char_length_of(const duckdb::LogicalType& type);

// A char(n) with its spaces, and any other value as it is.
Bound padded(Bound value);

}  // namespace udfkit::shell
