#pragma once

#include <vector>

#include "udfkit/loader/column.hpp"

namespace udfkit::loader {

// Presents some rows of a batch as a batch of their own, without copying them.
class BatchSlicer {
 public:
  // Valid until the next call, and while the arguments are.
  Batch slice(std::span<const Input> arguments, std::int64_t first_row, std::int64_t row_count) {
    inputs_.assign(arguments.begin(), arguments.end());
    arrays_.resize(inputs_.size());
    for (std::size_t index = 0; index < inputs_.size(); ++index) {
      if (inputs_[index].array == nullptr || inputs_[index].array->length == 1) continue;
      ArrowArray& array = arrays_[index] = *inputs_[index].array;
      array.offset += first_row;
      array.length = row_count;
      if (array.null_count != 0) array.null_count = -1;
      inputs_[index].array = &array;
    }
    return {inputs_, row_count};
  }

 private:
  std::vector<Input> inputs_;
  std::vector<ArrowArray> arrays_;
};

}  // namespace udfkit::loader
