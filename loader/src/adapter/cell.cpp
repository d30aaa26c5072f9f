#include "udfkit/loader/cell.hpp"

#include <utility>

#include "support/fail.hpp"
#include "udfkit/loader/format.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::loader {
namespace {

constexpr char has_declared_type = 0x10;

[[noreturn]] void refuse_packed() { fail("a value with a declared type has been changed"); }

std::string_view take_bytes(std::string_view& bytes, std::size_t count) {
  if (count > bytes.size()) refuse_packed();
  return std::exchange(bytes, bytes.substr(count)).substr(0, count);
}

template <class T>
T take_number(std::string_view& bytes) {
  T number;
  std::memcpy(&number, take_bytes(bytes, sizeof number).data(), sizeof number);
  return number;
}

template <class T>
void put_number(std::string& out, T number) {
  out.append(reinterpret_cast<const char*>(&number), sizeof number);
}

void put_text(std::string& out, std::string_view text) {
  if (!std::in_range<std::int32_t>(text.size()))
    throw Error("a value has 2 GiB or more of data", UDFKIT_TOO_LARGE);
  put_number(out, static_cast<std::uint32_t>(text.size()));
  out += text;
}

// As a number wherever that loses no digit, since an engine would sort the text by its characters.
Cell cell_of_decimal(std::string_view text) {
  if (const auto whole = parse_number<std::int64_t>(text)) return {Cell::Kind::Integer, *whole};
  const double real = parse_number<double>(text).value_or(0);
  char shortest[96];
  const char* end = std::to_chars(shortest, std::end(shortest), real, std::chars_format::fixed).ptr;
  return text == std::string_view(shortest, end) ? Cell::of_real(real)
                                                 : Cell{Cell::Kind::Text, 0, text};
}

}  // namespace

void Cell::add_to(ColumnBuilder& column) const {
  switch (kind) {
    case Kind::Null: return column.add_null();
    case Kind::Integer: return column.add_integer(bits);
    case Kind::Real: return column.add_real(real());
    default: return column.add_text(bytes);
  }
}

void Cell::pack(std::string& out) const {
  out +=
      static_cast<char>(static_cast<char>(kind) | (declared_type.empty() ? 0 : has_declared_type));
  if (!declared_type.empty()) put_text(out, declared_type);
  if (has_bytes()) {
    put_text(out, bytes);
  } else if (kind != Kind::Null) {
    put_number(out, bits);
  }
}

Cell Cell::unpack(std::string_view& bytes) {
  const char tag = take_number<char>(bytes);
  Cell cell{static_cast<Kind>(tag & ~has_declared_type)};
  if ((tag & has_declared_type) != 0)
    cell.declared_type = take_bytes(bytes, take_number<std::uint32_t>(bytes));
  if (cell.has_bytes()) {
    cell.bytes = take_bytes(bytes, take_number<std::uint32_t>(bytes));
  } else if (cell.kind == Kind::Integer || cell.kind == Kind::Real) {
    cell.bits = take_number<std::int64_t>(bytes);
  } else if (cell.kind != Kind::Null) {
    refuse_packed();
  }
  return cell;
}

Cell CellReader::read_other(const ColumnView& column, std::int64_t row) {
  const Type& type = column.type();
  if (type.id() == TypeId::Boolean) return {Cell::Kind::Integer, column.boolean(row) ? 1 : 0};
  if (type.is_integer()) return {Cell::Kind::Integer, column.integer(row)};
  if (type.is_floating()) return Cell::of_real(column.real(row));
  if (type.id() == TypeId::Binary) return {Cell::Kind::Blob, 0, column.bytes(row)};
  text_.clear();
  if (type.is_nested()) {
    append_json(text_, column, row);
    return {Cell::Kind::Json, 0, text_};
  }
  append_text(text_, column, row);
  return type.id() == TypeId::Decimal ? cell_of_decimal(text_) : Cell{Cell::Kind::Text, 0, text_};
}

Cell CellReader::read_as_object(std::span<const ColumnView> columns,
                                std::span<const std::string> names, std::int64_t row) {
  text_.clear();
  for (std::size_t index = 0; index < columns.size(); ++index) {
    append_json_string(text_ += index == 0 ? '{' : ',', names[index]);
    append_json(text_ += ':', columns[index], row);
  }
  return {Cell::Kind::Json, 0, text_ += '}'};
}

}  // namespace udfkit::loader
