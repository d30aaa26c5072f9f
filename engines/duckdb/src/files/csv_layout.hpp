// Finds a CSV file's separator, title and header from its first lines, or says why it cannot.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

namespace udfkit::duck {

// What the user has said.
struct CsvHints {
  std::optional<char> separator;
  std::optional<bool> has_quotes;
  std::optional<bool> has_header;
  std::optional<std::size_t> skipped_rows;
  std::set<std::string> names_in_query;  // In lower case.
};

struct CsvLayout {
  char separator = ',';
  bool has_quotes = true;
  bool has_header = false;
  std::size_t skipped_rows = 0;
  std::vector<std::string> names;  // Empty for a column that has none.

  // Of the rows below the first, as far as they were seen. DuckDB must find some too.
  bool has_more_rows = false;

  bool is_like(const CsvLayout& other) const {
    return std::tie(separator, has_quotes, has_header, skipped_rows, names) ==
           std::tie(other.separator, other.has_quotes, other.has_header, other.skipped_rows,
                    other.names);
  }
};

// `start` is the whole file, or else `is_cut` off anywhere.
CsvLayout find_layout(const std::string& path, std::string_view start, bool is_cut,
                      const CsvHints& hints);

// Throws the Error for a file that could be read in several ways, with the option that settles it.
[[noreturn]] void refuse_csv(const std::string& path, const std::string& cause,
                             const std::string& option);

}  // namespace udfkit::duck
