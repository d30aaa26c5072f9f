#pragma once

#include "sql/translation.hpp"

namespace duckdb {
class SQLStatement;
}

namespace udfkit::duck {

// Points each call of one of the session's functions at its dispatcher, and gives the rest Hive's
// meaning. Result columns keep the names that they have as typed.
void rewrite_calls(duckdb::SQLStatement& statement, const Translation& translation,
                   const loader::Session& session);

}  // namespace udfkit::duck
