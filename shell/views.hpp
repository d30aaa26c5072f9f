#pragma once

#include <duckdb/common/error_data.hpp>
#include <duckdb/main/client_context.hpp>

namespace udfkit::shell {

// DuckDB refuses a view whose types have changed since it was made, as they do with a function's
// new code. After that error, this gives views their present types. Returns whether it changed any.
bool update_types_of_views(duckdb::ClientContext& context, const duckdb::ErrorData& error);

}  // namespace udfkit::shell
