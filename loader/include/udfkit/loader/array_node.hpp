// Helps an adapter present its own memory as an ArrowArray. Used by one thread at a time.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "udfkit/loader/column.hpp"

namespace udfkit::loader {

std::int64_t count_clear_bits_in_words(const void* bits, std::int64_t words);

// How many of the first `count` bits are clear.
inline std::int64_t count_clear_bits(const void* bits, std::int64_t count) {
  std::int64_t clear = count >= 64 ? count_clear_bits_in_words(bits, count >> 6) : 0;
  for (std::int64_t index = count & ~63; index < count; ++index)
    clear += get_bit(bits, index) ? 0 : 1;
  return clear;
}

// One level of an array that borrows its buffers. It holds pointers into itself, so it stays put.
class ArrayNode {
 public:
  explicit ArrayNode(const Type& type);
  ArrayNode(const ArrayNode&) = delete;
  ArrayNode& operator=(const ArrayNode&) = delete;

  // Children are those of the type: a map has two.
  void set_child(std::size_t index, const ArrowArray& child);
  // Call after set_child. `validity` may be null when no row is NULL.
  const ArrowArray& set(std::int64_t length, const void* validity, const void* values = nullptr,
                        const void* bytes = nullptr) {
    if (id_ == TypeId::Null) {
      array_.length = array_.null_count = length;
      return array_;
    }
    buffers_[1] = values;
    buffers_[2] = bytes;
    return set_buffers(length, validity, {buffers_, own_buffer_count_});
  }
  // For a layout with another number of buffers. It fills in the first.
  const ArrowArray& set_buffers(std::int64_t length, const void* validity,
                                std::span<const void*> buffers) {
    array_.length = length;
    array_.null_count = validity == nullptr ? 0 : count_clear_bits(validity, length);
    buffers[0] = array_.null_count == 0 ? nullptr : validity;
    array_.n_buffers = std::ssize(buffers);
    array_.buffers = buffers.data();
    return array_;
  }

  const ArrowArray& array() const { return array_; }

 private:
  TypeId id_;
  std::size_t own_buffer_count_;
  const void* buffers_[3] = {};
  std::vector<ArrowArray*> children_;
  ArrowArray array_{};
  const void* entries_buffer_ = nullptr;
  ArrowArray entries_{};
  ArrowArray* entries_pointer_ = &entries_;
};

}  // namespace udfkit::loader
