#pragma once

#include <duckdb/optimizer/optimizer_extension.hpp>

namespace udfkit::shell {

// For the casts that DuckDB adds by itself. A value that is stored is converted as in Hive, and
// text that is compared or computed with is never rounded to fit a number.
duckdb::OptimizerExtension make_implicit_cast_rules();

}  // namespace udfkit::shell
