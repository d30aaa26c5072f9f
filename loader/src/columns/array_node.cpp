#include "udfkit/loader/array_node.hpp"

#include <bit>

namespace udfkit::loader {
namespace {

// Arrow reads a null `release` as an array that is gone.
void release_nothing(ArrowArray* array) { array->release = nullptr; }

std::int64_t buffer_count(const Type& type) {
  if (type.id() == TypeId::Null) return 0;
  if (type.id() == TypeId::Struct) return 1;
  return type.has_bytes() ? 3 : 2;
}

}  // namespace

std::int64_t count_clear_bits(const void* bits, std::int64_t count) {
  std::int64_t clear = 0;
  std::int64_t index = 0;
  for (; index + 64 <= count; index += 64) {
    std::uint64_t word = 0;
    std::memcpy(&word, static_cast<const char*>(bits) + index / 8, sizeof word);
    if (~word != 0) clear += std::popcount(~word);
  }
  for (; index < count; ++index) clear += get_bit(bits, index) ? 0 : 1;
  return clear;
}

ArrayNode::ArrayNode(const Type& type) : id_(type.id()), children_(type.children().size()) {
  ArrowArray& parent = id_ == TypeId::Map ? entries_ : array_;
  parent.n_children = static_cast<std::int64_t>(children_.size());
  parent.children = children_.data();
  array_.n_buffers = buffer_count(type);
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

const ArrowArray& ArrayNode::set(std::int64_t length, const void* validity, const void* values,
                                 const void* bytes) {
  array_.length = length;
  if (id_ == TypeId::Null) {
    array_.null_count = length;
    return array_;
  }
  buffers_[1] = values;
  buffers_[2] = bytes;
  const bool has_bytes = id_ == TypeId::String || id_ == TypeId::Binary;
  return set_buffers(
      length, validity,
      std::span(buffers_, has_bytes ? 3 : static_cast<std::size_t>(array_.n_buffers)));
}

const ArrowArray& ArrayNode::set_buffers(std::int64_t length, const void* validity,
                                         std::span<const void*> buffers) {
  array_.length = length;
  array_.null_count = validity == nullptr ? 0 : count_clear_bits(validity, length);
  buffers[0] = array_.null_count == 0 ? nullptr : validity;
  array_.n_buffers = static_cast<std::int64_t>(buffers.size());
  array_.buffers = buffers.data();
  return array_;
}

}  // namespace udfkit::loader
