// Which names a statement may mean as columns of a file. A reader needs them where only the query
// can tell whether the first row is a header.
#pragma once

#include "parsed/walker.hpp"

namespace udfkit::shell {

// Gives each call of csv_file and json_file the option names_used.
void tell_readers_of_names(duckdb::SQLStatement& statement);

}  // namespace udfkit::shell
