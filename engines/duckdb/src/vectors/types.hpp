// Between DuckDB's types and the ABI's.
#pragma once

#include <duckdb/common/types.hpp>

#include "udfkit/loader/type.hpp"

namespace udfkit::duck {

// What to cast an argument to so that the ABI has its type. An Error names the cast to write where
// there is no obvious one.
duckdb::LogicalType argument_type_for(const duckdb::LogicalType& type);

// The same for printing, which loses nothing and refuses nothing.
duckdb::LogicalType printable_type_for(const duckdb::LogicalType& type);

// For a type that one of the two above returned.
loader::Type to_loader_type(const duckdb::LogicalType& type);

duckdb::LogicalType to_duckdb_type(const loader::Type& type);

}  // namespace udfkit::duck
