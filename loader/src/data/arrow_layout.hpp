// Reading the parts of an Arrow array, in any of its layouts.
#pragma once

#include <cstdlib>

#include "udfkit/loader/column.hpp"

namespace udfkit::loader {

inline std::string_view format_of(Input input) {
  return input.schema != nullptr ? input.schema->format : "";
}

inline Input child_of(Input parent, std::size_t index) {
  return {parent.array->children[index],
          parent.schema != nullptr ? parent.schema->children[index] : nullptr};
}

template <class T>
std::int64_t integer_at(const void* values, std::int64_t index) {
  return static_cast<std::int64_t>(static_cast<const T*>(values)[index]);
}

inline std::int64_t read_index(char format, const void* values, std::int64_t row) {
  switch (format) {
    case 'c': return integer_at<std::int8_t>(values, row);
    case 'C': return integer_at<std::uint8_t>(values, row);
    case 's': return integer_at<std::int16_t>(values, row);
    case 'S': return integer_at<std::uint16_t>(values, row);
    case 'i': return integer_at<std::int32_t>(values, row);
    case 'I': return integer_at<std::uint32_t>(values, row);
    default: return integer_at<std::int64_t>(values, row);
  }
}

inline bool is_valid(const void* validity, std::int64_t row) {
  return validity == nullptr || get_bit(validity, row);
}

// Where each row of a string or list starts, however the format stores that.
class Offsets {
 public:
  explicit Offsets(Input input) : array_(input.array) {
    const std::string_view format = format_of(input);
    is_large_ = format == "U" || format == "Z" || format == "+L";
    if (format.starts_with("+w:")) fixed_size_ = std::strtoll(format.data() + 3, nullptr, 10);
  }

  bool is_plain() const { return !is_large_ && fixed_size_ < 0; }

  std::int64_t operator[](std::int64_t row) const {
    if (fixed_size_ >= 0) return row * fixed_size_;
    return read_index(is_large_ ? 'l' : 'i', array_->buffers[1], row);
  }

 private:
  const ArrowArray* array_;
  bool is_large_ = false;
  std::int64_t fixed_size_ = -1;
};

}  // namespace udfkit::loader
