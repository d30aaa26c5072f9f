// The format for people.
#include <fmt/format.h>

#include <algorithm>

#include "printers.hpp"
#include "udfkit/loader/format.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::tool {
namespace {

// A line break would tear the table, and an escape sequence would command the terminal.
std::string made_visible(std::string_view text, bool is_binary) {
  std::string visible;
  for (std::size_t index = 0; index < text.size(); ++index) {
    const auto byte = static_cast<unsigned char>(text[index]);
    const bool is_c1_control = byte == 0xC2 && index + 1 < text.size() &&
                               static_cast<unsigned char>(text[index + 1]) < 0xA0;
    if (byte == '\n' || byte == '\t' || byte == '\r') {
      visible += byte == '\n' ? "\\n" : byte == '\t' ? "\\t" : "\\r";
    } else if (byte < ' ' || byte == 0x7F || (is_binary && byte >= 0x80)) {
      visible += fmt::format("\\x{:02X}", byte);
    } else if (is_c1_control) {
      visible += fmt::format("\\u{:04X}", static_cast<unsigned char>(text[++index]));
    } else {
      visible += text[index];
    }
  }
  return visible;
}

// Rows are held a page at a time to measure them, so a long result streams. Later pages may widen a
// column.
class TablePrinter final : public shell::ResultSink {
  using Row = std::vector<std::string>;

 public:
  explicit TablePrinter(Terminal& terminal) : terminal_(terminal) {}

  void begin(std::span<const std::string> names, std::span<const loader::Type> types) override {
    types_.assign(types.begin(), types.end());
    widths_.assign(names.size(), 0);
    page_.assign(1, {});
    for (const std::string& name : names) page_[0].push_back(made_visible(name, false));
    row_count_ = 0;
    has_header_ = true;
  }

  void rows(std::span<const loader::ColumnView> columns) override {
    constexpr std::size_t page_size = 1000;
    for (std::int64_t row = 0; row < columns[0].size(); ++row) {
      Row& cells = page_.emplace_back();
      for (const loader::ColumnView& column : columns) {
        std::string text;
        loader::append_value(text, column, row);
        cells.push_back(made_visible(text, !loader::is_valid_utf8(text)));
      }
    }
    row_count_ += columns[0].size();
    if (page_.size() >= page_size) print_page();
  }

  void end() override {
    print_page();
    terminal_.write(fmt::format("{}{} {}\n", row_count_ > 0 ? rule() : "", row_count_,
                                row_count_ == 1 ? "row" : "rows"));
  }

  void lines(std::span<const std::string> all) override {
    std::string text;
    for (const std::string& line : all) text += made_visible(line, false) + '\n';
    terminal_.write(text);
  }

 private:
  void print_page() {
    // One very long cell overhangs, rather than padding every other row to its length.
    constexpr std::size_t widest = 200;
    for (const Row& row : page_) {
      for (std::size_t column = 0; column < row.size(); ++column) {
        widths_[column] =
            std::max(widths_[column], std::min(widest, loader::display_width(row[column])));
      }
    }
    std::string text;
    for (const Row& row : page_) {
      text += has_header_ ? rule() + line_of(row) + rule() : line_of(row);
      has_header_ = false;
    }
    page_.clear();
    terminal_.write(text);
  }

  std::string line_of(const Row& row) const {
    std::string line = "|";
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string padding(
          widths_[column] - std::min(widths_[column], loader::display_width(row[column])), ' ');
      line +=
          ' ' + (types_[column].is_number() ? padding + row[column] : row[column] + padding) + " |";
    }
    return line + '\n';
  }

  std::string rule() const {
    std::string line = "+";
    for (const std::size_t width : widths_) line.append(width + 2, '-') += '+';
    return line + '\n';
  }

  Terminal& terminal_;
  std::vector<loader::Type> types_;
  std::vector<std::size_t> widths_;
  std::vector<Row> page_;
  std::int64_t row_count_ = 0;
  bool has_header_ = false;  // The page starts with it.
};

}  // namespace

std::unique_ptr<shell::ResultSink> make_table_printer(Terminal& terminal) {
  return std::make_unique<TablePrinter>(terminal);
}

}  // namespace udfkit::tool
