#include "shell/tables/csv_layout.hpp"

#include <algorithm>
#include <span>

#include "shell/sql/tokens/spelling.hpp"
#include "shell/tables/csv_column.hpp"
#include "shell/tables/file_sql.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::shell {
namespace {

struct Row {
  std::vector<std::string> cells{""};
  bool has_cell_right_after_separator = false;  // Other than one that is empty or in quotes.

  auto filled() const {
    return std::ranges::count_if(
        cells, [](const std::string& cell) { return !loader::trim(cell).empty(); });
  }
};

using Rows = std::span<const Row>;

// Only a guide: DuckDB's reader then holds the whole file to the layout.
std::vector<Row> first_rows(std::string_view text, bool is_cut, char separator, bool has_quotes) {
  constexpr std::size_t most = 200;
  std::vector<Row> rows(1);
  bool is_in_quotes = false;
  for (std::size_t at = 0; at < text.size() && rows.size() <= most; ++at) {
    const char c = text[at];
    std::string& cell = rows.back().cells.back();
    if (c == '"' && has_quotes &&
        (is_in_quotes || loader::trim(cell).empty() || text[at - 1] == '"')) {
      if (!is_in_quotes && at > 0 && text[at - 1] == '"') cell += c;
      is_in_quotes = !is_in_quotes;
    } else if (is_in_quotes || (c != separator && c != '\n' && c != '\r')) {
      if (!is_in_quotes && at > 0 && text[at - 1] == separator && c != ' ')
        rows.back().has_cell_right_after_separator = true;
      cell += c;
    } else if (c == separator) {
      rows.back().cells.emplace_back();
    } else {
      if (text.substr(at).starts_with("\r\n")) ++at;
      rows.emplace_back();
    }
  }
  if (rows.size() > 1 && (is_cut || rows.back().cells == Row().cells)) rows.pop_back();
  return rows;
}

bool is_missing(const std::string& cell) { return is_missing_marker(loader::trim(cell)); }

bool looks_like_value(const std::string& cell) {
  const std::string word = loader::to_lower(loader::trim(cell));
  const std::size_t digit = word.find_first_not_of("+-.$");
  return word == "true" || word == "false" ||
         (digit < word.size() && '0' <= word[digit] && word[digit] <= '9');
}

// Such as the 2023 or 2023-01 that heads a column of amounts.
bool looks_like_period(const std::string& cell) {
  const std::string_view text = loader::trim(cell);
  return (text.starts_with("19") || text.starts_with("20")) &&
         std::min(text.find_first_not_of("0123456789"), text.size()) == 4;
}

// Nothing if the rows do not tell.
std::optional<bool> starts_with_header(Rows rows) {
  bool has_name = false;
  bool has_value = false;
  bool has_word = false;
  bool has_period = false;
  for (std::size_t column = 0; column < rows[0].cells.size(); ++column) {
    const std::string& first = rows[0].cells[column];
    std::ptrdiff_t values = 0;
    std::ptrdiff_t words = 0;
    bool has_period_below = false;
    for (const Row& row : rows.subspan(1)) {
      if (column >= row.cells.size() || is_missing(row.cells[column])) continue;
      ++(looks_like_value(row.cells[column]) ? values : words);
      has_period_below = has_period_below || looks_like_period(row.cells[column]);
    }
    const bool is_word = !is_missing(first) && !looks_like_value(first);
    has_word = has_word || is_word;
    has_name = has_name || (is_word && values > 0 && words == 0);
    has_value = has_value || (looks_like_value(first) && (values > 0 || words == 0));
    has_period = has_period || (looks_like_period(first) && rows.size() > 1 && !has_period_below);
  }
  if (has_period && has_word) return std::nullopt;
  if (has_name != has_value) return has_name;
  return has_word ? std::nullopt : std::optional(false);
}

bool names_cell_of(const FileCall& call, const std::string& list, const Row& row) {
  return std::ranges::any_of(row.cells, [&](const std::string& cell) {
    return call.lists(list, std::string(loader::trim(cell)));
  });
}

// A view in an older --data file has names_in_query, by which its author settled the header.
std::optional<bool> given_header(const FileCall& call, const Row& first) {
  if (const auto given = call.option<bool>("header")) return given;
  if (names_cell_of(call, "names_in_query", first)) return true;
  for (std::size_t column = 0; column < first.cells.size(); ++column) {
    if (call.lists("names_in_query", "column" + std::to_string(column))) return false;
  }
  return std::nullopt;
}

bool is_named_in_query(const FileCall& call, const Row& row) {
  return names_cell_of(call, "names_used", row) || names_cell_of(call, "names_in_query", row);
}

struct Reading {
  Reading(std::vector<Row> all, char its_separator, const FileCall& call)
      : rows(std::move(all)), separator(its_separator) {
    const auto first_with = [&](int cells) {
      return static_cast<std::size_t>(
          std::ranges::find_if(rows, [&](const Row& row) { return row.filled() >= cells; }) -
          rows.begin());
    };
    start = first_with(1);
    if (const auto skipped = call.option<std::uint64_t>("skip")) {
      start = *skipped;
    } else if (const std::size_t wide = first_with(2);
               start < wide && wide < rows.size() && !call.option<bool>("header")) {
      // Rows with one cell are a title if they stand apart, and else may be rows that lack values.
      const bool stands_apart =
          rows[start].cells.size() != rows[wide].cells.size() || rows[wide - 1].filled() == 0;
      const std::optional<bool> has_header = starts_with_header(Rows(rows).subspan(wide));
      const bool is_named = has_header != false && is_named_in_query(call, rows[wide]);
      if (has_header == true || (stands_apart && is_named)) {
        is_unclear = !stands_apart && !is_named;
        start = wide;
      }
    }
    start = std::min(start, rows.size() - 1);
  }

  Rows table() const { return Rows(rows).subspan(start); }
  std::size_t width() const { return rows[start].cells.size(); }
  bool is_even() const {
    return std::ranges::all_of(
        table(), [&](const Row& row) { return row.filled() == 0 || row.cells.size() == width(); });
  }

  bool has_space_after_separator() const {
    return width() > 1 && rows[start].cells[1].starts_with(' ') &&
           std::ranges::none_of(table(), &Row::has_cell_right_after_separator);
  }

  std::vector<Row> rows;
  char separator;
  std::size_t start = 0;
  bool is_unclear = false;
};

bool decide_on_header(const FileCall& call, const Reading& reading) {
  const Row& first = reading.table()[0];
  if (const std::optional<bool> given = given_header(call, first)) return *given;
  const std::optional<bool> has_header = starts_with_header(reading.table());
  const bool is_named = is_named_in_query(call, first);
  if (has_header == true || (!has_header && is_named)) return true;
  if (has_header == false && !is_named) return false;
  call.refuse({is_named ? "its first row looks like data, but the query names one of its cells, as "
                          "if it were a header"
                        : "its first row could be a header or data, and the query names none of "
                          "its cells",
               {"header=true", "header=false"}});
}

std::string separators_to_try(const FileCall& call, const std::string& path) {
  if (const auto given = call.option<std::string>("delim")) {
    if (given->size() != 1) throw loader::Error("delim must be one ASCII character");
    return *given;
  }
  const std::string name = loader::to_lower(path);
  return name.ends_with(".tsv") || name.ends_with(".tsv.gz") ? "\t" : ",;\t";
}

}  // namespace

CsvLayout find_layout(const FileCall& call, const std::string& path) {
  constexpr std::size_t sample_size = 1 << 20;
  const std::string sample = read_start(call.context, path, sample_size);
  std::string_view start = sample;
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF") ||
      start.substr(0, 4).find('\0') != std::string_view::npos)
    throw loader::Error(path + " is UTF-16, or no text at all; save it as UTF-8");
  if (start.starts_with("\uFEFF")) start.remove_prefix(3);
  if (loader::trim(start).empty()) throw loader::Error(path + " is empty");
  if (start.substr(0, start.find('\n')).find('\1') != std::string_view::npos &&
      !call.option<std::string>("delim"))
    throw loader::Error(path +
                        " has Hive's \\001 between its fields; read it with CREATE EXTERNAL TABLE");

  const auto has_quotes = [&](char separator) {
    return call.option<bool>("quotes").value_or(separator != '\t');
  };
  std::vector<Reading> readings;
  Doubt on_separator{"more than one of comma, semicolon and tab could separate its columns", {}};
  const auto fits = [](const Reading& reading) { return reading.width() > 1 && reading.is_even(); };
  for (const char separator : separators_to_try(call, path)) {
    readings.emplace_back(
        first_rows(start, sample.size() == sample_size, separator, has_quotes(separator)),
        separator, call);
    if (fits(readings.back())) on_separator.options.push_back("delim=" + typed_text({separator}));
  }
  if (on_separator.options.size() > 1) call.refuse(on_separator);
  const Reading& best = *std::ranges::max_element(readings, {}, [&](const Reading& reading) {
    return std::pair(fits(reading), reading.width());
  });
  if (best.width() == 1 && !call.option<std::string>("delim") && !call.is_in_older_view() &&
      fits(Reading(first_rows(start, sample.size() == sample_size, '|', true), '|', call)) &&
      best.table()[0].cells[0].find('|') != std::string::npos)
    call.refuse({"a | could separate its columns, or belong to its one column",
                 {"delim='|'", "delim=" + typed_text({best.separator})}});
  if (best.is_unclear) {
    call.refuse({"its first row could be a title above the header, or belong to the table",
                 {"skip=" + std::to_string(best.start) + ", header=true", "header=false"}});
  }

  CsvLayout layout{best.separator,
                   has_quotes(best.separator),
                   decide_on_header(call, best),
                   best.has_space_after_separator(),
                   best.start,
                   {},
                   std::ranges::any_of(best.table().subspan(1), &Row::filled)};
  for (const std::string& cell : best.table()[0].cells)
    layout.names.emplace_back(layout.has_header ? loader::trim(cell) : "");
  if (!std::ranges::all_of(layout.names, loader::is_valid_utf8))
    throw loader::Error(path + " is not UTF-8; save it as UTF-8");
  return layout;
}

}  // namespace udfkit::shell
