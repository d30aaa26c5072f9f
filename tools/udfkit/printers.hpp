#pragma once

#include <memory>

#include "options.hpp"
#include "terminal.hpp"
#include "udfkit/duckdb/engine.hpp"

namespace udfkit::tool {

// A printer serves one statement.
std::unique_ptr<duck::ResultSink> make_printer(Format format, Terminal& terminal);

std::unique_ptr<duck::ResultSink> make_table_printer(Terminal& terminal);

}  // namespace udfkit::tool
