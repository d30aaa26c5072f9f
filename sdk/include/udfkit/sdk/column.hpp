// The ABI's layouts: reading an input and writing a result, one row at a time.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "udfkit/abi.h"
#include "udfkit/sdk/error.hpp"
#include "udfkit/sql_text/bytes.hpp"

namespace udfkit::detail {

inline bool get_bit(const void* bits, std::int64_t index) {
  return ((static_cast<const std::uint8_t*>(bits)[index >> 3] >> (index & 7)) & 1) != 0;
}

inline void set_bit(void* bits, std::int64_t index, bool value) {
  std::uint8_t& byte = static_cast<std::uint8_t*>(bits)[index >> 3];
  const auto mask = static_cast<std::uint8_t>(1U << (index & 7));
  byte = static_cast<std::uint8_t>(value ? byte | mask : byte & ~mask);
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

  const UdfkitType& abi_type() const { return *type; }
  bool boolean(std::int64_t row) const { return get_bit(array->buffers[1], row); }
  std::string_view bytes(std::int64_t row) const;

  template <class T>
  T value(std::int64_t row) const {
    T read;
    std::memcpy(&read, static_cast<const char*>(array->buffers[1]) + row * std::int64_t{sizeof(T)},
                sizeof(T));
    return read;
  }

  // Of a boolean, a whole number, a date, a timestamp or an instant.
  std::int64_t integer(std::int64_t row) const {
    switch (type->id) {
      case UDFKIT_TYPE_BOOLEAN: return boolean(row) ? 1 : 0;
      case UDFKIT_TYPE_TINYINT: return value<std::int8_t>(row);
      case UDFKIT_TYPE_SMALLINT: return value<std::int16_t>(row);
      case UDFKIT_TYPE_INT:
      case UDFKIT_TYPE_DATE: return value<std::int32_t>(row);
      default: return value<std::int64_t>(row);
    }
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
    if (has_views_ != 0) return sql_text::bytes_of_view(buffers_, row);
    const auto* offsets = static_cast<const std::int32_t*>(values_) + row;
    return {static_cast<const char*>(buffers_[2]) + offsets[0],
            static_cast<std::size_t>(offsets[1] - offsets[0])};
  }

 private:
  const void* const* buffers_;
  const void* values_;
  std::int64_t has_views_;
};

inline std::string_view Input::bytes(std::int64_t row) const { return BytesReader(*this)[row]; }

inline bool has_bytes(const UdfkitType& type) {
  return type.id == UDFKIT_TYPE_STRING || type.id == UDFKIT_TYPE_BINARY;
}

// The bytes of one value, or 0 if they are not a fixed whole number.
inline std::int64_t width_of(const UdfkitType& type) {
  switch (type.id) {
    case UDFKIT_TYPE_TINYINT: return 1;
    case UDFKIT_TYPE_SMALLINT: return 2;
    case UDFKIT_TYPE_INT:
    case UDFKIT_TYPE_FLOAT:
    case UDFKIT_TYPE_DATE: return 4;
    case UDFKIT_TYPE_BIGINT:
    case UDFKIT_TYPE_DOUBLE:
    case UDFKIT_TYPE_TIMESTAMP:
    case UDFKIT_TYPE_INSTANT: return 8;
    case UDFKIT_TYPE_DECIMAL: return 16;
    default: return 0;
  }
}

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

// Where a string, binary, array or map ends, if it has offsets.
inline std::int32_t& end_of(UdfkitColumn& column, std::int64_t row) {
  return offsets_of(column)[row + 1];
}

// Makes a row empty in a column that has offsets.
inline void start_list(UdfkitColumn& column, std::int64_t row) {
  end_of(column, row) = offsets_of(column)[row];
}

// Makes a string, binary, array or map empty.
inline void start_row(UdfkitColumn& column, std::int64_t row) {
  if (column.uses_slices != 0) {
    slice_of(column, row) = {0, static_cast<std::int32_t>(column.byte_length), 0};
  } else {
    start_list(column, row);
  }
}

// Makes a string or a binary longer, or with a negative count shorter. Returns where it ended.
[[gnu::always_inline]] inline char* extend_bytes(UdfkitColumn& column, std::int64_t row,
                                                 std::int64_t count) {
  const bool uses_slices = column.uses_slices != 0;
  const std::int64_t start = uses_slices ? column.byte_length : end_of(column, row);
  const std::int64_t end = start + count;
  if (end > column.byte_capacity) [[unlikely]] {
    check_host_status(column.reserve(&column, 0, end));
  }
  if (uses_slices) {
    column.byte_length = end;
    slice_of(column, row).length += static_cast<std::int32_t>(count);
  } else {
    end_of(column, row) = static_cast<std::int32_t>(end);
  }
  return column.bytes + start;
}

inline void append_bytes(UdfkitColumn& column, std::int64_t row, std::string_view bytes) {
  sql_text::copy_text(extend_bytes(column, row, std::ssize(bytes)), bytes);
}

// Makes room in a child for more elements of an array or a map. Returns the row of the first.
[[gnu::always_inline]] inline std::int64_t reserve_child_rows(UdfkitColumn& column,
                                                              std::int64_t row, UdfkitColumn& child,
                                                              std::int64_t count) {
  const std::int64_t first = end_of(column, row);
  reserve_rows(child, first + count);
  return first;
}

// Adds an element to an array or an entry to a map, and returns its row in the children.
inline std::int64_t append_child_row(UdfkitColumn& column, std::int64_t row, bool is_map) {
  const std::int64_t child_row = reserve_child_rows(column, row, *column.children[0], 1);
  if (is_map) reserve_child_rows(column, row, *column.children[1], 1);
  end_of(column, row) = static_cast<std::int32_t>(child_row + 1);
  return child_row;
}

// Marks rows and all their parts valid, as the host preset them.
[[gnu::noinline]] inline void take_back_rows(UdfkitColumn& column, std::int64_t first,
                                             std::int64_t end) {
  if (end > column.capacity) end = column.capacity;
  if (first >= end) return;
  for (std::int64_t row = first; row < end; ++row) set_bit(column.validity, row, true);
  if (column.type->id == UDFKIT_TYPE_ARRAY || column.type->id == UDFKIT_TYPE_MAP) {
    // The highest, since a write that threw may have left the last one unset.
    std::int64_t last = 0;
    for (std::int64_t row = first; row < end; ++row)
      last = end_of(column, row) > last ? end_of(column, row) : last;
    first = offsets_of(column)[first];
    end = last;
  }
  for (std::int32_t child = 0; child < column.type->child_count; ++child)
    take_back_rows(*column.children[child], first, end);
}

// Must come before a row is written a second time. A first write then never has to mark its row
// valid, which would take a third of an array's time.
inline void take_back(UdfkitColumn& column, std::int64_t row) {
  if (column.type->child_count == 0) {
    set_bit(column.validity, row, true);
  } else {
    take_back_rows(column, row, row + 1);
  }
}

inline void write_null(UdfkitColumn& column, std::int64_t row);

// Apart, so that write_null can be inlined.
[[gnu::noinline]] inline void write_null_fields(UdfkitColumn& column, std::int64_t row) {
  for (std::int32_t field = 0; field < column.type->child_count; ++field)
    write_null(*column.children[field], row);
}

inline void write_null(UdfkitColumn& column, std::int64_t row) {
  set_bit(column.validity, row, false);
  switch (column.type->id) {
    case UDFKIT_TYPE_STRING:
    case UDFKIT_TYPE_BINARY:
    case UDFKIT_TYPE_ARRAY:
    case UDFKIT_TYPE_MAP: start_row(column, row); break;
    case UDFKIT_TYPE_STRUCT: write_null_fields(column, row); break;
    default: break;
  }
}

}  // namespace udfkit::detail
