#pragma once

#include <map>
#include <string>

#include "udfkit/loader/host.hpp"

namespace duckdb {
class DatabaseInstance;
}

namespace udfkit::shell {

// DuckDB's own functions, as it documents them.
std::map<std::string, loader::EngineFunction> list_built_ins(duckdb::DatabaseInstance& database);

}  // namespace udfkit::shell
