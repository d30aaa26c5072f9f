// The casts in which the shell differs from DuckDB wherever they happen: in a query, a default, an
// ALTER TABLE or a file's reader.
#pragma once

#include <duckdb/function/cast/cast_function_set.hpp>
#include <string_view>

namespace udfkit::shell {

// Whether it may be a number in a spelling that DuckDB takes and Hive does not: 1e3, 0x1F or 1_000.
inline bool has_duckdb_spelling(std::string_view number) {
  return number.find_first_of("eExXbB_") != std::string_view::npos;
}

// A number, or its text, loses its fraction on the way to an integer, where DuckDB would round it.
void register_truncating_casts(duckdb::CastFunctionSet& casts);

// For nested values: that rule, numbers spelled as in Hive, and text and bytes that become each
// other as they are.
duckdb::BoundCastInfo nested_cast(duckdb::ClientContext& context, const duckdb::LogicalType& source,
                                  const duckdb::LogicalType& target);

}  // namespace udfkit::shell
