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

[[noreturn]] void refuse_text() { fail("a string is not valid UTF-8"); }

// One argument that slices point into, with all that a row needs at hand.
class ArgumentStrings {
 public:
  ArgumentStrings(std::int32_t source, const SliceSources& sources)
      : ArgumentStrings(argument_of(source, sources), sources.input_rows) {}

  bool is_text() const { return is_text_; }
  bool outlives_call() const { return outlives_call_; }

  // The value in the input row that a result row comes from.
  std::string_view operator[](std::int64_t row) const {
    const std::int64_t input_row = (input_rows_ != nullptr ? input_rows_[row] : row) & row_mask_;
    if (validity_ != nullptr && !get_bit(validity_, input_row)) return "";
    return bytes_of(views_[input_row], buffers_);
  }

  // Resolves slices of text for as long as they are of the everyday kind, and good. Returns where
  // it stops.
  [[gnu::noinline]] std::int64_t resolve_plain(const UdfkitSlice* slices,
                                               const std::uint64_t* validity, std::int64_t first,
                                               std::int64_t rows,
                                               std::string_view* pointers) const {
    if (!is_text_ || row_mask_ == 0) return first;
    const auto resolve = [=, views = views_, buffers = buffers_, source = slices[first].source](
                             std::int64_t row, std::int64_t input_row) {
      const std::string_view whole = bytes_of(views[input_row], buffers);
      const SliceBounds bounds(slices[row]);
      if (slices[row].source != source || !bounds.lie_within(whole)) return false;
      pointers[row] = bounds.part_of(whole);
      return bounds.keep_characters_of(whole);
    };
    if (validity != nullptr || validity_ != nullptr) {
      return for_each_set_bit(
          validity, first, rows,
          [&, input_rows = input_rows_, inputs = validity_](std::int64_t row) {
            const std::int64_t input_row = input_rows != nullptr ? input_rows[row] : row;
            return (inputs == nullptr || get_bit(inputs, input_row)) && resolve(row, input_row);
          });
    }
    if (const std::int32_t* input_rows = input_rows_) {
      while (first < rows && resolve(first, input_rows[first])) ++first;
    } else {
      while (first < rows && resolve(first, first)) ++first;
    }
    return first;
  }

 private:
  ArgumentStrings(const SliceSource& argument, const std::int32_t* input_rows)
      : buffers_(argument.column.array().buffers),
        validity_(buffers_[0]),
        views_(argument.column.values<UdfkitView>()),
        input_rows_(input_rows),
        row_mask_(argument.column.size() == 1 ? 0 : -1),
        is_text_(argument.column.type().id() == TypeId::String),
        outlives_call_(argument.outlives_call) {}

  static const SliceSource& argument_of(std::int32_t source, const SliceSources& sources) {
    const auto index = static_cast<std::size_t>(source) - 1;
    if (index >= sources.arguments.size() || !sources.arguments[index].column.type().has_bytes()) {
      fail("a slice points into argument {}, which is no string or binary", source);
    }
    return sources.arguments[index];
  }

  const void* const* buffers_;
  const void* validity_;
  const UdfkitView* views_;
  const std::int32_t* input_rows_;
  std::int64_t row_mask_;
  bool is_text_;
  bool outlives_call_;
};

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
  std::vector<std::optional<ArgumentStrings>> arguments;
  const auto argument_for = [&](std::int32_t source) -> const ArgumentStrings& {
    const auto index = static_cast<std::size_t>(source) - 1;
    if (index >= arguments.size() || !arguments[index]) [[unlikely]] {
      const ArgumentStrings checked(source, sources);
      arguments.resize(sources.arguments.size());
      arguments[index] = checked;
    }
    return *arguments[index];
  };
  const auto resolve = [=](std::int64_t row, std::string_view whole, bool whole_is_text) {
    const std::string_view part = pointers[row] = part_of(whole, slices[row]);
    if (is_text &&
        !(whole_is_text ? SliceBounds(slices[row]).keep_characters_of(whole) : is_valid_utf8(part)))
      refuse_text();
    return true;
  };
  const auto resolve_any = [&](std::int64_t row) {
    if (slices[row].source == 0) return resolve(row, own, own_is_text);
    const ArgumentStrings& argument = argument_for(slices[row].source);
    return resolve(row, argument[row], argument.is_text());
  };
  // Most results have one source throughout, for which there are quicker loops.
  constexpr std::int64_t mixed_rows = 128;
  for (std::int64_t row = 0; row < rows;) {
    const bool is_valid = get_bit(validity, row);
    if (is_valid && slices[row].source == 0) {
      row = for_each_set_bit(validity, row, rows, [=](std::int64_t each) {
        return slices[each].source == 0 && resolve(each, own, own_is_text);
      });
    } else if (is_valid) {
      row = ArgumentStrings(slices[row].source, sources)
                .resolve_plain(slices, has_nulls ? validity : nullptr, row, rows, pointers);
    }
    const std::int64_t end = std::min(row + (is_valid ? mixed_rows : 1), rows);
    for_each_set_bit(validity, row, end, resolve_any);
    row = end;
  }
  return pointers;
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
    const ArgumentStrings argument(slice.source, sources);
    if (argument.outlives_call()) continue;
    const std::string_view part = part_of(argument[row], slice);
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
