// A column is its rows, its validity, its values or offsets, its bytes, its first offset, and then
// its children.
#include "fence/wire.hpp"

#include "support/fail.hpp"
#include "udfkit/loader/buffer.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::loader {
namespace {

constexpr std::size_t buffer_alignment = 16;

std::size_t aligned(std::size_t position, std::size_t alignment) {
  return (position + alignment - 1) & -alignment;
}

std::size_t size_of_values(const Type& type, std::int64_t rows) {
  const auto count = static_cast<std::size_t>(rows);
  if (type.id() == TypeId::Boolean) return (count + 7) / 8;
  const bool has_offsets =
      type.has_bytes() || type.id() == TypeId::Array || type.id() == TypeId::Map;
  return has_offsets ? (count + 1) * sizeof(std::int32_t) : count * type.width();
}

[[noreturn]] void refuse_message() { fail("it is malformed"); }

}  // namespace

char* WireWriter::append(std::size_t count, std::size_t alignment) {
  const std::size_t start = aligned(size_, alignment);
  char* const memory = memory_.reserve(start + count);
  size_ = start + count;
  return memory + start;
}

char* WireWriter::start_bytes(std::size_t count) {
  put(count);
  return append(count, buffer_alignment);
}

void WireWriter::put_bytes(std::string_view bytes) {
  bytes.copy(start_bytes(bytes.size()), bytes.size());
}

void WireWriter::put_validity(const ColumnView& column) {
  put(column.size());
  // Every row takes some room, so that a wild count cannot make the reader allocate without limit.
  const bool is_needed = column.has_nulls() || size_of_values(column.type(), column.size()) == 0;
  const std::size_t size = is_needed ? static_cast<std::size_t>(column.size() + 7) / 8 : 0;
  char* validity = start_bytes(size);
  if (column.has_nulls() && column.type().id() != TypeId::Null) {
    std::memcpy(validity, column.array().buffers[0], size);
  } else {
    std::memset(validity, column.has_nulls() ? 0 : 0xFF, size);
  }
}

void WireWriter::put_slices(const ColumnView& column) {
  put_validity(column);
  const auto rows = static_cast<std::size_t>(column.size());
  if (column.strings() == ColumnView::Strings::Slices) {
    put_array(std::span(column.values<UdfkitSlice>(), rows));
  } else {
    auto* slices = reinterpret_cast<UdfkitSlice*>(start_bytes(rows * sizeof(UdfkitSlice)));
    const auto* offsets = column.values<std::int32_t>();
    for (std::size_t row = 0; row < rows; ++row)
      slices[row] = {0, offsets[row], offsets[row + 1] - offsets[row]};
  }
  put_bytes(column.own_bytes());
  put(std::int64_t{0});
}

void WireWriter::put_column(const ColumnView& column) {
  const Type& type = column.type();
  const std::size_t value_size = size_of_values(type, column.size());
  put_validity(column);
  if (type.has_bytes() && column.strings() == ColumnView::Strings::Views) return put_views(column);
  put_bytes(value_size == 0 ? std::string_view()
                            : std::string_view(column.values<char>(), value_size));
  const std::int64_t first = type.has_bytes() ? column.offset(0) : 0;
  put_bytes(type.has_bytes() ? column.own_bytes().substr(static_cast<std::size_t>(first)) : "");
  put(first);
  for (std::size_t index = 0; index < type.children().size(); ++index)
    put_column(column.child(index));
}

void WireWriter::put_views(const ColumnView& column) {
  const std::int64_t rows = column.size();
  const auto* given = column.values<UdfkitView>();
  const void* const* buffers = column.array().buffers;
  const void* validity = column.has_nulls() ? buffers[0] : nullptr;
  const auto is_outside = [&](std::int64_t row) {
    return given[row].length > UDFKIT_VIEW_INLINE_LENGTH &&
           (validity == nullptr || get_bit(validity, row));
  };
  std::size_t byte_count = 0;
  for (std::int64_t row = 0; row < rows; ++row)
    byte_count += is_outside(row) ? static_cast<std::size_t>(given[row].length) : 0;
  if (byte_count > max_offset) throw Error("a column has 2 GiB or more of text", UDFKIT_TOO_LARGE);

  const std::size_t view_bytes = static_cast<std::size_t>(rows) * sizeof(UdfkitView);
  start_bytes(view_bytes);
  const std::size_t views_position = size_ - view_bytes;
  char* const start = start_bytes(byte_count);
  auto* views = reinterpret_cast<UdfkitView*>(memory_.reserve(size_) + views_position);
  std::size_t end = 0;
  for (std::int64_t row = 0; row < rows; ++row) {
    views[row] = given[row];
    if (!is_outside(row)) continue;
    const std::string_view text = sql_text::bytes_of_view(buffers, row);
    views[row].buffer = 0;
    views[row].offset = static_cast<std::int32_t>(end);
    std::memcpy(start + end, text.data(), text.size());
    end += text.size();
  }
  put(std::int64_t{0});
}

const char* WireReader::take(std::size_t count, std::size_t alignment) {
  const std::size_t start = aligned(position_, alignment);
  if (start > memory_.size() || count > memory_.size() - start) refuse_message();
  position_ = start + count;
  return memory_.data() + start;
}

std::string_view WireReader::get_bytes() {
  const auto count = get<std::size_t>();
  return {take(count, buffer_alignment), count};
}

std::string WireReader::get_text() {
  std::string text(get_bytes());
  if (!is_valid_utf8(text)) refuse_message();
  return text;
}

std::int64_t WireReader::get_column(const Type& type, UdfkitColumn& result) {
  const auto rows = get<std::int64_t>();
  const std::string_view validity = get_bytes();
  const std::string_view values = get_bytes();
  const std::string_view bytes = get_bytes();
  if (get<std::int64_t>() != 0 || rows < 0 || rows > max_offset ||
      values.size() != (result.uses_slices != 0
                            ? static_cast<std::size_t>(rows) * sizeof(UdfkitSlice)
                            : size_of_values(type, rows)) ||
      (std::ssize(validity) != (rows + 7) / 8 && (!validity.empty() || values.empty())))
    refuse_message();
  if (rows > result.capacity || std::ssize(bytes) > result.byte_capacity) {
    if (result.reserve(&result, rows, std::ssize(bytes)) != UDFKIT_OK)
      throw Error("there is no memory for it", UDFKIT_OUT_OF_MEMORY);
  }
  validity.copy(reinterpret_cast<char*>(result.validity), validity.size());
  values.copy(static_cast<char*>(result.values), values.size());
  bytes.copy(result.bytes, bytes.size());
  result.byte_length = std::ssize(bytes);
  if (result.uses_slices != 0) return rows;
  // Or else what an earlier batch left would pass for a part of this one.
  const std::int64_t end = type.id() == TypeId::Struct ? rows
                           : type.is_nested() || type.has_bytes()
                               ? static_cast<std::int32_t*>(result.values)[rows]
                               : 0;
  if (type.has_bytes() && end != std::ssize(bytes)) refuse_message();
  for (std::size_t index = 0; index < type.children().size(); ++index) {
    if (get_column(type.children()[index], *result.children[index]) != end) refuse_message();
  }
  return rows;
}

WireColumn::WireColumn(const Type& type) : node_(type) {
  for (const Type& child : type.children())
    children_.push_back(std::make_unique<WireColumn>(child));
}

const ArrowArray& WireColumn::read(WireReader& reader) {
  const auto rows = reader.get<std::int64_t>();
  const std::string_view validity = reader.get_bytes();
  const char* values = reader.get_bytes().data();
  const char* bytes = reader.get_bytes().data();
  bytes -= reader.get<std::int64_t>();
  for (std::size_t index = 0; index < children_.size(); ++index)
    node_.set_child(index, children_[index]->read(reader));
  return node_.set(rows, validity.empty() ? nullptr : validity.data(), values, bytes);
}

}  // namespace udfkit::loader
