// Copies rows of any type from an input to a result, a buffer at a time.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>

#include "udfkit/sdk/column.hpp"

namespace udfkit::detail {

// The rows that it writes must have room, and be marked valid.
inline void copy_rows(UdfkitColumn& column, std::int64_t to, Input input, std::int64_t first,
                      std::int64_t count);

inline void copy_offsets(UdfkitColumn& column, std::int64_t to, Input input, std::int64_t first,
                         std::int64_t count) {
  const std::int64_t shift = offsets_of(column)[to] - input.offset(first);
  for (std::int64_t row = 0; row < count; ++row)
    end_of(column, to + row) = static_cast<std::int32_t>(input.offset(first + row + 1) + shift);
}

inline void copy_bytes(UdfkitColumn& column, std::int64_t to, Input input, std::int64_t first,
                       std::int64_t count) {
  if (input.has_views != 0) {
    for (std::int64_t row = 0; row < count; ++row) {
      start_row(column, to + row);
      append_bytes(column, to + row, input.bytes(first + row));
    }
    return;
  }
  const std::int64_t shift = column.byte_length - input.offset(first);
  start_row(column, to);
  append_bytes(column, to,
               {input.bytes(first).data(),
                static_cast<std::size_t>(input.offset(first + count) - input.offset(first))});
  if (column.uses_slices == 0) return copy_offsets(column, to, input, first, count);
  const auto* offsets = static_cast<const std::int32_t*>(input.array->buffers[1]) + first;
  UdfkitSlice* const slices = &slice_of(column, to);
  for (std::int64_t row = 0; row < count; ++row)
    slices[row] = {0, static_cast<std::int32_t>(offsets[row] + shift),
                   offsets[row + 1] - offsets[row]};
}

inline void copy_children(UdfkitColumn& column, std::int64_t to, Input input, std::int64_t first,
                          std::int64_t count) {
  const auto child_count = static_cast<std::size_t>(column.type->child_count);
  if (column.type->id != UDFKIT_TYPE_STRUCT) {
    const std::int64_t part_count = input.offset(first + count) - input.offset(first);
    for (std::size_t child = 0; child < child_count; ++child)
      reserve_rows(*column.children[child], offsets_of(column)[to] + part_count);
    copy_offsets(column, to, input, first, count);
    to = offsets_of(column)[to];
    first = input.offset(first);
    count = part_count;
  }
  for (std::size_t child = 0; child < child_count; ++child)
    copy_rows(*column.children[child], to, input.child(child), first, count);
}

inline void copy_present_rows(UdfkitColumn& column, std::int64_t to, Input input,
                              std::int64_t first, std::int64_t count) {
  const UdfkitType& type = *column.type;
  if (type.id != input.type->id || type.scale != input.type->scale ||
      type.child_count != input.type->child_count) [[unlikely]] {
    refuse([given = input.type, &type] {
      return std::string("wrote a value of type ") + given->spelling + " as " + type.spelling;
    });
  }
  if (has_bytes(type)) return copy_bytes(column, to, input, first, count);
  if (type.child_count > 0) return copy_children(column, to, input, first, count);
  if (const std::int64_t width = width_of(type); width > 0) {
    std::memcpy(static_cast<char*>(column.values) + to * width,
                static_cast<const char*>(input.array->buffers[1]) + first * width,
                static_cast<std::size_t>(count * width));
    return;
  }
  for (std::int64_t row = 0; row < count; ++row)
    set_bit(column.values, to + row, input.boolean(first + row));
}

// What a NULL row holds is unspecified, so only the runs between such rows are copied.
inline void copy_rows(UdfkitColumn& column, std::int64_t to, Input input, std::int64_t first,
                      std::int64_t count) {
  for (std::int64_t start = 0; start < count;) {
    std::int64_t end = input.array->null_count == 0 ? count : start;
    while (end < count && !input.is_null(first + end)) ++end;
    if (end > start) copy_present_rows(column, to + start, input, first + start, end - start);
    if (end < count) write_null(column, to + end);
    start = end + 1;
  }
}

}  // namespace udfkit::detail
