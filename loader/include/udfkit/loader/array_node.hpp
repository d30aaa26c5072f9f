// Helps an adapter present its own memory as an ArrowArray. Used by one thread at a time.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "udfkit/loader/column.hpp"

namespace udfkit::loader {

// How many of the first `count` bits are clear.
std::int64_t count_clear_bits(const void* bits, std::int64_t count);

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
                        const void* bytes = nullptr);
  // For a layout with another number of buffers. It fills in the first.
  const ArrowArray& set_buffers(std::int64_t length, const void* validity,
                                std::span<const void*> buffers);

  const ArrowArray& array() const { return array_; }

 private:
  TypeId id_;
  const void* buffers_[3] = {};
  std::vector<ArrowArray*> children_;
  ArrowArray array_{};
  const void* entries_buffer_ = nullptr;
  ArrowArray entries_{};
  ArrowArray* entries_pointer_ = &entries_;
};

}  // namespace udfkit::loader
