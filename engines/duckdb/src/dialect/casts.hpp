// The casts in which the shell differs from DuckDB wherever they happen: in a query, a default, an
// ALTER TABLE or a file's reader.
#pragma once

#include <duckdb/function/cast/cast_function_set.hpp>

namespace udfkit::duck {

// A number, or its text, loses its fraction on the way to an integer, where DuckDB would round it.
void register_truncating_casts(duckdb::CastFunctionSet& casts);

// For nested values: that rule, numbers spelled as in Hive, and text and bytes that become each
// other as they are.
duckdb::BoundCastInfo nested_cast(duckdb::ClientContext& context, const duckdb::LogicalType& source,
                                  const duckdb::LogicalType& target);

}  // namespace udfkit::duck
