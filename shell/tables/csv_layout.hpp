// Finds a CSV file's separator, title and header from its first lines, or says why it cannot.
#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "shell/tables/file_call.hpp"

namespace udfkit::shell {

struct CsvLayout {
  char separator = ',';
  bool has_quotes = true;
  bool has_header = false;
  bool has_space_after_separator = false;
  std::size_t skipped_rows = 0;
  std::vector<std::string> names;  // Empty for a column that has none.

  // Of the rows below the first, as far as they were seen. DuckDB must find some too.
  bool has_more_rows = false;

  bool is_like(const CsvLayout& other) const {
    const auto tied = [](const CsvLayout& each) {
      return std::tie(each.separator, each.has_quotes, each.has_header,
                      each.has_space_after_separator, each.skipped_rows, each.names);
    };
    return tied(*this) == tied(other);
  }
};

// The file alone decides which rows are data. Where it does not tell, a query that names a cell of
// the first row gets that row as the header, and any other query gets an error.
CsvLayout find_layout(const FileCall& call, const std::string& path);

}  // namespace udfkit::shell
