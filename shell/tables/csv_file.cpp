#include "shell/tables/csv_file.hpp"

#include <span>

#include "shell/sql/tokens/spelling.hpp"
#include "shell/tables/csv_column.hpp"
#include "shell/tables/csv_layout.hpp"
#include "shell/tables/file_sql.hpp"
#include "shell/tables/first_pass.hpp"
#include "shell/tables/plain_csv.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::shell {
namespace {

using Strings = std::vector<std::string>;

struct CsvSurvey {
  void merge(const CsvSurvey& later) {
    for (std::size_t column = 0; column < columns.size(); ++column)
      columns[column].merge(later.columns[column]);
    row_count += later.row_count;
    has_empty_rows |= later.has_empty_rows;
    has_quote_after_separator |= later.has_quote_after_separator;
    is_incomplete |= later.is_incomplete;
  }

  std::vector<CsvColumn> columns;
  std::int64_t row_count = 0;
  bool has_empty_rows = false;
  bool has_quote_after_separator = false;  // Inside what was read as one cell.
  bool is_incomplete = false;              // A pass over plain files has met another kind.
  // DuckDB's reader takes these for rows that lack cells.
  bool has_lines_of_spaces = false;
  std::string delimiter = {};  // With the space after it, if no cell lacks that.
};

std::string cell(std::size_t column) { return "c" + std::to_string(column); }

CellRules rules_of(const FileCall& call, const CsvLayout& layout) {
  const std::optional<bool> has_decimal_comma = call.option<bool>("decimal_comma");
  NumberSpelling numbers = has_decimal_comma == true ? NumberSpelling{',', '.'} : NumberSpelling();
  if (const auto thousands = call.option<std::string>("thousands")) {
    if (thousands->size() != 1 || thousands->front() == numbers.point ||
        thousands->find_first_of(",. '_") != 0)
      throw loader::Error("thousands must be one of , . ' _ and a space, and not the decimal mark");
    numbers.thousands = thousands->front();
  }
  return {numbers, TimeSpellings(call.option<std::string>("date_format")),
          call.list_option("nulls"),
          layout.separator == ';' && !has_decimal_comma && !numbers.thousands};
}

CsvLayout common_layout(const FileCall& call) {
  CsvLayout layout = find_layout(call, call.paths.at(0));
  for (const std::string& path : std::span(call.paths).subspan(1)) {
    if (!find_layout(call, path).is_like(layout))
      throw loader::Error(path + " has other columns, or another layout, than " + call.paths[0]);
  }
  return layout;
}

class CsvFiles {
 public:
  explicit CsvFiles(const FileCall& call)
      : call_(call), layout_(common_layout(call)), rules_(rules_of(call, layout_)) {}

  std::string select_sql() const {
    const CsvSurvey& survey = cached_survey();
    Strings names;
    Strings types;
    Strings outputs;
    for (std::size_t column = 0; column < survey.columns.size(); ++column) {
      const std::string& own = layout_.names[column];
      names.push_back(own.empty() ? "column" + std::to_string(column) : own);
      const ColumnReading reading = reading_of(survey, column, names.back());
      types.push_back(reading.type);
      // A spreadsheet pads rows with columns that have neither a name nor a value.
      if (layout_.has_header && own.empty() && survey.columns[column].is_blank()) continue;
      outputs.push_back(reading.value + " AS " + quoted_name(names.back()));
    }
    for (const char* list : {"text", "numbers"}) call_.require_columns(list, names);
    const bool drops_rows = survey.has_empty_rows && call_.option<bool>("empty_rows") != true;
    return "SELECT " + joined(outputs) + " FROM " +
           reader_sql(types, survey.delimiter,
                      survey.has_lines_of_spaces ? ", ignore_errors = true" : "") +
           (drops_rows ? " WHERE NOT " + empty_row_sql() : "");
  }

 private:
  bool is_tsv() const { return layout_.separator == '\t' && !layout_.has_quotes; }

  ColumnReading reading_of(const CsvSurvey& survey, std::size_t column,
                           const std::string& name) const {
    const CsvColumn& cells = survey.columns[column];
    const std::string text = text_sql(column, survey.delimiter);
    const std::string& head = layout_.names[column];
    if (is_tsv() && !call_.option<bool>("quotes") &&
        (cells.has_quoted_cell || (head.size() > 1 && head.front() == '"' && head.back() == '"'))) {
      call_.refuse({"column " + std::to_string(column + 1) +
                        " has a cell in quotes, which may or may not belong to its text",
                    {"quotes=true", "quotes=false"}});
    }
    if (call_.lists("text", name)) return {"VARCHAR", text};
    const auto reading = cells.reading(name, cell(column), rules_, call_.lists("numbers", name));
    if (const auto* doubt = std::get_if<Doubt>(&reading)) {
      if (call_.is_in_older_view()) return {"VARCHAR", text};
      return {"VARCHAR", call_.refuse_when_read(name, *doubt)};
    }
    const auto& chosen = std::get<ColumnReading>(reading);
    const bool is_text = (chosen.type == "VARCHAR" && chosen.value == cell(column)) ||
                         (chosen.parses_dates && call_.is_in_older_view());
    return is_text ? ColumnReading{"VARCHAR", text} : chosen;
  }

  std::string text_sql(std::size_t column, const std::string& delimiter) const {
    std::string text = cell(column);
    if (layout_.has_space_after_separator && delimiter.size() == 1 && column > 0) {
      const std::string rest = "substr(" + text + ", 2)";
      text = "CASE WHEN " + text + " = ' ' THEN " + (is_tsv() ? "''" : "NULL") + " WHEN prefix(" +
             text + ", ' ') THEN " + rest + " ELSE " + text + " END";
    }
    for (const std::string& word : rules_.nulls)
      text = "nullif(" + text + ", " + quoted_text(word) + ")";
    return text;
  }

  std::string reader_sql(const Strings& types, const std::string& delimiter,
                         const std::string& more_options) const {
    Strings columns;
    for (const std::string& type : types)
      columns.push_back(cell(columns.size()) + ": '" + type + "'");
    const std::string quote = layout_.has_quotes ? "'\"'" : "''";
    return "read_csv(" + file_list_sql(call_.paths) +
           ", auto_detect = false, hive_partitioning = false, strict_mode = true, columns = {" +
           joined(columns) + "}, delim = " + quoted_text(delimiter) + ", quote = " + quote +
           ", escape = " + quote +
           ", allow_quoted_nulls = false, nullstr = " + (is_tsv() ? "'\\N'" : "''") +
           ", skip = " + std::to_string(layout_.skipped_rows) +
           ", header = " + (layout_.has_header ? "true" : "false") + more_options + ")";
  }

  // A "" is a value, and so is the \N of a TSV file.
  std::string empty_row_sql() const {
    Strings tests;
    while (tests.size() < layout_.names.size()) {
      const std::string text = cell(tests.size()) + "::VARCHAR";
      tests.push_back(is_tsv()
                          ? "trim(" + text + ", ' ') IS NOT DISTINCT FROM ''"
                          : "coalesce(" + text + " != '' AND trim(" + text + ", ' ') = '', true)");
    }
    return "(" + joined(tests, " AND ") + ")";
  }

  const CsvSurvey& cached_survey() const {
    const std::string key =
        reader_sql(Strings(layout_.names.size(), "VARCHAR"), {layout_.separator}, "") +
        rules_.numbers.point + rules_.numbers.thousands.value_or('-') +
        quoted_text(joined(rules_.nulls, "\n")) +
        call_.option<std::string>("date_format").value_or("");
    return cached<CsvSurvey>(call_.context, call_.paths, key, [&] { return make_survey(); });
  }

  CsvSurvey make_survey() const {
    if (std::optional<CsvSurvey> survey = survey_plain_files()) return *std::move(survey);
    SideConnection connection(call_.context);
    try {
      if (layout_.has_space_after_separator) {
        CsvSurvey survey = survey_with(connection, {layout_.separator, ' '}, "");
        if (!survey.has_quote_after_separator) return survey;
      }
    } catch (const duckdb::Exception&) {
      // Some cell has no space before it.
    }
    try {
      return survey_with(connection, {layout_.separator}, "");
    } catch (const duckdb::Exception& error) {
      const std::string message = duckdb::ErrorData(error).RawMessage();
      if (!message.starts_with("CSV Error on Line: ")) throw;
      if (!is_about_blank_line(message)) explain(message);
    }
    CsvSurvey survey = survey_with(connection, {layout_.separator}, ", store_rejects = true");
    survey.has_lines_of_spaces = true;
    connection.stream(
        "SELECT 'CSV Error on Line: ' || line || ' ' || error_message || ' file = ' || file_path "
        "FROM reject_errors JOIN reject_scans USING (scan_id, file_id) "
        "WHERE trim(csv_line, ' \t\r\n') != '' ORDER BY file_id, line LIMIT 1",
        [&](duckdb::DataChunk& rejected) { explain(rejected.GetValue(0, 0).ToString()); });
    return survey;
  }

  static bool is_about_blank_line(std::string_view message) {
    constexpr std::string_view before = "Original Line: ";
    const std::size_t start = message.find(before);
    return start != std::string_view::npos &&
           loader::trim(message.substr(start + before.size())).starts_with("Expected Number of");
  }

  CsvSurvey survey_with(SideConnection& connection, const std::string& delimiter,
                        const std::string& options) const {
    CsvSurvey survey = connection.survey(
        "FROM " + reader_sql(Strings(layout_.names.size(), "VARCHAR"), delimiter, options),
        empty_survey(delimiter), std::bind_front(&CsvFiles::add_rows, this));
    // DuckDB takes the first line break for the kind of all, and may then skip to the end.
    if (layout_.has_more_rows && survey.row_count == 0)
      throw loader::Error(call_.pattern +
                          " mixes its line ends (LF, CRLF, CR); make them alike, as with dos2unix");
    return survey;
  }

  // Nothing if it takes DuckDB's reader to tell what the cells are, or what is wrong.
  std::optional<CsvSurvey> survey_plain_files() const {
    if (layout_.has_space_after_separator || layout_.skipped_rows > 0 || layout_.names.size() == 1)
      return std::nullopt;
    Surveyors<CsvSurvey> surveyors(call_.context, empty_survey({layout_.separator}));
    std::int64_t rows_before = 0;
    for (const std::string& path : call_.paths) {
      LineBlocks blocks(call_.context, path);
      bool has_header = layout_.has_header;
      for (std::string lines; !(lines = blocks.next()).empty(); has_header = false) {
        if (call_.context.interrupted) throw duckdb::InterruptException();
        if (surveyors.so_far().is_incomplete) return std::nullopt;
        const std::int64_t count = std::ranges::count(lines, '\n') - (has_header ? 1 : 0);
        surveyors.start(
            [=, this, own = std::move(lines), end = blocks.line_end()](CsvSurvey& part) {
              PlainRows rows(own, end, layout_);
              if (has_header) rows.next();
              add_plain_rows(part, rows, rows_before);
            });
        rows_before += count;
      }
    }
    CsvSurvey survey = surveyors.finish();
    return survey.is_incomplete ? std::nullopt : std::optional(std::move(survey));
  }

  void add_plain_rows(CsvSurvey& survey, PlainRows& rows, std::int64_t rows_before) const {
    const std::string_view null = is_tsv() ? "\\N" : "";
    for (; rows.next(); ++survey.row_count) {
      const std::int64_t number = number_of_row(rows_before + survey.row_count);
      bool has_value = false;
      CsvColumn* column = survey.columns.data();
      for (const PlainRows::Cell& each : rows.cells()) {
        if (each.has_quotes || each.text != null)
          has_value |= column->add(each.text, number, rules_);
        ++column;
      }
      survey.has_empty_rows |= !has_value;
    }
    survey.is_incomplete = !rows.is_plain();
  }

  CsvSurvey empty_survey(const std::string& delimiter) const {
    return {.columns = std::vector<CsvColumn>(layout_.names.size()), .delimiter = delimiter};
  }

  // As a spreadsheet shows it.
  std::int64_t number_of_row(std::int64_t rows_before) const {
    return rows_before + static_cast<std::int64_t>(layout_.skipped_rows) +
           (layout_.has_header ? 2 : 1);
  }

  void add_rows(CsvSurvey& survey, duckdb::DataChunk& rows, std::int64_t rows_before) const {
    const std::int64_t first_row = number_of_row(rows_before);
    const std::string quote_after_separator{layout_.separator, '"'};
    std::vector<char> has_value(rows.size(), 0);
    for (std::size_t column = 0; column < survey.columns.size(); ++column) {
      duckdb::Vector& cells = rows.data[column];
      const auto* texts = duckdb::FlatVector::GetData<duckdb::string_t>(cells);
      for (duckdb::idx_t row = 0; row < rows.size(); ++row) {
        if (duckdb::FlatVector::IsNull(cells, row)) continue;
        const std::string_view text(texts[row].GetData(), texts[row].GetSize());
        if (survey.columns[column].add(text, first_row + static_cast<std::int64_t>(row), rules_))
          has_value[row] = 1;
        if (layout_.has_space_after_separator &&
            text.find(quote_after_separator) != std::string_view::npos)
          survey.has_quote_after_separator = true;
      }
    }
    survey.has_empty_rows |= std::ranges::count(has_value, 0) > 0;
    survey.row_count += static_cast<std::int64_t>(rows.size());
  }

  // DuckDB's own advice is to drop or pad rows.
  [[noreturn]] void explain(const std::string& message) const {
    const auto says = [&](const char* words) { return message.find(words) != std::string::npos; };
    std::string row = "row " + std::to_string(std::stoll(message.substr(19)));
    if (const std::size_t named = message.rfind("file = ");
        call_.paths.size() > 1 && named != std::string::npos)
      row += " of " + message.substr(named + 7, message.find('\n', named) - named - 7);
    if (says("not utf-8 encoded"))
      throw loader::Error(call_.pattern + " is not UTF-8 in " + row +
                          "; save it as UTF-8, or convert it with iconv");
    if (says("unterminated quote")) {
      call_.refuse(
          {row + " has a quote that is not closed where its cell ends, and may be plain text",
           {"quotes=false"}});
    }
    if (!says("Expected Number of Columns")) throw loader::Error(message);
    Doubt doubt{row + " does not have the " + std::to_string(layout_.names.size()) +
                    " cell(s) of the first. Mend that row, unless the first is a title or the "
                    "cells are set apart in another way",
                {"skip=ROWS", "delim='CHARACTER'"}};
    if (!layout_.has_quotes && !call_.option<bool>("quotes"))
      doubt.options.insert(doubt.options.begin(), "quotes=true");
    call_.refuse(doubt);
  }

  const FileCall& call_;
  const CsvLayout layout_;
  const CellRules rules_;
};

}  // namespace

duckdb::TableFunction make_csv_file_function() {
  using duckdb::LogicalType;
  duckdb::TableFunction function = FileCall::declare(
      "csv_file", [](duckdb::ClientContext& context, duckdb::TableFunctionBindInput& input) {
        return as_subquery([&] { return CsvFiles(FileCall(context, input)).select_sql(); });
      });
  for (const char* flag : {"header", "quotes", "decimal_comma", "empty_rows"})
    function.named_parameters[flag] = LogicalType::BOOLEAN;
  for (const char* text : {"delim", "thousands", "date_format"})
    function.named_parameters[text] = LogicalType::VARCHAR;
  for (const char* list : {"nulls", "numbers", "names_in_query"})
    function.named_parameters[list] = LogicalType::LIST(LogicalType::VARCHAR);
  function.named_parameters["skip"] = LogicalType::UBIGINT;
  return function;
}

}  // namespace udfkit::shell
