// Columns going into a function and coming out of it. Nothing here owns memory.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "udfkit/abi.h"
#include "udfkit/loader/type.hpp"
#include "udfkit/sql_text/bytes.hpp"

namespace udfkit::loader {

__extension__ using Int128 = __int128;

// An argument as the engine has it: valid Arrow data of the type that was bound, at any offset.
struct Input {
  const ArrowArray* array = nullptr;
  // Needed only for other layouts than the ABI's: large offsets, string views, fixed-size lists and
  // dictionaries.
  const ArrowSchema* schema = nullptr;
};

struct Batch {
  // Each has row_count rows, or one row that holds for all. Those bound as constants are not read.
  std::span<const Input> arguments;
  std::int64_t row_count = 0;
  // For an engine that calls once a row: the instance's last call had these very arrays, and only
  // their values and bytes have changed.
  bool is_as_before = false;
};

inline bool get_bit(const void* bits, std::int64_t index) {
  return ((static_cast<const std::uint8_t*>(bits)[index >> 3] >> (index & 7)) & 1) != 0;
}

// Reads a column in the ABI's layout for inputs.
class ColumnView {
 public:
  enum class Strings {
    Offsets,
    Views,
    // Only in the result of a function that uses views: buffers[1] holds a std::string_view a row,
    // which points into own_bytes() or into the memory of the engine's arguments.
    Pointers,
    Slices,  // Only inside a worker: the ABI's slices, which the host will check.
  };

  ColumnView(const ArrowArray& array, const Type& type, Strings strings = Strings::Offsets)
      : array_(&array), type_(&type), strings_(strings) {}

  const ArrowArray& array() const { return *array_; }
  const Type& type() const { return *type_; }
  const UdfkitType& abi_type() const { return type_->abi(); }
  Strings strings() const { return strings_; }
  std::int64_t size() const { return array_->length; }
  bool has_nulls() const { return array_->null_count != 0; }

  bool is_null(std::int64_t row) const {
    return has_nulls() && (array_->buffers[0] == nullptr || !get_bit(array_->buffers[0], row));
  }

  template <class T>
  const T* values() const {
    return static_cast<const T*>(array_->buffers[1]);
  }

  template <class T>
  T value(std::int64_t row) const {
    T result;
    std::memcpy(&result, values<char>() + row * std::int64_t{sizeof(T)}, sizeof(T));
    return result;
  }

  bool boolean(std::int64_t row) const { return get_bit(array_->buffers[1], row); }
  // Of any integer type, or a date in days, or a timestamp or an instant in microseconds.
  std::int64_t integer(std::int64_t row) const {
    switch (type_->id()) {
      case TypeId::Tinyint: return value<std::int8_t>(row);
      case TypeId::Smallint: return value<std::int16_t>(row);
      case TypeId::Int:
      case TypeId::Date: return value<std::int32_t>(row);
      default: return value<std::int64_t>(row);
    }
  }
  // Of a float or a double.
  double real(std::int64_t row) const {
    return type_->id() == TypeId::Float ? value<float>(row) : value<double>(row);
  }
  // The decimal times 10 to the power of its type's scale.
  Int128 unscaled(std::int64_t row) const { return value<Int128>(row); }

  // Where a row starts in the bytes or the children; it ends where the next starts.
  std::int64_t offset(std::int64_t row) const { return values<std::int32_t>()[row]; }

  std::string_view bytes(std::int64_t row) const {
    if (strings_ == Strings::Pointers) return values<std::string_view>()[row];
    if (strings_ == Strings::Offsets) {
      return {buffer(2) + offset(row), static_cast<std::size_t>(offset(row + 1) - offset(row))};
    }
    return sql_text::bytes_of_view(array_->buffers, row);
  }

  // All the bytes that the column itself holds. Not for views.
  std::string_view own_bytes() const {
    return {buffer(2), static_cast<std::size_t>(
                           strings_ == Strings::Offsets ? offset(size()) : buffer(3) - buffer(2))};
  }

  // A map's children are its keys and values, as in its type.
  ColumnView child(std::size_t index) const {
    const ArrowArray* parent = type_->id() == TypeId::Map ? array_->children[0] : array_;
    return {*parent->children[index], type_->children()[index]};
  }

 private:
  const char* buffer(std::int64_t index) const {
    return static_cast<const char*>(array_->buffers[index]);
  }

  const ArrowArray* array_;
  const Type* type_;
  Strings strings_;
};

}  // namespace udfkit::loader
