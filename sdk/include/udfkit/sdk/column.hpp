// The ABI's layouts: reading an input and writing a result, one row at a time.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "udfkit/abi.h"
#include "udfkit/sdk/error.hpp"

namespace udfkit::detail {

inline bool get_bit(const void* bits, std::int64_t index) {
  return ((static_cast<const std::uint8_t*>(bits)[index >> 3] >> (index & 7)) & 1) != 0;
}

inline void set_bit(void* bits, std::int64_t index, bool value) {
  std::uint8_t& byte = static_cast<std::uint8_t*>(bits)[index >> 3];
  const auto mask = static_cast<std::uint8_t>(1U << (index & 7));
  byte = static_cast<std::uint8_t>(value ? byte | mask : byte & ~mask);
}

// It nearly always is already, and a store of a byte makes the compiler read all else again.
inline void mark_valid(UdfkitColumn& column, std::int64_t row) {
  if (!get_bit(column.validity, row)) [[unlikely]]
    set_bit(column.validity, row, true);
}

[[gnu::noinline]] inline void mark_all_valid(UdfkitColumn& column, std::int64_t first,
                                             std::int64_t end) {
  column.validity[first >> 3] |= static_cast<std::uint8_t>(0xFF << (first & 7));
  std::memset(column.validity + (first >> 3) + 1, 0xFF,
              static_cast<std::size_t>(((end - 1) >> 3) - (first >> 3)));
}

struct Input {
  const ArrowArray* array = nullptr;
  const UdfkitType* type = nullptr;
  std::int64_t has_views =
      0;  // A word, since copying a struct just after storing a byte in it stalls.

  bool is_null(std::int64_t row) const {
    return array->null_count != 0 &&
           (array->buffers[0] == nullptr || !get_bit(array->buffers[0], row));
  }

  std::int64_t offset(std::int64_t row) const {
    return static_cast<const std::int32_t*>(array->buffers[1])[row];
  }

  // A map's children are its keys and values, as in its type.
  Input child(std::size_t index) const {
    const ArrowArray* parent = type->id == UDFKIT_TYPE_MAP ? array->children[0] : array;
    return {parent->children[index], type->children[index]};
  }
};

class BytesReader {
 public:
  explicit BytesReader(Input input)
      : buffers_(input.array->buffers), values_(buffers_[1]), has_views_(input.has_views) {}

  std::string_view operator[](std::int64_t row) const {
    if (has_views_ != 0) {
      const UdfkitView& view = static_cast<const UdfkitView*>(values_)[row];
      const auto length = static_cast<std::size_t>(view.length);
      if (view.length <= UDFKIT_VIEW_INLINE_LENGTH) {
        return {reinterpret_cast<const char*>(&view) + sizeof view.length, length};
      }
      return {static_cast<const char*>(buffers_[2 + view.buffer]) + view.offset, length};
    }
    const auto* offsets = static_cast<const std::int32_t*>(values_) + row;
    return {static_cast<const char*>(buffers_[2]) + offsets[0],
            static_cast<std::size_t>(offsets[1] - offsets[0])};
  }

 private:
  const void* const* buffers_;
  const void* values_;
  std::int64_t has_views_;
};

inline void reserve_rows(UdfkitColumn& column, std::int64_t rows) {
  if (rows > column.capacity) [[unlikely]] {
    check_host_status(column.reserve(&column, rows, 0));
  }
}

inline std::int32_t* offsets_of(UdfkitColumn& column) {
  return static_cast<std::int32_t*>(column.values);
}

inline UdfkitSlice& slice_of(UdfkitColumn& column, std::int64_t row) {
  return static_cast<UdfkitSlice*>(column.values)[row];
}

// Makes a string, binary, array or map empty.
inline void start_row(UdfkitColumn& column, std::int64_t row) {
  if (column.uses_slices != 0) {
    slice_of(column, row) = {0, static_cast<std::int32_t>(column.byte_length), 0};
  } else {
    offsets_of(column)[row + 1] = offsets_of(column)[row];
  }
}

inline void append_bytes(UdfkitColumn& column, std::int64_t row, std::string_view bytes) {
  const bool uses_slices = column.uses_slices != 0;
  const std::int64_t start = uses_slices ? column.byte_length : offsets_of(column)[row + 1];
  const std::int64_t end = start + static_cast<std::int64_t>(bytes.size());
  if (end > column.byte_capacity) [[unlikely]] {
    check_host_status(column.reserve(&column, 0, end));
  }
  if (uses_slices) {
    column.byte_length = end;
    slice_of(column, row).length += static_cast<std::int32_t>(bytes.size());
  } else {
    offsets_of(column)[row + 1] = static_cast<std::int32_t>(end);
  }
  if (!bytes.empty()) std::memcpy(column.bytes + start, bytes.data(), bytes.size());
}

// Adds an element to an array or an entry to a map, and returns its row in the children.
inline std::int64_t append_child_row(UdfkitColumn& column, std::int64_t row, bool is_map) {
  const std::int64_t child_row = offsets_of(column)[row + 1];
  reserve_rows(*column.children[0], child_row + 1);
  if (is_map) reserve_rows(*column.children[1], child_row + 1);
  offsets_of(column)[row + 1] = static_cast<std::int32_t>(child_row + 1);
  return child_row;
}

// Adds elements to an array, none of them NULL, and returns their values.
template <class T>
[[gnu::always_inline]] inline T* append_fixed_rows(UdfkitColumn& child, std::int32_t& end_offset,
                                                   std::size_t count) {
  const std::int64_t start = end_offset;
  const std::int64_t end =
      start + static_cast<std::int64_t>(count < INT32_MAX ? count : INT32_MAX + 1U);
  reserve_rows(child, end);
  // Most arrays are short, and lie in two bytes of validity that are still as preset.
  if (count > 8 ||
      (count > 0 && (child.validity[start >> 3] & child.validity[(end - 1) >> 3]) != 0xFF))
    mark_all_valid(child, start, end);
  end_offset = static_cast<std::int32_t>(end);
  return static_cast<T*>(child.values) + start;
}

inline void write_null(UdfkitColumn& column, std::int64_t row) {
  set_bit(column.validity, row, false);
  switch (column.type->id) {
    case UDFKIT_TYPE_STRING:
    case UDFKIT_TYPE_BINARY:
    case UDFKIT_TYPE_ARRAY:
    case UDFKIT_TYPE_MAP: start_row(column, row); break;
    case UDFKIT_TYPE_STRUCT:
      for (std::int32_t field = 0; field < column.type->child_count; ++field) {
        write_null(*column.children[field], row);
      }
      break;
    default: break;
  }
}

// The argument of the current row that a result may point into.
struct SliceSource {
  std::string_view text;
  std::int32_t source = 0;

  bool write_if_inside(UdfkitColumn& column, std::int64_t row, std::string_view part) const {
    const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(part.data()) -
                                  reinterpret_cast<std::uintptr_t>(text.data());
    if (column.uses_slices == 0 || offset >= text.size() || part.size() > text.size() - offset) {
      return false;
    }
    slice_of(column, row) = {source, static_cast<std::int32_t>(offset),
                             static_cast<std::int32_t>(part.size())};
    return true;
  }
};

}  // namespace udfkit::detail
