// The least of a host: types and columns that a function can be called on.
#pragma once

#include <algorithm>
#include <list>

#include "udfkit/udfkit.hpp"

namespace udfkit::test::detail {

using namespace udfkit::detail;

// It is written as a result, and then read as an input.
class OwnedColumn {
 public:
  OwnedColumn(const UdfkitType& type, std::int64_t rows) {
    for (std::int32_t index = 0; index < type.child_count; ++index)
      child_columns_.push_back(&children_.emplace_back(*type.children[index], 0).abi_);
    abi_.size = sizeof abi_;
    abi_.type = &type;
    abi_.children = child_columns_.data();
    abi_.reserve = reserve;
    abi_.host_data = this;
    reserve(&abi_, rows, 0);
  }
  OwnedColumn(const OwnedColumn&) = delete;

  UdfkitColumn& abi() { return abi_; }

  ArrowArray& as_array(std::int64_t rows) {
    const bool is_list = abi_.type->id == UDFKIT_TYPE_ARRAY || abi_.type->id == UDFKIT_TYPE_MAP;
    const std::int64_t child_rows = is_list ? offsets_of(abi_)[rows] : rows;
    child_arrays_.clear();
    for (OwnedColumn& child : children_) child_arrays_.push_back(&child.as_array(child_rows));
    buffers_[0] = abi_.validity;
    buffers_[1] = abi_.values;
    buffers_[2] = abi_.bytes;
    array_ = {
        rows,    0,       0,      3, std::ssize(child_arrays_), buffers_, child_arrays_.data(),
        nullptr, nullptr, nullptr};
    if (abi_.type->id == UDFKIT_TYPE_MAP) {
      (entries_ = array_).length = child_rows;
      array_.n_children = 1;
      array_.children = &(entries_pointer_ = &entries_);
    }
    for (std::int64_t row = 0; row < rows; ++row)
      array_.null_count += get_bit(abi_.validity, row) ? 0 : 1;
    return array_;
  }

 private:
  static UdfkitStatus reserve(UdfkitColumn* column, std::int64_t rows, std::int64_t bytes) {
    auto& self = *static_cast<OwnedColumn*>(column->host_data);
    column->capacity = std::max(column->capacity, rows);
    column->byte_capacity = std::max(column->byte_capacity, bytes);
    self.validity_.resize(static_cast<std::size_t>(column->capacity) / 8 + 1, 0xFF);
    self.values_.resize(2 * static_cast<std::size_t>(column->capacity) + 1);
    self.bytes_.resize(static_cast<std::size_t>(column->byte_capacity));
    column->validity = self.validity_.data();
    column->values = self.values_.data();
    column->bytes = self.bytes_.data();
    for (UdfkitColumn* field : self.child_columns_) {
      if (column->type->id == UDFKIT_TYPE_STRUCT) reserve(field, rows, 0);
    }
    return UDFKIT_OK;
  }

  UdfkitColumn abi_{};
  std::vector<std::uint8_t> validity_;
  std::vector<std::int64_t> values_;
  std::string bytes_;
  std::list<OwnedColumn> children_;
  std::vector<UdfkitColumn*> child_columns_;
  const void* buffers_[3] = {};
  std::vector<ArrowArray*> child_arrays_;
  ArrowArray array_{};
  ArrowArray entries_{};
  ArrowArray* entries_pointer_ = nullptr;
};

}  // namespace udfkit::test::detail
