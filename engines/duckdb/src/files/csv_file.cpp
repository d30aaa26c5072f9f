#include "files/csv_file.hpp"

#include <duckdb/common/file_system.hpp>
#include <duckdb/main/client_context.hpp>
#include <duckdb/main/client_context_state.hpp>
#include <duckdb/main/connection.hpp>
#include <filesystem>
#include <span>

#include "files/cell_shapes.hpp"
#include "files/csv_layout.hpp"
#include "files/file_sql.hpp"
#include "sql/cursor.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::duck {
namespace {

using duckdb::LogicalType;
using Strings = std::vector<std::string>;

struct Survey {
  std::vector<Shape> shapes;
  bool has_empty_rows = false;
};

// A survey reads the whole file, so it is kept for as long as the file is unchanged.
struct Surveys final : duckdb::ClientContextState {
  std::map<std::string, Survey> by_file;
};

template <class T>
std::optional<T> option(const duckdb::TableFunctionBindInput& input, const std::string& name) {
  const auto found = input.named_parameters.find(name);
  if (found == input.named_parameters.end() || found->second.IsNull()) return std::nullopt;
  return found->second.GetValue<T>();
}

CsvHints hints_of(const duckdb::TableFunctionBindInput& input) {
  CsvHints hints{{},
                 option<bool>(input, "quotes"),
                 option<bool>(input, "header"),
                 option<std::uint64_t>(input, "skip"),
                 {}};
  if (const auto separator = option<std::string>(input, "delim")) {
    if (separator->size() != 1) throw loader::Error("delim must be one ASCII character");
    hints.separator = separator->front();
  }
  if (const auto names = option<duckdb::Value>(input, "names_in_query")) {
    for (const duckdb::Value& name : duckdb::ListValue::GetChildren(*names))
      hints.names_in_query.insert(name.ToString());
  }
  return hints;
}

std::string cell(std::size_t column) { return "c" + std::to_string(column); }

class CsvFiles {
 public:
  CsvFiles(duckdb::ClientContext& context, const duckdb::TableFunctionBindInput& input)
      : context_(context),
        pattern_(input.inputs[0].ToString()),
        hints_(hints_of(input)),
        has_decimal_comma_(option<bool>(input, "decimal_comma")),
        keeps_empty_rows_(option<bool>(input, "empty_rows").value_or(false)) {
    constexpr std::size_t sample_size = 1 << 20;
    for (const auto& file :
         duckdb::FileSystem::GetFileSystem(context).GlobFiles(pattern_, context)) {
      if (!std::filesystem::is_regular_file(file.path))
        throw loader::Error(file.path + " is no regular file; use read_csv for a pipe");
      const std::string start = read_start(context, file.path, sample_size);
      const CsvLayout layout = find_layout(file.path, start, start.size() == sample_size, hints_);
      if (!paths_.empty() && !layout.is_like(layout_))
        throw loader::Error(file.path + " has other columns, or another layout, than " + paths_[0]);
      layout_ = layout;
      paths_.push_back(file.path);
    }
  }

  std::string select_sql() const {
    const Survey& survey = cached_survey();
    Strings types;
    Strings outputs;
    for (std::size_t column = 0; column < survey.shapes.size(); ++column) {
      const Shape shape = survey.shapes[column];
      const std::string& name = layout_.names[column];
      refuse_if_ambiguous(shape, column);
      const std::string type = type_for(shape, has_decimal_comma_ == true);
      const bool needs_cast =
          type != "VARCHAR" && ((shape & shape::empty) != 0 || has_decimal_comma_ == true);
      types.push_back(needs_cast ? "VARCHAR" : type);
      // A spreadsheet pads rows with columns that have neither a name nor a value.
      if (layout_.has_header && name.empty() && shape <= shape::empty) continue;
      outputs.push_back((needs_cast ? cast_sql(column, type) : cell(column)) + " AS " +
                        quoted_name(name.empty() ? "column" + std::to_string(column) : name));
    }
    return "SELECT " + joined(outputs) + " FROM " + reader_sql(types, layout_.has_header) +
           (survey.has_empty_rows && !keeps_empty_rows_ ? " WHERE NOT " + empty_row_sql() : "");
  }

 private:
  bool is_tsv() const { return layout_.separator == '\t' && !layout_.has_quotes; }

  std::string cast_sql(std::size_t column, const std::string& type) const {
    const bool is_grouped = has_decimal_comma_ == true && type == "INTEGER";
    return "CAST(replace(nullif(" + cell(column) + ", ''), " +
           (is_grouped ? "'.', ''" : "',', '.'") + ") AS " + type + ")";
  }

  void refuse_if_ambiguous(Shape shape, std::size_t column) const {
    const std::string which = "column " + std::to_string(column + 1);
    if (is_tsv() && !hints_.has_quotes &&
        ((shape | shape_of(layout_.names[column])) & shape::quoted) != 0)
      refuse_csv(pattern_, which + " has a cell in quotes, which may or may not belong to its text",
                 "quotes=true) or csv_file(..., quotes=false");
    if (layout_.separator != ',' && !has_decimal_comma_ && may_have_decimal_comma(shape))
      refuse_csv(pattern_, which + " has cells like 1,5, which may be numbers or text",
                 "decimal_comma=true) or csv_file(..., decimal_comma=false");
    if (layout_.separator == ';' && !has_decimal_comma_ && may_have_thousands_points(shape))
      refuse_csv(pattern_,
                 which + " has cells like 1.200, whose point may set off thousands or a fraction",
                 "decimal_comma=true) or csv_file(..., decimal_comma=false");
  }

  std::string reader_sql(const Strings& types, bool has_header) const {
    Strings columns;
    for (const std::string& type : types)
      columns.push_back(cell(columns.size()) + ": '" + type + "'");
    const std::string quote = layout_.has_quotes ? "'\"'" : "''";
    return "read_csv(" + file_list_sql(paths_) +
           ", auto_detect = false, hive_partitioning = false, strict_mode = true, columns = {" +
           joined(columns) + "}, delim = " + quoted_text({layout_.separator}) +
           ", quote = " + quote + ", escape = " + quote +
           ", allow_quoted_nulls = false, nullstr = " + (is_tsv() ? "'\\N'" : "''") +
           ", skip = " + std::to_string(layout_.skipped_rows) +
           ", header = " + (has_header ? "true" : "false") + ")";
  }

  // With one column, an empty line is a NULL.
  std::string empty_row_sql() const {
    Strings tests;
    while (tests.size() < layout_.names.size())
      tests.push_back(cell(tests.size()) +
                      (is_tsv() ? "::VARCHAR IS NOT DISTINCT FROM ''" : " IS NULL"));
    return tests.size() > 1 ? "(" + joined(tests, " AND ") + ")" : "false";
  }

  const Survey& cached_survey() const {
    const Strings texts(layout_.names.size(), "VARCHAR");
    std::string key = reader_sql(texts, layout_.has_header);
    for (const std::string& path : paths_) {
      key += std::filesystem::absolute(path).string() +
             std::to_string(std::filesystem::file_size(path)) + " " +
             std::to_string(std::filesystem::last_write_time(path).time_since_epoch().count());
    }
    auto& surveys = context_.registered_state->GetOrCreate<Surveys>("udfkit_csv")->by_file;
    if (surveys.contains(key)) return surveys[key];
    Strings summaries{"count(*)", "coalesce(bool_or(" + empty_row_sql() + "), false)"};
    for (std::size_t column = 0; column < texts.size(); ++column)
      summaries.push_back("coalesce(bit_or(udfkit_shape(" + cell(column) + ")), 0)");
    const auto row =
        query("SELECT " + joined(summaries) + " FROM " + reader_sql(texts, layout_.has_header));
    // DuckDB takes the first line break for the kind of all, and may then skip to the end.
    if (layout_.has_more_rows && row[0] == duckdb::Value::BIGINT(0))
      throw loader::Error(pattern_ +
                          " mixes its line ends (LF, CRLF, CR); make them alike, as with dos2unix");
    Survey survey{{}, row[1].GetValue<bool>()};
    for (const duckdb::Value& shape : std::span(row).subspan(2))
      survey.shapes.push_back(shape.GetValue<Shape>());
    return surveys[key] = survey;
  }

  // The first row, from a connection of its own: the session's is busy binding.
  std::vector<duckdb::Value> query(const std::string& sql) const {
    duckdb::Connection connection(*context_.db);
    const auto pending = connection.PendingQuery(sql);
    while (!pending->HasError() &&
           !duckdb::PendingQueryResult::IsResultReady(pending->ExecuteTask())) {
      if (context_.interrupted) throw duckdb::InterruptException();
      if (!pending->HasError()) pending->WaitForTask();
    }
    if (pending->HasError()) explain(pending->GetErrorObject());
    const auto result = pending->Execute();
    if (result->HasError()) explain(result->GetErrorObject());
    std::vector<duckdb::Value> row;
    const auto chunk = result->Fetch();
    while (chunk && row.size() < chunk->ColumnCount())
      row.push_back(chunk->GetValue(row.size(), 0));
    return row;
  }

  // DuckDB's own advice is to drop or pad rows.
  [[noreturn]] void explain(const duckdb::ErrorData& error) const {
    const std::string& message = error.RawMessage();
    if (!message.starts_with("CSV Error on Line: ")) error.Throw();
    const auto says = [&](const char* words) { return message.find(words) != std::string::npos; };
    const std::size_t named = message.rfind("file = ");
    const std::string path = paths_.size() > 1 && named != std::string::npos
                                 ? message.substr(named + 7, message.find('\n', named) - named - 7)
                                 : pattern_;
    const std::string row = "row " + std::to_string(std::stoll(message.substr(19)));
    if (says("not utf-8 encoded"))
      throw loader::Error(path + " is not UTF-8 in " + row +
                          "; save it as UTF-8, or convert it with iconv");
    if (says("unterminated quote"))
      refuse_csv(path,
                 row + " has a quote that is not closed where its cell ends, and may be plain text",
                 "quotes=false");
    if (!says("Expected Number of Columns")) error.Throw();
    refuse_csv(path,
               row + " does not have the " + std::to_string(layout_.names.size()) +
                   " cell(s) of the first, which may be a title, or have another separator",
               "skip=ROWS, delim='|'");
  }

  duckdb::ClientContext& context_;
  const std::string pattern_;
  const CsvHints hints_;
  const std::optional<bool> has_decimal_comma_;
  const bool keeps_empty_rows_;
  Strings paths_;
  CsvLayout layout_;
};

}  // namespace

duckdb::TableFunction make_csv_file_function() {
  duckdb::TableFunction function("csv_file", {LogicalType::VARCHAR}, nullptr);
  for (const char* flag : {"header", "quotes", "decimal_comma", "empty_rows"})
    function.named_parameters[flag] = LogicalType::BOOLEAN;
  function.named_parameters["delim"] = LogicalType::VARCHAR;
  function.named_parameters["skip"] = LogicalType::UBIGINT;
  function.named_parameters["names_in_query"] = LogicalType::LIST(LogicalType::VARCHAR);
  function.bind_replace = [](duckdb::ClientContext& context,
                             duckdb::TableFunctionBindInput& input) {
    try {
      return parse_subquery(CsvFiles(context, input).select_sql());
    } catch (const loader::Error& error) {
      throw duckdb::InvalidInputException(std::string(error.what()));
    }
  };
  return function;
}

duckdb::ScalarFunction make_shape_function() {
  return {"udfkit_shape",
          {LogicalType::VARCHAR},
          LogicalType::UBIGINT,
          [](duckdb::DataChunk& cells, duckdb::ExpressionState&, duckdb::Vector& shapes) {
            duckdb::UnaryExecutor::Execute<duckdb::string_t, Shape>(
                cells.data[0], shapes, cells.size(), [](const duckdb::string_t& text) {
                  return shape_of({text.GetData(), text.GetSize()});
                });
          }};
}

}  // namespace udfkit::duck
