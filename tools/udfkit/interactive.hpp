#pragma once

#include "runner.hpp"

namespace udfkit::tool {

// Reads and runs statements until the user quits.
void run_interactively(Runner& runner, const loader::Session& session, const Options& options);

}  // namespace udfkit::tool
