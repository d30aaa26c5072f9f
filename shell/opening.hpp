#pragma once

#include <duckdb/main/database.hpp>
#include <filesystem>

#include "udfkit/loader/host.hpp"

namespace udfkit::shell {

// A DuckDB with the shell's functions and rules. Without a file it lives in memory.
duckdb::DuckDB open_database(const loader::Host& host, const std::filesystem::path& data_file);

}  // namespace udfkit::shell
