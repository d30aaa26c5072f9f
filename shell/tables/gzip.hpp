#pragma once

#include <duckdb/common/file_system.hpp>

namespace udfkit::shell {

// Makes all of DuckDB's readers fail on a gzip file that is cut short or damaged. By itself DuckDB
// reads as far as it gets, and checks no checksum.
void check_gzip_files(duckdb::FileSystem& files);

}  // namespace udfkit::shell
