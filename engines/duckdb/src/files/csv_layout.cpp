#include "files/csv_layout.hpp"

#include <algorithm>
#include <span>

#include "udfkit/loader/error.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::duck {
namespace {

struct Row {
  std::vector<std::string> cells{""};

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

bool is_missing(const std::string& cell) {
  static const std::set<std::string> words{"",     "\\n", "null", "none", "n/a",
                                           "#n/a", "na",  "nan",  "-",    "?"};
  return words.contains(loader::to_lower(loader::trim(cell)));
}

bool looks_like_value(const std::string& cell) {
  const std::string word = loader::to_lower(loader::trim(cell));
  const std::size_t digit = word.find_first_not_of("+-.$");
  return word == "true" || word == "false" ||
         (digit < word.size() && '0' <= word[digit] && word[digit] <= '9');
}

// Nothing if the rows do not tell.
std::optional<bool> starts_with_header(Rows rows, const CsvHints& hints) {
  bool has_name = false;
  bool has_value = false;
  bool has_word = false;
  for (std::size_t column = 0; column < rows[0].cells.size(); ++column) {
    const std::string& first = rows[0].cells[column];
    if (hints.names_in_query.contains(loader::to_lower(loader::trim(first)))) return true;
    std::set<bool> below;
    for (const Row& row : rows.subspan(1)) {
      if (column < row.cells.size() && !is_missing(row.cells[column]))
        below.insert(looks_like_value(row.cells[column]));
    }
    const bool is_word = !is_missing(first) && !looks_like_value(first);
    has_word = has_word || is_word;
    has_name = has_name || (is_word && below == std::set{true});
    has_value = has_value || (looks_like_value(first) && below != std::set{false});
  }
  for (std::size_t column = 0; column < rows[0].cells.size(); ++column) {
    if (hints.names_in_query.contains("column" + std::to_string(column))) return false;
  }
  if (has_name != has_value) return has_name;
  return has_word ? std::nullopt : std::optional(false);
}

struct Reading {
  Reading(std::vector<Row> all, char its_separator, const CsvHints& hints)
      : rows(std::move(all)), separator(its_separator) {
    const auto first_with = [&](int cells) {
      return static_cast<std::size_t>(
          std::ranges::find_if(rows, [&](const Row& row) { return row.filled() >= cells; }) -
          rows.begin());
    };
    // Above a header, a row with one cell is a title.
    const std::size_t wide = first_with(2);
    const bool has_title =
        wide < rows.size() && !hints.has_header &&
        starts_with_header(Rows(rows).subspan(wide), hints) == true &&
        !hints.names_in_query.contains(loader::to_lower(rows[first_with(1)].cells[0]));
    // With two columns, such a row may as well lack one value.
    is_unclear = has_title && !hints.skipped_rows && first_with(1) < wide &&
                 rows[first_with(1)].cells.size() == 2 && rows[wide].cells.size() == 2 &&
                 std::ranges::none_of(rows[wide].cells, [&](const std::string& cell) {
                   return hints.names_in_query.contains(loader::to_lower(cell));
                 });
    start =
        std::min(hints.skipped_rows.value_or(has_title ? wide : first_with(1)), rows.size() - 1);
  }

  Rows table() const { return Rows(rows).subspan(start); }
  std::size_t width() const { return rows[start].cells.size(); }
  bool is_even() const {
    return std::ranges::all_of(
        table(), [&](const Row& row) { return row.filled() == 0 || row.cells.size() == width(); });
  }

  std::vector<Row> rows;
  char separator;
  std::size_t start = 0;
  bool is_unclear = false;
};

}  // namespace

void refuse_csv(const std::string& path, const std::string& cause, const std::string& option) {
  std::string quoted;
  for (const char c : path) quoted.append(c == '\'' || c == '\\' ? 2 : 1, c);
  throw loader::Error(path + ": " + cause + "; write csv_file('" + quoted + "', " + option + ")");
}

CsvLayout find_layout(const std::string& path, std::string_view start, bool is_cut,
                      const CsvHints& hints) {
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF") ||
      start.substr(0, 4).find('\0') != std::string_view::npos)
    throw loader::Error(path + " is UTF-16, or no text at all; save it as UTF-8");
  if (start.starts_with("\uFEFF")) start.remove_prefix(3);
  if (loader::trim(start).empty()) throw loader::Error(path + " is empty");
  const bool is_tsv =
      loader::to_lower(path).find(".tsv", path.size() - std::min<std::size_t>(path.size(), 7)) !=
      std::string::npos;
  if (start.substr(0, start.find('\n')).find('\1') != std::string_view::npos && !hints.separator)
    throw loader::Error(path +
                        " has Hive's \\001 between its fields; read it with CREATE EXTERNAL TABLE");

  const auto has_quotes = [&](char separator) {
    return hints.has_quotes.value_or(separator != '\t');
  };
  std::vector<Reading> readings;
  for (const char separator : hints.separator ? std::string{*hints.separator}
                              : is_tsv        ? "\t"
                                              : ",;\t")
    readings.emplace_back(first_rows(start, is_cut, separator, has_quotes(separator)), separator,
                          hints);
  const auto fits = [](const Reading& reading) { return reading.width() > 1 && reading.is_even(); };
  if (std::ranges::count_if(readings, fits) > 1)
    refuse_csv(path, "more than one of comma, semicolon and tab could separate its columns",
               "delim=','");
  const Reading& best = *std::ranges::max_element(readings, {}, [&](const Reading& reading) {
    return std::pair(fits(reading), reading.width());
  });

  if (best.is_unclear)
    refuse_csv(path, "its first row could be a title or belong to the table",
               "skip=ROWS, header=true");
  const std::optional<bool> has_header =
      hints.has_header ? hints.has_header : starts_with_header(best.table(), hints);
  if (!has_header) {
    refuse_csv(path,
               "its first row could be a header or data, and the query names none of its cells",
               "header=true) or csv_file(..., header=false");
  }
  CsvLayout layout{best.separator,
                   has_quotes(best.separator),
                   *has_header,
                   best.start,
                   {},
                   std::ranges::any_of(best.table().subspan(1), &Row::filled)};
  for (const std::string& cell : best.table()[0].cells)
    layout.names.emplace_back(*has_header ? loader::trim(cell) : "");
  if (!std::ranges::all_of(layout.names, loader::is_valid_utf8))
    throw loader::Error(path + " is not UTF-8; save it as UTF-8");
  return layout;
}

}  // namespace udfkit::duck
