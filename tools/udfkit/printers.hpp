#pragma once

#include <memory>

#include "options.hpp"
#include "shell/engine.hpp"
#include "terminal.hpp"

namespace udfkit::tool {

// A printer serves one statement.
std::unique_ptr<shell::ResultSink> make_printer(Format format, Terminal& terminal);

std::unique_ptr<shell::ResultSink> make_table_printer(Terminal& terminal);

}  // namespace udfkit::tool
