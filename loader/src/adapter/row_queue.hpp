#pragma once

#include <cstdlib>
#include <memory>
#include <string>
#include <tuple>
#include <utility>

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
  Position end() const { return {end_row_, erased_bytes_ + size_}; }
  std::int64_t size() const { return end_row_ - begin_.row; }

  void push(Row row) {
    const std::size_t before = size_;
    try {
      for (const Cell& cell : row) push(cell);
    } catch (...) {
      size_ = before;
      throw;
    }
    ++end_row_;
  }

  // Fills the cells, which are valid until the queue changes. Returns where the next row starts.
  [[gnu::always_inline]] Position read(const Position& position, std::span<Cell> cells) const {
    std::string_view rest(bytes_.get() + (position.byte - erased_bytes_), bytes_.get() + size_);
    for (Cell& cell : cells) {
      const auto kind = static_cast<Cell::Kind>(rest[0]);
      if (kind != Cell::Kind::Integer && kind != Cell::Kind::Real) {
        new (&cell) Cell(Cell::unpack(rest));
        continue;
      }
      cell = {kind};
      std::memcpy(&cell.bits, rest.data() + 1, sizeof cell.bits);
      rest.remove_prefix(number_size);
    }
    return {position.row + 1, end().byte - rest.size()};
  }

  void remove_before(Position position) {
    begin_ = position;
    const std::size_t unused = begin_.byte - erased_bytes_;
    if (unused <= size_ / 2) return;
    std::memmove(bytes_.get(), bytes_.get() + unused, size_ -= unused);
    erased_bytes_ = begin_.byte;
  }

 private:
  // A plain number is packed as its kind and its bits.
  static constexpr std::size_t number_size = 1 + sizeof(Cell::bits);

  void push(const Cell& cell) {
    if (cell.is_plain_number()) {
      char* const place = extend(number_size);
      place[0] = static_cast<char>(cell.kind);
      std::memcpy(place + 1, &cell.bits, sizeof cell.bits);
      return;
    }
    packed_.clear();
    cell.pack(packed_);
    packed_.copy(extend(packed_.size()), packed_.size());
  }

  // realloc moves a large block without copying it, or touching new pages.
  char* extend(std::size_t count) {
    if (count > capacity_ - size_) [[unlikely]] {
      const std::size_t capacity = 2 * (size_ + count);
      void* const larger = std::realloc(bytes_.get(), capacity);
      if (larger == nullptr) throw std::bad_alloc();
      std::ignore = bytes_.release();
      bytes_.reset(static_cast<char*>(larger));
      capacity_ = capacity;
    }
    return bytes_.get() + std::exchange(size_, size_ + count);
  }

  std::unique_ptr<char, void (*)(void*)> bytes_{nullptr, std::free};
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
  std::string packed_;
  std::size_t erased_bytes_ = 0;
  Position begin_;
  std::int64_t end_row_ = 0;
};

}  // namespace udfkit::loader
