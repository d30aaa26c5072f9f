// Hive's meaning where it depends on types, and so is known only when a query is bound.
#pragma once

#include <duckdb/function/scalar_function.hpp>
#include <vector>

#include "shell/sql/typed/closure.hpp"

namespace udfkit::shell {

// udfkit_cast(x, NULL::type) and udfkit_try_cast   CAST and TRY_CAST
// udfkit_text(x)                                   an operand of ||
// udfkit_number(x)                                 an argument of arithmetic, which may be text
// udfkit_beside_int(x)                             the same where the other is an int literal
// udfkit_summand(x)                                the same for the argument of sum
// udfkit_divide(a, b)                              a / b, where decimals stay decimals
// udfkit_shortest(x)                               a constant decimal without the zeros at its end
// udfkit_narrow(x)                                 a HUGEINT as a BIGINT
// udfkit_subscript(x, i)                           x[i], where an array counts from 0
// udfkit_quotient(a, b)                            a DIV b
// udfkit_extract('unit', x)                        EXTRACT(unit FROM x)
// udfkit_sortable(array)                           the argument of sort_array, which holds no map
// udfkit_row(a, ...)                               a struct of them, or NULL if any is NULL
std::vector<duckdb::ScalarFunction> make_typed_functions();

// What the CAST of a query does.
Bound cast_as_hive(duckdb::ClientContext& context, Bound value, const duckdb::LogicalType& target,
                   bool is_try);

}  // namespace udfkit::shell
