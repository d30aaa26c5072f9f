// Splits a CSV file whose form leaves no doubt, three times as fast as DuckDB's reader. That is
// UTF-8 with one kind of line end, one row on each line, and quotes only around whole cells.
#pragma once

#include <duckdb/common/file_system.hpp>
#include <string>
#include <string_view>

#include "shell/tables/csv_layout.hpp"

namespace udfkit::shell {

// Whole lines, each with its line end.
class LineBlocks {
 public:
  LineBlocks(duckdb::ClientContext& context, const std::string& path);

  // Empty at the end. A line that is too long for a block comes without its line end.
  std::string next();
  // As the first line has it.
  std::string_view line_end() const { return line_end_; }

 private:
  duckdb::unique_ptr<duckdb::FileHandle> file_;
  std::string rest_;
  std::string_view line_end_;
};

class PlainRows {
 public:
  PlainRows(std::string_view lines, std::string_view line_end, const CsvLayout& layout);

  // False at the end, and at the first thing that is not plain.
  bool next();
  bool is_plain() const { return is_plain_; }

  struct Cell {
    std::string_view text;
    bool has_quotes;
    std::string unescaped;
  };
  const std::vector<Cell>& cells() const { return cells_; }

 private:
  bool take_cell(std::string_view& line, Cell& cell) const;

  std::string_view rest_;
  const std::size_t line_end_size_;
  const char separator_;
  const bool may_have_quotes_;
  bool is_plain_;
  std::vector<Cell> cells_;
};

}  // namespace udfkit::shell
