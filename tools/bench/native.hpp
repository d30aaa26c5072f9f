#pragma once

#include "shell/engine.hpp"

namespace udfkit::bench {

// Adds the tutorial's logic as functions written against DuckDB's internals, named native_*.
void add_native_functions(shell::Engine& engine);

}  // namespace udfkit::bench
