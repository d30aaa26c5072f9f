#pragma once

#include <functional>

#include "shell/sql/tokens/translation.hpp"
#include "shell/sql/tree/macro.hpp"

namespace udfkit::shell {

// Whether DuckDB has a function in just that place.
using HasFunction = std::function<bool(const std::string& catalog, const std::string& schema,
                                       const std::string& name)>;

// All that the name of a call may mean.
struct Callables {
  const loader::Session& session;
  const MacroMap& macros;
  HasFunction has_function;
};

// Points each call of one of the session's functions at its dispatcher, writes macros out, and
// gives the rest Hive's meaning. Result columns keep the names that they have as typed.
void rewrite_calls(duckdb::SQLStatement& statement, const Translation& translation,
                   const Callables& callables);

// The same for a macro's body. As in Hive, it keeps the built-ins that it calls, whatever takes
// their names later.
void rewrite_body(duck::ExpressionPointer& body, const Translation& translation,
                  const Callables& callables);

}  // namespace udfkit::shell
