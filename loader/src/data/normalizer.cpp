#include "data/normalizer.hpp"

#include <algorithm>
#include <string_view>

#include "data/arrow_layout.hpp"
#include "support/fail.hpp"

namespace udfkit::loader {
namespace {

bool nulls_are_empty(const std::int32_t* offsets, const void* validity, std::int64_t count) {
  std::int32_t hidden = 0;
  for (std::int64_t row = 0; validity != nullptr && row < count; ++row)
    hidden |= (offsets[row + 1] - offsets[row]) & (int{get_bit(validity, row)} - 1);
  return hidden == 0;
}

std::int32_t checked_offset(std::int64_t offset) {
  if (offset > max_offset) throw Error("has 2 GiB or more of data in one row", UDFKIT_TOO_LARGE);
  return static_cast<std::int32_t>(offset);
}

}  // namespace

Normalizer::Normalizer(Type type, Mode mode) : type_(std::move(type)), mode_(mode), node_(type_) {
  for (const Type& child : type_.children()) {
    children_.push_back(
        std::make_unique<Normalizer>(child, mode == Mode::Copy ? mode : Mode::Borrow));
  }
}

ColumnView Normalizer::normalize(Input input, std::int64_t first_row, std::int64_t count) {
  const bool has_views = mode_ == Mode::BorrowAsViews && type_.has_bytes();
  return {take(input, {first_row, count}), type_,
          has_views ? ColumnView::Strings::Views : ColumnView::Strings::Offsets};
}

const ArrowArray& Normalizer::take(Input input, Rows rows) {
  if (type_.id() == TypeId::Null) return node_.set(rows.count, nullptr);
  rows = add_offset(*input.array, rows);
  if (input.array->dictionary != nullptr) {
    if (input.schema == nullptr) fail("is a dictionary, but came without its schema");
    rows = look_up(input, rows);
    input = {input.array->dictionary, input.schema->dictionary};
  }
  const void* validity = take_validity(*input.array, rows);
  if (type_.has_bytes()) return take_strings(input, rows, validity);
  switch (type_.id()) {
    case TypeId::Struct: take_children(input, rows); return node_.set(rows.count, validity);
    case TypeId::Array:
    case TypeId::Map: return take_lists(input, rows, validity);
    case TypeId::Boolean:
      return node_.set(rows.count, validity, take_bits(input.array->buffers[1], rows, values_));
    default: return node_.set(rows.count, validity, take_fixed(input.array->buffers[1], rows));
  }
}

// An empty range also becomes a list, since an empty array need not have buffers to point into.
Normalizer::Rows Normalizer::add_offset(const ArrowArray& array, Rows rows) {
  if (rows.list == nullptr && rows.count > 0 && mode_ != Mode::Copy)
    return {rows.first + array.offset, rows.count};
  auto* list = rows_.grow<std::int64_t>(rows.count);
  for (std::int64_t index = 0; index < rows.count; ++index) {
    list[index] = rows[index] < 0 ? -1 : rows[index] + array.offset;
  }
  return {0, rows.count, list};
}

Normalizer::Rows Normalizer::look_up(Input indexes, Rows rows) {
  const ArrowArray& array = *indexes.array;
  const void* validity = array.null_count != 0 ? array.buffers[0] : nullptr;
  auto* list = rows_.grow<std::int64_t>(rows.count);
  for (std::int64_t index = 0; index < rows.count; ++index) {
    const std::int64_t row = rows[index];
    list[index] = row < 0 || !is_valid(validity, row)
                      ? -1
                      : read_index(indexes.schema->format[0], array.buffers[1], row) +
                            array.dictionary->offset;
  }
  return {0, rows.count, list};
}

const void* Normalizer::take_validity(const ArrowArray& array, Rows rows) {
  const void* bits = array.null_count != 0 ? array.buffers[0] : nullptr;
  return bits == nullptr && rows.list == nullptr ? nullptr : take_bits(bits, rows, validity_);
}

// Null `bits` are all ones.
const void* Normalizer::take_bits(const void* bits, Rows rows, Buffer& buffer) {
  if (rows.list == nullptr && rows.first % 8 == 0)
    return static_cast<const char*>(bits) + rows.first / 8;
  void* taken = buffer.grow<std::uint64_t>(words_for_bits(rows.count));
  for (std::int64_t index = 0; index < rows.count; ++index) {
    set_bit(taken, index, rows[index] >= 0 && is_valid(bits, rows[index]));
  }
  return taken;
}

const void* Normalizer::take_fixed(const void* values, Rows rows) {
  const auto width = static_cast<std::int64_t>(type_.width());
  const auto* source = static_cast<const char*>(values);
  const auto alignment = static_cast<std::uintptr_t>(std::min<std::int64_t>(width, 8));
  if (rows.list == nullptr && reinterpret_cast<std::uintptr_t>(values) % alignment == 0)
    return source + rows.first * width;
  char* taken = values_.grow<char>(rows.count * width);
  for (std::int64_t index = 0; index < rows.count; ++index) {
    if (rows[index] >= 0)
      std::memcpy(taken + index * width, source + rows[index] * width, type_.width());
  }
  return taken;
}

const ArrowArray& Normalizer::take_strings(Input input, Rows rows, const void* validity) {
  const ArrowArray& array = *input.array;
  const bool wants_views = mode_ == Mode::BorrowAsViews;
  const bool has_views = format_of(input).starts_with('v');
  const Offsets offsets(input);
  borrows_bytes_ = true;
  if (rows.list == nullptr && has_views && wants_views) {
    view_buffers_.assign(array.buffers, array.buffers + array.n_buffers);
    view_buffers_[1] = static_cast<const UdfkitView*>(array.buffers[1]) + rows.first;
    return node_.set_buffers(rows.count, validity, view_buffers_);
  }
  if (rows.list == nullptr && !has_views && !wants_views && offsets.is_plain()) {
    return node_.set(rows.count, validity,
                     static_cast<const std::int32_t*>(array.buffers[1]) + rows.first,
                     array.buffers[2] != nullptr ? array.buffers[2] : "");
  }
  const auto read_string = [&](std::int64_t index) -> std::string_view {
    const std::int64_t row = rows[index];
    if (!is_valid(validity, index)) return "";
    if (has_views) return ColumnView(array, type_, ColumnView::Strings::Views).bytes(row);
    const auto length = static_cast<std::size_t>(offsets[row + 1] - offsets[row]);
    return {length == 0 ? "" : static_cast<const char*>(array.buffers[2]) + offsets[row], length};
  };
  borrows_bytes_ = wants_views;
  return wants_views ? view_strings(rows.count, validity, read_string)
                     : copy_strings(rows.count, validity, read_string);
}

template <class Read>
const ArrowArray& Normalizer::copy_strings(std::int64_t count, const void* validity, Read read) {
  auto* offsets = values_.grow<std::int32_t>(count + 1);
  offsets[0] = 0;
  for (std::int64_t index = 0; index < count; ++index) {
    offsets[index + 1] = checked_offset(offsets[index] + std::ssize(read(index)));
  }
  char* bytes = bytes_.grow<char>(offsets[count]);
  for (std::int64_t index = 0; index < count; ++index)
    std::ranges::copy(read(index), bytes + offsets[index]);
  return node_.set(count, validity, offsets, bytes);
}

// Each long string is a buffer of its own, so that none is copied.
template <class Read>
const ArrowArray& Normalizer::view_strings(std::int64_t count, const void* validity, Read read) {
  auto* views = values_.grow<UdfkitView>(count);
  auto* sizes = bytes_.grow<std::int64_t>(count);
  view_buffers_.assign({nullptr, views});
  for (std::int64_t index = 0; index < count; ++index) {
    const std::string_view text = read(index);
    UdfkitView& view = views[index] = {checked_offset(std::ssize(text)), {}, 0, 0};
    const bool is_inline = view.length <= UDFKIT_VIEW_INLINE_LENGTH;
    text.copy(reinterpret_cast<char*>(&view) + sizeof view.length,
              is_inline ? text.size() : sizeof view.prefix);
    if (is_inline) continue;
    view.buffer = static_cast<std::int32_t>(view_buffers_.size() - 2);
    sizes[view.buffer] = view.length;
    view_buffers_.push_back(text.data());
  }
  view_buffers_.push_back(sizes);
  return node_.set_buffers(count, validity, view_buffers_);
}

// The children are cut down to the rows in use, so that nothing else is converted or counted.
const ArrowArray& Normalizer::take_lists(Input input, Rows rows, const void* validity) {
  const Offsets source(input);
  const bool is_map = type_.id() == TypeId::Map;
  const Input parent = is_map ? child_of(input, 0) : input;
  const std::int64_t shift = is_map ? parent.array->offset : 0;
  if (rows.list == nullptr && source.is_plain()) {
    const auto* given = static_cast<const std::int32_t*>(input.array->buffers[1]) + rows.first;
    if (given[0] == 0 && nulls_are_empty(given, validity, rows.count)) {
      take_children(parent, {shift, given[rows.count]});
      return node_.set(rows.count, validity, given);
    }
  }
  auto* offsets = values_.grow<std::int32_t>(rows.count + 1);
  offsets[0] = 0;
  bool is_range = rows.list == nullptr;
  for (std::int64_t index = 0; index < rows.count; ++index) {
    const std::int64_t length = rows[index] < 0 ? 0 : source[rows[index] + 1] - source[rows[index]];
    const bool is_kept = is_valid(validity, index);
    is_range = is_range && (is_kept || length == 0);
    offsets[index + 1] = checked_offset(offsets[index] + (is_kept ? length : 0));
  }
  if (is_range) {
    take_children(parent, {source[rows.first] + shift, offsets[rows.count]});
  } else {
    child_rows_.clear();
    for (std::int64_t index = 0; index < rows.count; ++index) {
      for (std::int64_t part = 0; part < offsets[index + 1] - offsets[index]; ++part) {
        child_rows_.push_back(source[rows[index]] + part + shift);
      }
    }
    take_children(parent, {0, offsets[rows.count], child_rows_.data()});
  }
  return node_.set(rows.count, validity, offsets);
}

void Normalizer::take_children(Input parent, Rows rows) {
  for (std::size_t index = 0; index < children_.size(); ++index) {
    node_.set_child(index, children_[index]->take(child_of(parent, index), rows));
  }
}

}  // namespace udfkit::loader
