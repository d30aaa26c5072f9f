// The statements and clauses of Hive 2.3 that the shell lacks. Each is refused by name.
#pragma once

#include <string>
#include <string_view>

namespace udfkit::shell {

// The message for one of them. The remedy, which may be empty, says what to write instead.
std::string lacking(std::string_view name, std::string_view remedy);

// For any statement: throws if it is one of those, or has a clause that DuckDB would give another
// meaning.
void refuse_missing_statement(std::string_view statement);

// For a statement that DuckDB cannot parse: throws if it has one of the clauses.
void refuse_missing_clauses(std::string_view statement);

}  // namespace udfkit::shell
