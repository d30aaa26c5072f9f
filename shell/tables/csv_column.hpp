// Chooses a CSV column's type from all of its cells, or says which cell leaves that in doubt.
#pragma once

#include <array>
#include <variant>

#include "shell/tables/file_call.hpp"
#include "shell/tables/number_cells.hpp"
#include "shell/tables/time_cells.hpp"

namespace udfkit::shell {

// What the user has said of cells.
struct CellRules {
  NumberSpelling numbers;
  TimeSpellings times;
  std::vector<std::string> nulls;
  bool doubts_thousands_points = false;
};

struct ColumnReading {
  std::string type;   // In which DuckDB's reader is to give the cell.
  std::string value;  // SQL that makes the column's value of that.
  bool parses_dates = false;
};

class CsvColumn {
 public:
  // Returns whether the cell has more than spaces.
  bool add(std::string_view cell, std::int64_t row, const CellRules& rules);
  void merge(const CsvColumn& later);

  // `cell` is the SQL name of the reader's column. `is_numbers` is the user's word.
  std::variant<ColumnReading, Doubt> reading(const std::string& name, const std::string& cell,
                                             const CellRules& rules, bool is_numbers) const;

  bool is_blank() const;
  bool has_quoted_cell = false;

 private:
  // A marker, such as N/A, may stand for a missing value.
  enum Kind { NullWord, Marker, Boolean, Number, Code, Dressed, Time, Text, KindCount };

  struct Tally {
    std::int64_t count = 0;
    std::int64_t first_row = 0;
    std::string first;
  };

  Kind kind_of(std::string_view cell, const CellRules& rules);
  std::int64_t count_of(std::initializer_list<Kind> kinds) const;
  std::optional<Doubt> odd_cell(std::initializer_list<Kind> kinds, const std::string& among) const;
  std::variant<ColumnReading, Doubt> as_numbers(const std::string& name, const std::string& cell,
                                                const CellRules& rules, bool is_numbers) const;
  std::variant<ColumnReading, Doubt> as_times(const std::string& cell,
                                              const CellRules& rules) const;
  ColumnReading typed(const std::string& type, const std::string& cell,
                      const CellRules& rules) const;

  std::array<Tally, KindCount> tallies_;
  NumberCells numbers_;
  TimeCells times_;
  bool needs_tidying_ = false;
  bool has_several_texts_ = false;
};

// Whether it is one of the words that people write for a missing value.
bool is_missing_marker(std::string_view cell);

}  // namespace udfkit::shell
