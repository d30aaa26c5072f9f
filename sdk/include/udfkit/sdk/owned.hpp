// Values that outlive their row: in a state, a member or a container.
#pragma once

#include <compare>
#include <cstdint>
#include <cstring>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "udfkit/sdk/kept_types.hpp"
#include "udfkit/sdk/value.hpp"

namespace udfkit {
namespace detail {

// A block holds a copy of some rows: the Arrow structs of each part of the type, and then the data.
// The data has no pointers, so it can be moved to another block or process, and linked again.
class Block {
 public:
  static std::size_t header_size(const UdfkitType& type) {
    std::size_t size = sizeof(Node) * (type.id == UDFKIT_TYPE_MAP ? 2 : 1);
    for (std::int32_t child = 0; child < type.child_count; ++child)
      size += sizeof(void*) + header_size(*type.children[child]);
    return size;
  }

  static void append_rows(std::string& out, Input input, std::int64_t first, std::int64_t count) {
    const UdfkitType& type = *input.type;
    std::int64_t null_count = 0;
    for (std::int64_t row = 0; input.array->null_count != 0 && row < count; ++row)
      null_count += input.is_null(first + row) ? 1 : 0;
    append_buffer(out, &null_count, sizeof null_count);
    if (null_count != 0)
      append_bits(out, count, [&](std::int64_t row) { return !input.is_null(first + row); });
    if (type.id == UDFKIT_TYPE_BOOLEAN) {
      append_bits(out, count, [&](std::int64_t row) { return input.boolean(first + row); });
    } else if (const std::int64_t width = width_of(type); width > 0) {
      append_buffer(out, static_cast<const char*>(input.array->buffers[1]) + first * width,
                    count * width);
    } else if (has_bytes(type)) {
      append_strings(out, input, first, count);
    } else if (type.id == UDFKIT_TYPE_ARRAY || type.id == UDFKIT_TYPE_MAP) {
      const std::int64_t start = count > 0 ? input.offset(first) : 0;
      count = append_offsets(out, count, [&](std::int64_t row) {
        return input.offset(first + row + 1) - input.offset(first + row);
      });
      first = start;
    }
    for (std::size_t child = 0; child < static_cast<std::size_t>(type.child_count); ++child)
      append_rows(out, input.child(child), first, count);
  }

  static const ArrowArray& link(std::string& block, const UdfkitType& type) {
    return *Block(block.data(), block.data() + header_size(type)).link_rows(type, 1);
  }

 private:
  struct Node {
    ArrowArray array;
    const void* buffers[3];
    ArrowArray* entries;
  };

  Block(char* header, const char* data) : header_(header), data_(data) {}

  static std::size_t padded(std::int64_t size) {
    return static_cast<std::size_t>(size + 7) / 8 * 8;
  }

  static char* append_zeros(std::string& out, std::int64_t size) {
    out.append(padded(size), '\0');
    return out.data() + out.size() - padded(size);
  }

  static void append_buffer(std::string& out, const void* buffer, std::int64_t size) {
    if (size > 0) std::memcpy(append_zeros(out, size), buffer, static_cast<std::size_t>(size));
  }

  template <class BitOf>
  static void append_bits(std::string& out, std::int64_t count, BitOf bit_of) {
    char* const bits = append_zeros(out, (count + 7) / 8);
    for (std::int64_t row = 0; row < count; ++row) set_bit(bits, row, bit_of(row));
  }

  // Returns the last offset.
  template <class SizeOf>
  static std::int64_t append_offsets(std::string& out, std::int64_t count, SizeOf size_of) {
    auto* const offsets = reinterpret_cast<std::int32_t*>(append_zeros(out, 4 * (count + 1)));
    for (std::int64_t row = 0; row < count; ++row)
      offsets[row + 1] = offsets[row] + static_cast<std::int32_t>(size_of(row));
    return offsets[count];
  }

  static void append_strings(std::string& out, Input input, std::int64_t first,
                             std::int64_t count) {
    const auto bytes_of = [&](std::int64_t row) {
      return input.is_null(first + row) ? std::string_view() : input.bytes(first + row);
    };
    char* next = append_zeros(
        out, append_offsets(out, count, [&](std::int64_t row) { return bytes_of(row).size(); }));
    for (std::int64_t row = 0; row < count; ++row) next += bytes_of(row).copy(next, SIZE_MAX);
  }

  const char* take_buffer(std::int64_t size) { return std::exchange(data_, data_ + padded(size)); }

  Node& take_node(std::int64_t rows) {
    Node& node = *new (std::exchange(header_, header_ + sizeof(Node))) Node{};
    node.array.length = rows;
    node.array.n_buffers = 3;
    node.array.buffers = node.buffers;
    return node;
  }

  ArrowArray* link_rows(const UdfkitType& type, std::int64_t count) {
    Node& node = take_node(count);
    std::memcpy(&node.array.null_count, take_buffer(8), 8);
    if (node.array.null_count != 0) node.buffers[0] = take_buffer((count + 7) / 8);
    if (type.id == UDFKIT_TYPE_BOOLEAN) {
      node.buffers[1] = take_buffer((count + 7) / 8);
    } else if (const std::int64_t width = width_of(type); width > 0) {
      node.buffers[1] = take_buffer(count * width);
    } else if (type.id != UDFKIT_TYPE_NULL && type.id != UDFKIT_TYPE_STRUCT) {
      node.buffers[1] = take_buffer(4 * (count + 1));
      count = static_cast<const std::int32_t*>(node.buffers[1])[count];
      if (has_bytes(type)) node.buffers[2] = take_buffer(count);
    }
    ArrowArray* parent = &node.array;
    if (type.id == UDFKIT_TYPE_MAP) {
      node.array.children = &node.entries;
      parent = node.entries = &take_node(count).array;
    }
    parent->children = reinterpret_cast<ArrowArray**>(header_);
    header_ += static_cast<std::size_t>(type.child_count) * sizeof(void*);
    for (std::int32_t child = 0; child < type.child_count; ++child)
      parent->children[child] = link_rows(*type.children[child], count);
    return &node.array;
  }

  char* header_;
  const char* data_;
};

struct StateBytes;

}  // namespace detail

// A Value with a copy of its data and its type, so it may be kept for any time. A Value that is
// made from it borrows from it.
class OwnedValue : public PresentValue {
 public:
  // An untyped NULL.
  OwnedValue() = default;

  OwnedValue(const Value& value) {
    const detail::Cell cell = detail::cell_of(value);
    const UdfkitType& type = detail::KeptType::find(cell.input.type->spelling);
    constexpr std::size_t usual_data_size = 32;
    const std::size_t header_size = detail::Block::header_size(type);
    block_.reserve(header_size + usual_data_size);
    block_.resize(header_size);
    detail::Block::append_rows(block_, cell.input, cell.row, 1);
    link(type);
  }

  OwnedValue(const OwnedValue& other) : OwnedValue(static_cast<const Value&>(other)) {}
  OwnedValue(OwnedValue&& other) noexcept { swap(other); }
  OwnedValue& operator=(OwnedValue other) noexcept {
    swap(other);
    return *this;
  }

  std::size_t memory_size() const { return block_.capacity(); }

 private:
  friend struct detail::StateBytes;

  OwnedValue(const UdfkitType& type, std::string_view data)
      : block_(detail::Block::header_size(type), '\0') {
    block_ += data;
    link(type);
  }

  std::string_view data() const {
    if (block_.empty()) return {};
    return std::string_view(block_).substr(
        detail::Block::header_size(*detail::cell_of(*this).input.type));
  }

  void link(const UdfkitType& type) {
    static_cast<Value&>(*this) = Value({&detail::Block::link(block_, type), &type}, 0);
  }

  // A block is too large to lie inside its string, so it stays where it is.
  void swap(OwnedValue& other) noexcept {
    std::swap<Value>(*this, other);
    block_.swap(other.block_);
  }

  std::string block_;
};

// A std::string that a std::string_view converts to by itself.
struct OwnedString : std::string {
  OwnedString() = default;
  OwnedString(std::string_view text) : std::string(text) {}
  OwnedString(const char* text) : std::string(text) {}
  OwnedString(std::string text) : std::string(std::move(text)) {}

  operator std::string_view() const& { return {data(), size()}; }
  operator std::string_view() && = delete;  // The view would outlive its text: return an Owned<T>.
};

struct OwnedBinary {
  OwnedBinary() = default;
  OwnedBinary(Binary binary) : bytes(binary.bytes) {}
  operator Binary() const { return {bytes}; }

  bool operator==(Binary other) const { return Binary{bytes} == other; }
  bool operator==(const OwnedBinary& other) const { return bytes == other.bytes; }
  std::strong_ordering operator<=>(Binary other) const { return Binary{bytes} <=> other; }
  std::strong_ordering operator<=>(const OwnedBinary& other) const {
    return *this <=> Binary{other.bytes};
  }

  std::size_t memory_size() const { return bytes.capacity(); }

  std::string bytes;
};

namespace detail {

template <class T>
struct OwnerOf : std::type_identity<T> {};
template <>
struct OwnerOf<std::string_view> : std::type_identity<OwnedString> {};
template <>
struct OwnerOf<Binary> : std::type_identity<OwnedBinary> {};
template <>
struct OwnerOf<Value> : std::type_identity<OwnedValue> {};
template <>
struct OwnerOf<PresentValue> : std::type_identity<OwnedValue> {};
template <class T>
struct OwnerOf<std::optional<T>> : std::type_identity<std::optional<typename OwnerOf<T>::type>> {};

template <class Owner, class View>
struct OwnerCodec : Codec<View> {
  class Reader {
   public:
    explicit Reader(Input input) : views_(input) {}
    Owner operator[](std::int64_t row) const { return views_[row]; }

   private:
    typename Codec<View>::Reader views_;
  };
};

template <>
struct Codec<OwnedString> : OwnerCodec<OwnedString, std::string_view> {};
template <>
struct Codec<OwnedBinary> : OwnerCodec<OwnedBinary, Binary> {};
template <>
struct Codec<OwnedValue> : OwnerCodec<OwnedValue, Value> {};
template <>
struct IsDynamic<OwnedValue> : std::true_type {};
template <>
struct IsNullable<OwnedValue> : std::true_type {};

}  // namespace detail

// What keeps a template's T past its row. It converts to and from T, and compares and hashes as T.
template <class T>
using Owned = typename detail::OwnerOf<T>::type;

}  // namespace udfkit
