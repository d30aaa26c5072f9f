// Brings any Arrow layout into the one that plugins see, copying only what it must.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "udfkit/loader/array_node.hpp"
#include "udfkit/loader/buffer.hpp"

namespace udfkit::loader {

class Normalizer {
 public:
  enum class Mode {
    Borrow,
    BorrowAsViews,  // A top-level string or binary comes out as views.
    Copy,           // The result needs nothing of the input's.
  };

  Normalizer(Type type, Mode mode);

  // Valid until the next call. Throws UDFKIT_TOO_LARGE if the rows do not fit 32-bit offsets.
  ColumnView normalize(Input input, std::int64_t first_row, std::int64_t count);

  // Whether the last result's long strings still lie in the input's memory.
  bool borrows_bytes() const { return borrows_bytes_; }

 private:
  // Positions in an array's buffers: a range, or a list in which -1 is a NULL.
  struct Rows {
    std::int64_t first = 0;
    std::int64_t count = 0;
    const std::int64_t* list = nullptr;

    std::int64_t operator[](std::int64_t index) const {
      return list != nullptr ? list[index] : first + index;
    }
  };

  const ArrowArray& take(Input input, Rows rows);
  Rows add_offset(const ArrowArray& array, Rows rows);
  Rows look_up(Input indexes, Rows rows);
  const void* take_validity(const ArrowArray& array, Rows rows);
  static const void* take_bits(const void* bits, Rows rows, Buffer& buffer);
  const void* take_fixed(const void* values, Rows rows);
  const ArrowArray& take_strings(Input input, Rows rows, const void* validity);
  template <class Read>
  const ArrowArray& copy_strings(std::int64_t count, const void* validity, Read read);
  template <class Read>
  const ArrowArray& view_strings(std::int64_t count, const void* validity, Read read);
  const ArrowArray& take_lists(Input input, Rows rows, const void* validity);
  void take_children(Input parent, Rows rows);

  Type type_;
  Mode mode_;
  bool borrows_bytes_ = false;
  ArrayNode node_;
  std::vector<std::unique_ptr<Normalizer>> children_;
  Buffer validity_;
  Buffer values_;
  Buffer bytes_;
  Buffer rows_;
  std::vector<std::int64_t> child_rows_;
  std::vector<const void*> view_buffers_;
};

}  // namespace udfkit::loader
