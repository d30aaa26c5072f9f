#pragma once

#include <string>

namespace duckdb {
class ClientContext;
}

namespace udfkit::duck {

// Some of DuckDB's functions are macros over others, as geomean is over avg and ln, and would call
// whatever has those names. This ties them to the built-in function of this name. Returns whether
// there is one.
bool tie_macros_to_built_in(duckdb::ClientContext& context, const std::string& name);

}  // namespace udfkit::duck
