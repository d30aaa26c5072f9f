#pragma once

#include <functional>

#include "shell/sql/tokens/translation.hpp"

namespace duckdb {
class SQLStatement;
}

namespace udfkit::shell {

// Whether DuckDB has a function in just that place.
using HasFunction = std::function<bool(const std::string& catalog, const std::string& schema,
                                       const std::string& name)>;

// Points each call of one of the session's functions at its dispatcher, and gives the rest Hive's
// meaning. Result columns keep the names that they have as typed.
void rewrite_calls(duckdb::SQLStatement& statement, const Translation& translation,
                   const loader::Session& session, const HasFunction& has_function);

}  // namespace udfkit::shell
