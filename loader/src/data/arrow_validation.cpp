#include "data/arrow_layout.hpp"
#include "data/decimal.hpp"
#include "udfkit/loader/array_node.hpp"
#include "udfkit/loader/arrow.hpp"
#include "udfkit/loader/error.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::loader {
namespace {

void require_that(bool condition, const char* fault) {
  if (!condition)
    throw Error(std::string("is not valid Arrow data: ") + fault, UDFKIT_BAD_ARGUMENT);
}

// `visit` gets the position in the buffers of each row that is not NULL.
template <class Visit>
void for_each_value(const ArrowArray& array, Visit visit) {
  const void* validity = array.null_count != 0 ? array.buffers[0] : nullptr;
  for (std::int64_t row = array.offset; row < array.offset + array.length; ++row) {
    if (is_valid(validity, row)) visit(row);
  }
}

std::int64_t count_nulls(const ArrowArray& array) {
  if (array.n_buffers == 0) return array.length;
  if (array.buffers[0] == nullptr) return 0;
  const char* bits = static_cast<const char*>(array.buffers[0]) + array.offset / 8;
  return count_clear_bits(bits, array.offset % 8 + array.length) -
         count_clear_bits(bits, array.offset % 8);
}

ArrowArray rows_of(ArrowArray array, std::int64_t first, std::int64_t end) {
  array.offset += first;
  array.length = end - first;
  return array;
}

bool has_buffer_count(const ArrowArray& array, std::string_view format) {
  if (format == "n") return array.n_buffers == 0;
  if (format.starts_with('v')) return array.n_buffers >= 3;
  if (format == "+s" || format.starts_with("+w:")) return array.n_buffers == 1;
  return array.n_buffers == (format.find_first_of("uUzZ") == 0 ? 3 : 2);
}

void validate_shape(const ArrowArray& array, const ArrowSchema& schema) {
  constexpr std::int64_t largest = std::int64_t{1} << 48;
  require_that(
      0 <= array.length && array.length < largest && 0 <= array.offset && array.offset < largest,
      "its length or offset is out of range");
  require_that(has_buffer_count(array, schema.format), "it has the wrong number of buffers");
  require_that(array.n_buffers == 0 || array.buffers != nullptr, "its buffers are missing");
  require_that(array.n_children == schema.n_children, "it has the wrong number of children");
  for (std::int64_t index = 0; index < array.n_children; ++index)
    require_that(array.children != nullptr && array.children[index] != nullptr,
                 "a child is missing");
  require_that((array.dictionary == nullptr) == (schema.dictionary == nullptr),
               "only it or its type has a dictionary");
  if (array.length == 0 || array.n_buffers == 0) return;
  require_that(array.n_buffers == 1 || array.buffers[1] != nullptr, "its values are missing");
  require_that(array.null_count == -1 || array.null_count == count_nulls(array),
               "its null_count does not match its validity bits");
}

// Returns where the last row ends.
std::int64_t validate_offsets(const ArrowArray& array, const Offsets& offsets) {
  std::int64_t end = 0;
  for (std::int64_t row = array.offset; row <= array.offset + array.length; ++row) {
    require_that(offsets[row] >= end, "its offsets are negative, or descend");
    end = offsets[row];
  }
  return end;
}

std::string_view validated_view(const ArrowArray& array, std::int64_t row) {
  const UdfkitView& view = static_cast<const UdfkitView*>(array.buffers[1])[row];
  require_that(view.length >= 0, "a view has a negative length");
  if (view.length <= UDFKIT_VIEW_INLINE_LENGTH) return sql_text::bytes_of_view(array.buffers, row);
  const auto* sizes = static_cast<const std::int64_t*>(array.buffers[array.n_buffers - 1]);
  require_that(0 <= view.buffer && view.buffer < array.n_buffers - 3 && sizes != nullptr &&
                   array.buffers[2 + view.buffer] != nullptr && view.offset >= 0 &&
                   std::int64_t{view.offset} + view.length <= sizes[view.buffer],
               "a view points outside its buffers");
  const std::string_view bytes = sql_text::bytes_of_view(array.buffers, row);
  require_that(std::memcmp(bytes.data(), &view.prefix, sizeof view.prefix) == 0,
               "a view's prefix does not match its bytes");
  return bytes;
}

void validate_strings(Input input, bool is_text) {
  const ArrowArray& array = *input.array;
  const bool has_views = format_of(input).starts_with('v');
  const Offsets offsets(input);
  if (!has_views)
    require_that(validate_offsets(array, offsets) == 0 || array.buffers[2] != nullptr,
                 "its bytes are missing");
  for_each_value(array, [&](std::int64_t row) {
    const auto* start = static_cast<const char*>(array.buffers[2]);
    const std::string_view bytes =
        has_views ? validated_view(array, row)
                  : std::string_view(start + offsets[row], start + offsets[row + 1]);
    if (is_text && !is_valid_utf8(bytes)) throw Error("is not valid UTF-8", UDFKIT_BAD_ARGUMENT);
  });
}

void validate_decimals(const ArrowArray& array, const Type& type) {
  const Int128 limit = power_of_ten(type.precision());
  for_each_value(array, [&](std::int64_t row) {
    const Int128 value = ColumnView(array, type).unscaled(row);
    require_that(-limit < value && value < limit, "a decimal has more digits than its type");
  });
}

}  // namespace

void ArrowType::validate(const ArrowArray& array) const {
  validate_shape(array, schema_);
  if (array.dictionary != nullptr) {
    children_[0]->validate(*array.dictionary);
    for_each_value(array, [&](std::int64_t row) {
      const std::int64_t index = read_index(format_[0], array.buffers[1], row);
      require_that(0 <= index && index < array.dictionary->length,
                   "an index lies outside its dictionary");
    });
    return;
  }
  for (std::size_t index = 0; index < children_.size(); ++index)
    children_[index]->validate(*array.children[index]);
  if (array.length > 0) validate_values(array);
}

void ArrowType::validate_values(const ArrowArray& array) const {
  if (type_.has_bytes()) return validate_strings({&array, &schema_}, type_.id() == TypeId::String);
  if (type_.id() == TypeId::Decimal) return validate_decimals(array, type_);
  if (!type_.is_nested()) return;
  const std::int64_t end = type_.id() == TypeId::Struct
                               ? array.offset + array.length
                               : validate_offsets(array, Offsets({&array, &schema_}));
  for (std::int64_t index = 0; index < array.n_children; ++index)
    require_that(array.children[index]->length >= end, "a child is too short");
  if (type_.id() != TypeId::Map) return;
  const ArrowArray& entries = *array.children[0];
  const std::int64_t first = Offsets({&array, &schema_})[array.offset];
  if (first == end) return;
  require_that(count_nulls(rows_of(entries, first, end)) == 0, "a map has a NULL entry");
  const ArrowArray keys =
      rows_of(*entries.children[0], entries.offset + first, entries.offset + end);
  require_that(count_nulls(keys) == 0, "a map has a NULL key");
  if (keys.dictionary == nullptr) return;
  for_each_value(keys, [&](std::int64_t row) {
    const std::int64_t index =
        read_index(children_[0]->children_[0]->format_[0], keys.buffers[1], row);
    require_that(count_nulls(rows_of(*keys.dictionary, index, index + 1)) == 0,
                 "a map has a NULL key");
  });
}

}  // namespace udfkit::loader
