#include "call/result_column.hpp"

#include <algorithm>
#include <new>

namespace udfkit::loader {
namespace {

std::int64_t grown(std::int64_t capacity, std::int64_t needed) {
  return std::max(needed, std::min(capacity * 2, max_offset));
}

}  // namespace

ResultColumn::ResultColumn(Type type, int slice_depth, const GrowthListener& listener)
    : type_(std::move(type)),
      uses_slices_(slice_depth == 0 && type_.has_bytes()),
      listener_(listener),
      node_(type_) {
  for (const Type& child : type_.children()) {
    children_.push_back(std::make_unique<ResultColumn>(child, slice_depth - 1, listener));
    abi_children_.push_back(&children_.back()->abi_);
  }
  publish();
}

void ResultColumn::reset_children() {
  for (const auto& child : children_) child->reset(0);
}

void ResultColumn::keep_only(const std::uint64_t* kept, std::int64_t rows) {
  auto* validity = validity_.as<std::uint64_t>();
  for (std::int64_t word = 0; word < words_for_bits(std::min(rows, capacity_)); ++word)
    validity[word] &= kept[word];
}

UdfkitStatus ResultColumn::reserve(UdfkitColumn* column, std::int64_t rows,
                                   std::int64_t bytes) noexcept {
  auto& self = *static_cast<ResultColumn*>(column->host_data);
  if (rows > max_offset || bytes > max_offset) return UDFKIT_TOO_LARGE;
  try {
    return self.listener_(self.grow_rows(rows) + self.grow_bytes(bytes));
  } catch (const std::bad_alloc&) {
    self.publish();
    return UDFKIT_OUT_OF_MEMORY;
  }
}

std::int64_t ResultColumn::grow_rows(std::int64_t rows) {
  if (rows <= capacity_) return 0;
  const std::int64_t capacity = grown(capacity_, rows);
  std::int64_t growth = -validity_.size() - values_.size();
  validity_.grow<std::uint64_t>(words_for_bits(capacity), ~std::uint64_t{0});
  if (uses_slices_) {
    values_.grow<UdfkitSlice>(capacity);
  } else if (has_offsets()) {
    values_.grow<std::int32_t>(capacity + 1);
  } else if (type_.id() == TypeId::Boolean) {
    values_.grow<std::uint64_t>(words_for_bits(capacity));
  } else {
    values_.grow<char>(capacity * static_cast<std::int64_t>(type_.width()));
  }
  if (type_.id() == TypeId::Struct) {
    for (const auto& field : children_) growth += field->grow_rows(capacity);
  }
  capacity_ = capacity;
  publish();
  return growth + validity_.size() + values_.size();
}

std::int64_t ResultColumn::grow_bytes(std::int64_t bytes) {
  if (bytes <= byte_capacity_) return 0;
  const std::int64_t before = byte_capacity_;
  bytes_.grow<char>(grown(before, bytes));
  byte_capacity_ = grown(before, bytes);
  publish();
  return byte_capacity_ - before;
}

void ResultColumn::publish() {
  abi_ = {.size = sizeof abi_,
          .type = abi_type_,
          .capacity = capacity_,
          .validity = validity_.as<std::uint8_t>(),
          .values = values_.as<char>(),
          .bytes = bytes_.as<char>(),
          .byte_capacity = byte_capacity_,
          .byte_length = abi_.byte_length,
          .uses_slices = uses_slices_,
          .children = abi_children_.data(),
          .reserve = reserve,
          .host_data = this};
}

bool ResultColumn::has_offsets() const {
  return (type_.has_bytes() && !uses_slices_) || type_.id() == TypeId::Array ||
         type_.id() == TypeId::Map;
}

ColumnView ResultColumn::view() const {
  return {node_.array(), type_,
          uses_slices_ ? ColumnView::Strings::Pointers : ColumnView::Strings::Offsets};
}

}  // namespace udfkit::loader
