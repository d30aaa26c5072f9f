#pragma once

#include <duckdb/main/query_result.hpp>

#include "shell/engine.hpp"

namespace udfkit::shell {

// Streams a query's rows to the sink. A failure on the way is DuckDB's exception.
void send_rows(duckdb::ClientContext& context, duckdb::QueryResult& result, ResultSink& sink);

// The text of an EXPLAIN.
std::vector<std::string> plan_lines(duckdb::QueryResult& result);

}  // namespace udfkit::shell
