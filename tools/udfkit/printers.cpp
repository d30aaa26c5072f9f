// The formats for programs.
#include "printers.hpp"

#include <algorithm>
#include <cctype>
#include <cstdio>

#include "udfkit/loader/format.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::tool {
namespace {

using loader::ColumnView;
using Names = std::span<const std::string>;

class RowPrinter : public shell::ResultSink {
 public:
  explicit RowPrinter(Terminal& terminal) : terminal_(terminal) {}

  void begin(Names, std::span<const loader::Type>) override {}
  void end() override { flush(); }

  void rows(std::span<const ColumnView> columns) override {
    for (std::int64_t row = 0; row < columns[0].size(); ++row) append_row(columns, row);
    flush();
  }

 protected:
  virtual void append_row(std::span<const ColumnView> columns, std::int64_t row) = 0;

  void flush() {
    terminal_.write(text_);
    text_.clear();
  }

  std::string text_;

 private:
  Terminal& terminal_;
};

// What `hive -S -e` prints, except that no value can shift a column or a row.
class TsvPrinter final : public RowPrinter {
 public:
  using RowPrinter::RowPrinter;

  void lines(Names all) override {
    for (const std::string& line : all) text_ += line + '\n';
    flush();
  }

 private:
  void append_row(std::span<const ColumnView> columns, std::int64_t row) override {
    for (const ColumnView& column : columns) {
      const std::size_t start = text_.size();
      loader::append_value(text_, column, row);
      if (column.type().has_bytes() || column.type().is_nested()) escape_from(start);
      text_ += '\t';
    }
    text_.back() = '\n';
  }

  void escape_from(std::size_t start) {
    const auto shifts = [](char c) { return c == '\t' || c == '\n' || c == '\r'; };
    if (std::ranges::none_of(std::string_view(text_).substr(start), shifts)) return;
    const std::string value = text_.substr(start);
    text_.resize(start);
    for (const char c : value) {
      if (shifts(c)) text_ += '\\';
      text_ += c == '\t' ? 't' : c == '\n' ? 'n' : c == '\r' ? 'r' : c;
    }
  }
};

// A call is a name before a parenthesis, or a DDE link such as cmd|x!y. Without one, text that
// starts with a sign is at most arithmetic, as a phone number is.
bool would_run_as_formula(std::string_view text) {
  text = loader::trim(text);
  if (text.starts_with('=')) return true;
  if (!text.starts_with('+') && !text.starts_with('-') && !text.starts_with('@')) return false;
  if (text.find('!', text.find('|')) != std::string_view::npos) return true;
  for (std::size_t open = 0; (open = text.find('(', open + 1)) != std::string_view::npos;) {
    const std::string_view before = loader::trim(text.substr(0, open));
    // A name may end in digits, as LOG10 does, and may be in any script.
    const auto letter = static_cast<unsigned char>(before[before.find_last_not_of("0123456789._")]);
    if (std::isalpha(letter) != 0 || letter >= 0x80) return true;
  }
  return false;
}

// RFC 4180, with a header. A NULL is nothing at all, and the empty string is "".
class CsvPrinter final : public RowPrinter {
 public:
  using RowPrinter::RowPrinter;

  // A query may fail after it has printed some of them.
  ~CsvPrinter() override {
    if (formula_count_ == 0) return;
    std::fflush(stdout);
    std::fprintf(stderr,
                 "warning: %zu cell(s) got a leading ' so that a spreadsheet does not run them as "
                 "formulas; --format json and COPY ... TO write text as it is\n",
                 formula_count_);
  }

  void begin(Names names, std::span<const loader::Type>) override {
    for (const std::string& name : names) append_field(name, ',');
    text_.back() = '\n';
  }

  void lines(Names all) override {
    append_field("line", '\n');
    for (const std::string& line : all) append_field(line, '\n');
    flush();
  }

 private:
  void append_row(std::span<const ColumnView> columns, std::int64_t row) override {
    for (const ColumnView& column : columns) {
      if (column.is_null(row)) {
        text_ += ',';
        continue;
      }
      field_.clear();
      if (column.type().is_nested()) {
        loader::append_json(field_, column, row);
      } else {
        loader::append_value(field_, column, row);
      }
      append_field(field_, ',');
    }
    text_.back() = '\n';
  }

  void append_field(std::string_view field, char after) {
    if (would_run_as_formula(field)) {
      ++formula_count_;
      return append_field("'" + std::string(field), after);
    }
    if (!field.empty() && field.find_first_of(",\"\r\n\t") == std::string_view::npos &&
        field.front() != ' ' && field.back() != ' ') {
      text_ += field;
    } else {
      text_ += loader::in_quotes(field, '"');
    }
    text_ += after;
  }

  std::string field_;
  std::size_t formula_count_ = 0;
};

// One array of objects.
class JsonPrinter final : public RowPrinter {
 public:
  using RowPrinter::RowPrinter;

  // A parser would drop one of two equal keys.
  void begin(Names names, std::span<const loader::Type>) override {
    keys_.clear();
    for (const std::string& name : names) {
      std::string key = name;
      for (int copy = 1; std::ranges::count(keys_, key) > 0 ||
                         (key != name && std::ranges::count(names, key) > 0);
           ++copy) {
        key = name + '_' + std::to_string(copy);
      }
      keys_.push_back(key);
    }
    is_first_ = true;
  }

  void end() override {
    text_ += is_first_ ? "[]\n" : "\n]\n";
    flush();
  }

  void lines(Names all) override {
    for (const std::string& line : all) {
      start_object();
      text_ += "\"line\":";
      loader::append_json_string(text_, line);
      text_ += '}';
    }
    end();
  }

 private:
  void start_object() { text_ += std::exchange(is_first_, false) ? "[\n{" : ",\n{"; }

  void append_row(std::span<const ColumnView> columns, std::int64_t row) override {
    start_object();
    for (std::size_t index = 0; index < columns.size(); ++index) {
      loader::append_json_string(text_, keys_[index]);
      text_ += ':';
      loader::append_json(text_, columns[index], row);
      text_ += ',';
    }
    text_.back() = '}';
  }

  std::vector<std::string> keys_;
  bool is_first_ = true;
};

}  // namespace

std::unique_ptr<shell::ResultSink> make_printer(Format format, Terminal& terminal) {
  switch (format) {
    case Format::Table: return make_table_printer(terminal);
    case Format::Csv: return std::make_unique<CsvPrinter>(terminal);
    case Format::Json: return std::make_unique<JsonPrinter>(terminal);
    default: return std::make_unique<TsvPrinter>(terminal);
  }
}

}  // namespace udfkit::tool
