#pragma once

#include <string_view>

namespace udfkit::shell {

// For a statement that DuckDB cannot parse: throws if it has a clause of Hive's that the shell
// lacks.
void refuse_missing_clauses(std::string_view statement);

}  // namespace udfkit::shell
