#pragma once

#include <duckdb/optimizer/optimizer_extension.hpp>

namespace udfkit::shell {

// Some of Hive's functions only wrap, test or choose their arguments. Once such a call is checked
// and typed, DuckDB's own operator takes its place: that copies no value, and the optimizer can see
// through it.
duckdb::OptimizerExtension make_equivalent_rules();

}  // namespace udfkit::shell
