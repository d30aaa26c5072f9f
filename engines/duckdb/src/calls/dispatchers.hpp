// The functions that DuckDB's catalog holds in place of udfkit's: one a kind, whose first argument
// is the real name. So a plugin never shadows a built-in inside DuckDB's own macros, and a view
// finds the current code each time it is bound.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "udfkit/loader/host.hpp"

namespace duckdb {
class AggregateFunction;
class ClientContext;
class ScalarFunction;
class TableFunction;
}  // namespace duckdb

namespace udfkit::duck {

inline constexpr const char* scalar_dispatcher = "udfkit_scalar";
inline constexpr const char* aggregate_dispatcher = "udfkit_aggregate";
// An aggregate's bind is not told about DISTINCT.
inline constexpr const char* distinct_dispatcher = "udfkit_distinct_aggregate";
// udfkit_table(name, is_outer, alias, column aliases... ORDER BY (SELECT arguments FROM input)).
// DuckDB would bind a subquery among the arguments, but leaves the ORDER BY to us.
inline constexpr const char* table_dispatcher = "udfkit_table";

duckdb::ScalarFunction make_scalar_dispatcher();
duckdb::AggregateFunction make_aggregate_dispatcher(bool is_distinct);
duckdb::TableFunction make_table_dispatcher();
// For a table function outside the shell. Like the first two, it can be registered under the
// function's own name.
duckdb::ScalarFunction make_list_dispatcher();

// An Error unless the DuckDB that runs is the release whose internal headers this was built with.
void require_duckdb_version();

// Makes the session's functions callable on this connection, through the dispatchers.
void attach_session(duckdb::ClientContext& context, std::shared_ptr<loader::Session> session);

loader::Session& session_of(duckdb::ClientContext& context);

// From now on, a prepared statement that mentions this name is bound again before each run.
void note_hidden_name(duckdb::ClientContext& context, const std::string& name);

// While it is set, each call that is bound adds its display string there.
void collect_display_strings(duckdb::ClientContext& context, std::vector<std::string>* strings);

}  // namespace udfkit::duck
