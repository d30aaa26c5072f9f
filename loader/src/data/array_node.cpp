#include "udfkit/loader/array_node.hpp"

#include <bit>

namespace udfkit::loader {
namespace {

// Arrow reads a null `release` as an array that is gone.
void release_nothing(ArrowArray* array) { array->release = nullptr; }

std::size_t buffer_count(const Type& type) {
  if (type.id() == TypeId::Null) return 0;
  if (type.id() == TypeId::Struct) return 1;
  return type.has_bytes() ? 3 : 2;
}

}  // namespace

std::int64_t count_clear_bits_in_words(const void* bits, std::int64_t words) {
  const auto clear_in = [bits](std::int64_t index) {
    std::uint64_t word = 0;
    std::memcpy(&word, static_cast<const char*>(bits) + index * 8, sizeof word);
    return ~word;
  };
  std::uint64_t any_clear = 0;  // Most columns have no NULL, and this loop vectorises.
  for (std::int64_t index = 0; index < words; ++index) any_clear |= clear_in(index);
  std::int64_t clear = 0;
  for (std::int64_t index = 0; any_clear != 0 && index < words; ++index)
    clear += std::popcount(clear_in(index));
  return clear;
}

ArrayNode::ArrayNode(const Type& type)
    : id_(type.id()), own_buffer_count_(buffer_count(type)), children_(type.children().size()) {
  ArrowArray& parent = id_ == TypeId::Map ? entries_ : array_;
  parent.n_children = static_cast<std::int64_t>(children_.size());
  parent.children = children_.data();
  array_.buffers = buffers_;
  if (id_ == TypeId::Map) {
    array_.n_children = 1;
    array_.children = &entries_pointer_;
    entries_.n_buffers = 1;
    entries_.buffers = &entries_buffer_;
  }
  array_.release = entries_.release = release_nothing;
}

void ArrayNode::set_child(std::size_t index, const ArrowArray& child) {
  children_[index] = const_cast<ArrowArray*>(&child);
  entries_.length = child.length;
}

}  // namespace udfkit::loader
