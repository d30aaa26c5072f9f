#pragma once

#include "udfkit/duckdb/engine.hpp"

namespace udfkit::bench {

// Adds the tutorial's logic as functions written against DuckDB's internals, named native_*.
void add_native_functions(duck::Engine& engine);

}  // namespace udfkit::bench
