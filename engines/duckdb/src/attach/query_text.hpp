// What DuckDB does not tell a function as it binds it, but the query's text shows.
#pragma once

#include <string>

namespace udfkit::duck {

// Throws if the query has WITH ORDINALITY after a call of the function. DuckDB ignores those words
// on a macro.
void refuse_ordinality(const std::string& query, const std::string& name);

// Throws if the query does not name the function, but has syntax for which DuckDB calls whatever
// has that name.
void refuse_call_by_syntax(const std::string& query, const std::string& name);

}  // namespace udfkit::duck
