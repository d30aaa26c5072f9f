// DuckDB's readers of text round a fraction into an integer column. So COPY ... FROM reads such a
// column as text, which sql/typed/implicit_casts then casts as it does any other value.
#pragma once

#include <duckdb/main/database.hpp>

namespace udfkit::shell {

void copy_integers_as_text(duckdb::DatabaseInstance& database);

}  // namespace udfkit::shell
