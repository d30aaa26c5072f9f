// The formats for programs.
#include "printers.hpp"

#include <algorithm>

#include "udfkit/loader/format.hpp"

namespace udfkit::tool {
namespace {

using loader::ColumnView;
using Names = std::span<const std::string>;

class RowPrinter : public duck::ResultSink {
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

// What `hive -S -e` prints.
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
      loader::append_value(text_, column, row);
      text_ += '\t';
    }
    text_.back() = '\n';
  }
};

// RFC 4180, with a header. A NULL is nothing at all, and the empty string is "".
class CsvPrinter final : public RowPrinter {
 public:
  using RowPrinter::RowPrinter;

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
      column.type().is_nested() ? loader::append_json(field_, column, row)
                                : loader::append_value(field_, column, row);
      append_field(field_, ',');
    }
    text_.back() = '\n';
  }

  void append_field(std::string_view field, char after) {
    if (!field.empty() && field.find_first_of(",\"\r\n\t") == std::string_view::npos &&
        field.front() != ' ' && field.back() != ' ') {
      text_ += field;
    } else {
      text_ += '"';
      for (const char c : field) text_.append(c == '"' ? 2 : 1, c);
      text_ += '"';
    }
    text_ += after;
  }

  std::string field_;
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

std::unique_ptr<duck::ResultSink> make_printer(Format format, Terminal& terminal) {
  switch (format) {
    case Format::Table: return make_table_printer(terminal);
    case Format::Csv: return std::make_unique<CsvPrinter>(terminal);
    case Format::Json: return std::make_unique<JsonPrinter>(terminal);
    default: return std::make_unique<TsvPrinter>(terminal);
  }
}

}  // namespace udfkit::tool
