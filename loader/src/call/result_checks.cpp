// The half of ResultColumn that keeps a malformed result away from the engine.
#include <algorithm>

#include "call/result_column.hpp"
#include "text/fail.hpp"
#include "types/decimal.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::loader {
namespace {

bool splits_character(std::string_view text, std::size_t position) {
  return position < text.size() && (static_cast<unsigned char>(text[position]) & 0xC0) == 0x80;
}

[[noreturn]] void refuse_text() { fail("a string is not valid UTF-8"); }

std::string_view source_of(const UdfkitSlice& slice, std::int64_t row,
                           const SliceSources& sources) {
  const auto index = static_cast<std::size_t>(slice.source) - 1;
  if (index >= sources.arguments.size() || !sources.arguments[index].column.type().has_bytes()) {
    fail("a slice points into argument {}, which is no string or binary", slice.source);
  }
  const ColumnView& column = sources.arguments[index].column;
  const std::int64_t input_row = column.size() == 1              ? 0
                                 : sources.input_rows != nullptr ? sources.input_rows[row]
                                                                 : row;
  return column.is_null(input_row) ? "" : column.bytes(input_row);
}

std::string_view part_of(std::string_view whole, const UdfkitSlice& slice) {
  if (slice.offset < 0 || slice.length < 0 ||
      std::int64_t{slice.offset} + slice.length > std::ssize(whole)) {
    fail("a slice of {} bytes at offset {} lies outside its {} bytes", slice.length, slice.offset,
         whole.size());
  }
  return {whole.data() + slice.offset, static_cast<std::size_t>(slice.length)};
}

}  // namespace

ColumnView ResultColumn::finish(std::int64_t rows, const SliceSources& sources) {
  if (rows > capacity_) fail("it has {} rows in a column with room for {}", rows, capacity_);
  if (uses_slices_) {
    finish_slices(rows, sources);
    return view();
  }
  switch (type_.id()) {
    case TypeId::String: check_text(rows, check_offsets(rows, byte_capacity_)); break;
    case TypeId::Binary: check_offsets(rows, byte_capacity_); break;
    case TypeId::Decimal: check_decimals(rows); break;
    case TypeId::Array:
    case TypeId::Map: finish_list(rows); break;
    case TypeId::Struct:
      for (std::size_t index = 0; index < children_.size(); ++index) {
        children_[index]->keep_only(validity_.as<std::uint64_t>(), rows);
        node_.set_child(index, children_[index]->finish(rows, sources).array());
      }
      break;
    default: break;
  }
  node_.set(rows, validity_.as<char>(), values_.as<char>(), bytes_.as<char>());
  return view();
}

// Returns the last offset.
std::int64_t ResultColumn::check_offsets(std::int64_t rows, std::int64_t limit) {
  const auto* offsets = values_.as<std::int32_t>();
  int descents = 0;
  for (std::int64_t row = 0; row < rows; ++row) descents |= offsets[row + 1] < offsets[row];
  if (offsets[0] != 0 || descents != 0)
    fail("the offsets of a {} do not rise from 0", type_.spelling());
  if (offsets[rows] > limit) {
    fail("the offsets of a {} end at {}, past the {} reserved", type_.spelling(), offsets[rows],
         limit);
  }
  return offsets[rows];
}

void ResultColumn::check_text(std::int64_t rows, std::int64_t length) {
  const std::string_view text(bytes_.as<char>(), static_cast<std::size_t>(length));
  const auto* offsets = values_.as<std::int32_t>();
  bool is_split = false;
  for (std::int64_t row = 1; row < rows; ++row)
    is_split |= splits_character(text, static_cast<std::size_t>(offsets[row]));
  if (is_split || !is_valid_utf8(text)) refuse_text();
}

void ResultColumn::check_decimals(std::int64_t rows) {
  const Int128 limit = power_of_ten(type_.precision());
  for (std::int64_t row = 0; row < rows; ++row) {
    Int128 value = 0;
    std::memcpy(&value, values_.as<char>() + row * std::int64_t{sizeof value}, sizeof value);
    if ((value <= -limit || limit <= value) && get_bit(validity_.as<char>(), row)) {
      fail("a value has too many digits for {}", type_.spelling());
    }
  }
}

void ResultColumn::finish_list(std::int64_t rows) {
  const std::int64_t child_rows = check_offsets(rows, children_[0]->capacity_);
  for (std::size_t index = 0; index < children_.size(); ++index) {
    node_.set_child(index, children_[index]->finish(child_rows, {}).array());
  }
  if (type_.id() == TypeId::Map && children_[0]->view().has_nulls()) fail("a map has a NULL key");
}

// Text that is whole UTF-8 stays so when it is cut between characters, so a slice is checked only
// at its ends.
void ResultColumn::finish_slices(std::int64_t rows, const SliceSources& sources) {
  if (abi_.byte_length < 0 || abi_.byte_length > byte_capacity_) {
    fail("it uses {} bytes of the {} reserved", abi_.byte_length, byte_capacity_);
  }
  copy_short_lived_slices(rows, sources);
  const std::string_view own(bytes_.as<char>(), static_cast<std::size_t>(abi_.byte_length));
  const bool is_text = type_.id() == TypeId::String;
  const bool own_is_text = is_text && is_valid_utf8(own);
  const auto* slices = values_.as<UdfkitSlice>();
  const void* validity = validity_.as<char>();
  auto* pointers = pointers_.grow<std::string_view>(rows);
  for (std::int64_t row = 0; row < rows; ++row) {
    if (!get_bit(validity, row)) {
      pointers[row] = "";
      continue;
    }
    const UdfkitSlice slice = slices[row];
    const std::string_view whole = slice.source == 0 ? own : source_of(slice, row, sources);
    const std::string_view part = pointers[row] = part_of(whole, slice);
    if (!is_text || part.empty()) continue;
    const bool whole_is_text =
        slice.source == 0
            ? own_is_text
            : sources.arguments[static_cast<std::size_t>(slice.source) - 1].column.type().id() ==
                  TypeId::String;
    const auto start = static_cast<std::size_t>(slice.offset);
    if (whole_is_text
            ? splits_character(whole, start) || splits_character(whole, start + part.size())
            : !is_valid_utf8(part)) {
      refuse_text();
    }
  }
  pointer_buffers_[1] = pointers;
  pointer_buffers_[2] = own.data();
  pointer_buffers_[3] = own.data() + own.size();
  node_.set_buffers(rows, validity, pointer_buffers_);
}

// A converted argument or a constant is the loader's memory, which the engine cannot keep.
void ResultColumn::copy_short_lived_slices(std::int64_t rows, const SliceSources& sources) {
  const auto is_short_lived = [](const SliceSource& source) {
    return source.column.type().has_bytes() && !source.outlives_call;
  };
  if (std::ranges::none_of(sources.arguments, is_short_lived)) return;
  for (std::int64_t row = 0; row < rows; ++row) {
    UdfkitSlice& slice = values_.as<UdfkitSlice>()[row];
    if (slice.source == 0 || !get_bit(validity_.as<char>(), row)) continue;
    const std::string_view part = part_of(source_of(slice, row, sources), slice);
    if (sources.arguments[static_cast<std::size_t>(slice.source) - 1].outlives_call) continue;
    const std::int64_t start = abi_.byte_length;
    if (start + slice.length > max_offset)
      throw Error("it has 2 GiB or more of text", UDFKIT_TOO_LARGE);
    grow_bytes(start + slice.length);
    std::ranges::copy(part, bytes_.as<char>() + start);
    abi_.byte_length += slice.length;
    slice = {0, static_cast<std::int32_t>(start), slice.length};
  }
}

}  // namespace udfkit::loader
