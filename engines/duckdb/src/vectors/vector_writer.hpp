#pragma once

#include <duckdb/common/types/vector.hpp>
#include <span>

#include "udfkit/loader/column.hpp"

namespace udfkit::duck {

// Writes a result into a flat vector, from `offset` on. Strings that are parts of `arguments` are
// not copied; the vector keeps their memory alive.
void write_vector(const loader::ColumnView& column, duckdb::Vector& vector, duckdb::idx_t offset,
                  std::span<duckdb::Vector> arguments = {});

}  // namespace udfkit::duck
