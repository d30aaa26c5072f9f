// DuckDB's readers of text round a fraction into an integer column. So COPY ... FROM reads such a
// column as text, which is then cast as any other value is.
#pragma once

#include <duckdb/main/database.hpp>
#include <duckdb/planner/operator/logical_insert.hpp>

namespace udfkit::shell {

void copy_integers_as_text(duckdb::DatabaseInstance& database);

// Before the optimizer. It leaves any other INSERT as it is.
void cast_copied_columns(duckdb::Binder& binder, duckdb::LogicalInsert& insert);

}  // namespace udfkit::shell
