#pragma once

#include <string>
#include <vector>

#include "udfkit/loader/cell.hpp"

namespace udfkit::loader {

// The rows of a group, packed. They leave in the order in which they came.
class RowQueue {
 public:
  // It stays valid until its row has left.
  struct Position {
    std::int64_t row = 0;
    std::size_t byte = 0;
  };

  Position begin() const { return begin_; }
  Position end() const { return {end_row_, erased_bytes_ + bytes_.size()}; }
  std::int64_t size() const { return end_row_ - begin_.row; }

  void push(Row row) {
    const std::size_t before = bytes_.size();
    try {
      for (const Cell& cell : row) cell.pack(bytes_);
    } catch (...) {
      bytes_.resize(before);
      throw;
    }
    ++end_row_;
  }

  // Fills the cells, which are valid until the queue changes. Returns where the next row starts.
  Position read(Position position, std::span<Cell> cells) const {
    std::string_view rest = std::string_view(bytes_).substr(position.byte - erased_bytes_);
    for (Cell& cell : cells) cell = Cell::unpack(rest);
    return {position.row + 1, end().byte - rest.size()};
  }

  void remove_before(Position position) {
    begin_ = position;
    if (begin_.byte - erased_bytes_ <= bytes_.size() / 2) return;
    bytes_.erase(0, begin_.byte - erased_bytes_);
    erased_bytes_ = begin_.byte;
  }

 private:
  std::string bytes_;
  std::size_t erased_bytes_ = 0;
  Position begin_;
  std::int64_t end_row_ = 0;
};

}  // namespace udfkit::loader
