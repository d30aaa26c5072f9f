// Finds a CSV file's separator, title and header from its first lines, or says why it cannot.
#pragma once

#include <optional>
#include <set>
#include <string>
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
  std::string line_end;            // As DuckDB spells it.
  std::vector<std::string> names;  // Empty for a column that has none.

  bool operator==(const CsvLayout&) const = default;
};

// `start` is the whole file, or else `is_cut` off anywhere.
CsvLayout find_layout(const std::string& path, std::string_view start, bool is_cut,
                      const CsvHints& hints);

// Throws the Error for a file that could be read in several ways, with the option that settles it.
[[noreturn]] void refuse_csv(const std::string& path, const std::string& cause,
                             const std::string& option);

}  // namespace udfkit::duck
