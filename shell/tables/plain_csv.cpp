#include "shell/tables/plain_csv.hpp"

#include <utility>

#include "shell/tables/file_sql.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::shell {

LineBlocks::LineBlocks(duckdb::ClientContext& context, const std::string& path)
    : file_(open_file(context, path)) {}

std::string LineBlocks::next() {
  constexpr std::size_t block_size = 1 << 20;
  std::string block = std::exchange(rest_, {});
  std::size_t size = block.size();
  block.resize(block_size);
  for (std::int64_t count = 1; count > 0 && size < block_size;
       size += static_cast<std::size_t>(count))
    count = file_->Read(block.data() + size, block_size - size);
  block.resize(size);
  if (line_end_.empty()) {
    line_end_ = block.find('\r') < block.find('\n') ? "\r\n" : "\n";
    if (block.starts_with("\uFEFF")) block.erase(0, 3);
  }
  if (size < block_size) {
    if (!block.empty() && block.back() != '\n') block += line_end_;
  } else if (const std::size_t last = block.rfind('\n'); last != std::string::npos) {
    rest_ = block.substr(last + 1);
    block.resize(last + 1);
  }
  return block;
}

PlainRows::PlainRows(std::string_view lines, std::string_view line_end, const CsvLayout& layout)
    : rest_(lines),
      line_end_size_(line_end.size()),
      separator_(layout.separator),
      may_have_quotes_(layout.has_quotes && lines.find('"') != std::string_view::npos),
      is_plain_(lines.ends_with('\n') && loader::is_valid_utf8(lines) &&
                (line_end_size_ == 2 || lines.find('\r') == std::string_view::npos)),
      cells_(layout.names.size()) {
  // Editors leave empty lines at the end.
  const std::string empty_line = std::string(line_end) + std::string(line_end);
  while (rest_.ends_with(empty_line)) rest_.remove_suffix(line_end.size());
}

bool PlainRows::next() {
  if (!is_plain_ || rest_.empty()) return false;
  std::string_view line = rest_.substr(0, rest_.find('\n'));
  rest_.remove_prefix(line.size() + 1);
  if (line_end_size_ == 2) {
    if (line.empty() || line.find('\r') != line.size() - 1) return is_plain_ = false;
    line.remove_suffix(1);
  }
  for (Cell& cell : cells_) {
    if (&cell != cells_.data()) {
      if (!line.starts_with(separator_)) return is_plain_ = false;
      line.remove_prefix(1);
    }
    if (!take_cell(line, cell)) return is_plain_ = false;
  }
  return is_plain_ = line.empty();
}

bool PlainRows::take_cell(std::string_view& line, Cell& cell) const {
  cell.has_quotes = may_have_quotes_ && line.starts_with('"');
  if (!cell.has_quotes) {
    cell.text = line.substr(0, line.find(separator_));
    line.remove_prefix(cell.text.size());
    return !may_have_quotes_ || cell.text.find('"') == std::string_view::npos;
  }
  cell.unescaped.clear();
  do {
    const std::size_t quote = line.find('"', 1);
    if (quote == std::string_view::npos) return false;
    cell.unescaped += line.substr(1, quote);
    line.remove_prefix(quote + 1);
  } while (line.starts_with('"'));
  cell.unescaped.pop_back();
  cell.text = cell.unescaped;
  return true;
}

}  // namespace udfkit::shell
