// Changes the catalog from another process, which is killed again and again.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "udfkit/loader/host.hpp"

namespace udfkit::suite {

// Runs the statements in turn in children of this process, and `query` over and over meanwhile. It
// ends once 200 statements have succeeded, 10 children are killed and `query` has said that it has
// seen enough. An Error if a statement fails, or if `query` is never satisfied.
void query_during_upgrades(loader::Session& session, const std::vector<std::string>& statements,
                           const std::function<bool()>& query);

}  // namespace udfkit::suite
