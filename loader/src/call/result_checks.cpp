// The half of ResultColumn that keeps a malformed result away from the engine.
#include <algorithm>

#include "call/result_column.hpp"
#include "data/decimal.hpp"
#include "support/fail.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::loader {
namespace {

bool splits_character(std::string_view text, std::size_t position) {
  return position < text.size() && (static_cast<unsigned char>(text[position]) & 0xC0) == 0x80;
}

// As unsigned numbers, a negative offset or length is too large.
struct SliceBounds {
  explicit SliceBounds(const UdfkitSlice& slice)
      : start(static_cast<std::uint32_t>(slice.offset)),
        end(start + static_cast<std::uint32_t>(slice.length)) {}

  bool lie_within(std::string_view whole) const { return end <= whole.size(); }
  std::string_view part_of(std::string_view whole) const {
    return {whole.data() + start, end - start};
  }

  // As signed numbers, the bytes that continue a character are the lowest.
  bool keep_characters_of(std::string_view whole) const {
    return start == end ||
           std::min(static_cast<signed char>(whole[start]),
                    static_cast<signed char>(whole[end < whole.size() ? end : start])) >= -0x40;
  }

  std::size_t start;
  std::size_t end;
};

// Whether all these 128-bit numbers fit into 64 bits, and are below the limit in size. It has no
// branch, so that it vectorises.
bool are_small(const std::uint64_t* halves, std::int64_t count, Int128 limit) {
  const auto most = static_cast<std::uint64_t>(std::min<Int128>(limit - 1, INT64_MAX / 2));
  std::uint64_t wide = 0;
  std::uint64_t signs = 0;
  for (std::int64_t index = 0; index < count; ++index) {
    const std::uint64_t low = halves[2 * index];
    wide |= halves[2 * index + 1] + (low >> 63);
    signs |= (most - low) | (most + low);
  }
  return wide == 0 && signs >> 63 == 0;
}

[[noreturn]] void refuse_text() { fail("a string is not valid UTF-8"); }

// One argument that slices point into, with all that a row needs.
class ArgumentStrings {
 public:
  explicit ArgumentStrings(const ColumnView& column) {
    if (!column.type().has_bytes()) return;
    buffers_ = column.array().buffers;
    validity_ = buffers_[0];
    row_mask_ = column.size() == 1 ? 0 : -1;
    is_text_ = column.type().id() == TypeId::String;
  }

  bool has_bytes() const { return buffers_ != nullptr; }
  bool is_text() const { return is_text_; }

  std::string_view operator[](std::int64_t input_row) const {
    input_row &= row_mask_;
    if (validity_ != nullptr && !get_bit(validity_, input_row)) return "";
    return sql_text::bytes_of_view(buffers_, input_row);
  }

  // Resolves slices of text for as long as they are good and point into this argument. Returns
  // where it stops. `valid_rows` is null if all are.
  [[gnu::noinline]] std::int64_t resolve_run(const UdfkitSlice* slices,
                                             const std::uint64_t* valid_rows,
                                             const std::int32_t* input_rows, std::int64_t row,
                                             std::int64_t rows, std::string_view* pointers) const {
    if (!is_text_ || row_mask_ == 0) return row;
    const auto resolve = [=, buffers = buffers_, source = slices[row].source](
                             std::int64_t each, std::int64_t input_row) {
      const std::string_view whole = sql_text::bytes_of_view(buffers, input_row);
      const SliceBounds bounds(slices[each]);
      if (slices[each].source != source || !bounds.lie_within(whole)) return false;
      pointers[each] = bounds.part_of(whole);
      return bounds.keep_characters_of(whole);
    };
    if (valid_rows != nullptr || validity_ != nullptr) {
      return for_each_set_bit(valid_rows, row, rows, [=, inputs = validity_](std::int64_t each) {
        const std::int64_t input_row = input_rows != nullptr ? input_rows[each] : each;
        return (inputs == nullptr || get_bit(inputs, input_row)) && resolve(each, input_row);
      });
    }
    if (input_rows != nullptr) {
      while (row < rows && resolve(row, input_rows[row])) ++row;
    } else {
      while (row < rows && resolve(row, row)) ++row;
    }
    return row;
  }

 private:
  const void* const* buffers_ = nullptr;
  const void* validity_ = nullptr;
  std::int64_t row_mask_ = 0;
  bool is_text_ = false;
};

[[noreturn, gnu::cold]] void refuse_source(std::int32_t source) {
  fail("a slice points into argument {}, which is no string or binary", source);
}

const ArgumentStrings& argument_of(std::span<const ArgumentStrings> arguments,
                                   std::int32_t source) {
  const auto index = static_cast<std::size_t>(source) - 1;
  if (index >= arguments.size() || !arguments[index].has_bytes()) refuse_source(source);
  return arguments[index];
}

std::vector<ArgumentStrings> strings_of(const SliceSources& sources) {
  std::vector<ArgumentStrings> arguments;
  arguments.reserve(sources.arguments.size());
  for (const SliceSource& argument : sources.arguments) arguments.emplace_back(argument.column);
  return arguments;
}

[[noreturn, gnu::cold]] void refuse_slice(UdfkitSlice slice, std::size_t size) {
  fail("a slice of {} bytes at offset {} lies outside its {} bytes", slice.length, slice.offset,
       size);
}

std::string_view part_of(std::string_view whole, const UdfkitSlice& slice) {
  const SliceBounds bounds(slice);
  if (!bounds.lie_within(whole)) refuse_slice(slice, whole.size());
  return bounds.part_of(whole);
}

}  // namespace

void ResultColumn::refuse_row_count(std::int64_t rows) const {
  fail("it has {} rows in a column with room for {}", rows, capacity_);
}

void ResultColumn::check_values(std::int64_t rows, const SliceSources& sources) {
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
  if (is_ascii(text)) return;
  bool is_split = false;
  for (std::int64_t row = 1; row < rows; ++row)
    is_split |= splits_character(text, static_cast<std::size_t>(offsets[row]));
  if (is_split || !is_valid_utf8(text)) refuse_text();
}

void ResultColumn::check_decimals(std::int64_t rows) {
  const Int128 limit = power_of_ten(type_.precision());
  if (are_small(values_.as<std::uint64_t>(), rows, limit)) return;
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
ColumnView ResultColumn::finish_slices(std::int64_t rows, const SliceSources& sources) {
  if (abi_.byte_length < 0 || abi_.byte_length > byte_capacity_) {
    fail("it uses {} bytes of the {} reserved", abi_.byte_length, byte_capacity_);
  }
  copy_short_lived_slices(rows, sources);
  const std::string_view own(bytes_.as<char>(), static_cast<std::size_t>(abi_.byte_length));
  pointer_buffers_[1] =
      sources.are_left_to_host ? values_.as<void>() : resolve_slices(rows, own, sources);
  pointer_buffers_[2] = own.data();
  pointer_buffers_[3] = own.data() + own.size();
  node_.set_buffers(rows, validity_.as<char>(), pointer_buffers_);
  return sources.are_left_to_host ? ColumnView(node_.array(), type_, ColumnView::Strings::Slices)
                                  : view();
}

void* ResultColumn::resolve_slices(std::int64_t rows, std::string_view own,
                                   const SliceSources& sources) {
  const bool is_text = type_.id() == TypeId::String;
  const bool own_is_text = is_text && is_valid_utf8(own);
  const auto* slices = values_.as<UdfkitSlice>();
  const auto* validity = validity_.as<std::uint64_t>();
  auto* pointers = pointers_.grow<std::string_view>(rows);
  const bool has_nulls = count_clear_bits(validity, rows) > 0;
  if (has_nulls) std::fill_n(pointers, rows, std::string_view(""));
  const std::vector<ArgumentStrings> strings = strings_of(sources);
  const auto resolve = [=](std::int64_t row, std::string_view whole, bool whole_is_text) {
    const UdfkitSlice slice = slices[row];
    const std::string_view part = pointers[row] = part_of(whole, slice);
    if (is_text &&
        !(whole_is_text ? SliceBounds(slice).keep_characters_of(whole) : is_valid_utf8(part)))
      refuse_text();
    return true;
  };
  const auto resolve_any = [=, arguments = std::span(strings),
                            input_rows = sources.input_rows](std::int64_t row) {
    if (slices[row].source == 0) return resolve(row, own, own_is_text);
    const ArgumentStrings& argument = argument_of(arguments, slices[row].source);
    return resolve(row, argument[input_rows != nullptr ? input_rows[row] : row],
                   argument.is_text());
  };
  // Most results have one source throughout, for which there are quicker loops.
  constexpr std::int64_t mixed_rows = 256;
  for (std::int64_t row = 0; row < rows;) {
    row = for_each_set_bit(validity, row, rows, [](std::int64_t) { return false; });
    if (row < rows && slices[row].source == 0) {
      row = for_each_set_bit(validity, row, rows, [=](std::int64_t each) {
        return slices[each].source == 0 && resolve(each, own, own_is_text);
      });
    } else if (row < rows) {
      row = argument_of(strings, slices[row].source)
                .resolve_run(slices, has_nulls ? validity : nullptr, sources.input_rows, row, rows,
                             pointers);
    }
    const std::int64_t end = std::min(row + mixed_rows, rows);
    row = for_each_set_bit(validity, row, end, resolve_any);
  }
  return pointers;
}

// A converted argument or a constant is the loader's memory, which the engine cannot keep. But an
// engine in this process copies a string that fits into a view.
void ResultColumn::copy_short_lived_slices(std::int64_t rows, const SliceSources& sources) {
  const auto is_short_lived = [&](const SliceSource& source) {
    const ColumnView& column = source.column;
    return column.type().has_bytes() && !source.outlives_call &&
           (sources.are_left_to_host || column.size() > 1 ||
            ArgumentStrings(column)[0].size() > UDFKIT_VIEW_INLINE_LENGTH);
  };
  if (std::ranges::none_of(sources.arguments, is_short_lived)) return;
  const std::vector<ArgumentStrings> strings = strings_of(sources);
  for (std::int64_t row = 0; row < rows; ++row) {
    UdfkitSlice& slice = values_.as<UdfkitSlice>()[row];
    if (slice.source == 0 || !get_bit(validity_.as<char>(), row)) continue;
    const ArgumentStrings& argument = argument_of(strings, slice.source);
    if (sources.arguments[static_cast<std::size_t>(slice.source) - 1].outlives_call) continue;
    const std::string_view part =
        part_of(argument[sources.input_rows != nullptr ? sources.input_rows[row] : row], slice);
    const std::int64_t start = abi_.byte_length;
    if (start + slice.length > max_offset)
      throw Error("it has 2 GiB or more of text", UDFKIT_TOO_LARGE);
    grow_bytes(start + slice.length);
    sql_text::copy_text(bytes_.as<char>() + start, part);
    abi_.byte_length += slice.length;
    slice = {0, static_cast<std::int32_t>(start), slice.length};
  }
}

}  // namespace udfkit::loader
