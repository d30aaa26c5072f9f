#include "cells.hpp"

#include <bit>
#include <charconv>

#include "udfkit/loader/error.hpp"
#include "udfkit/loader/format.hpp"

namespace udfkit::sqlite {
namespace {

using loader::TypeId;

constexpr std::string_view declared_mark = "\xFFudfkit_as\xFF";
constexpr char has_declared_type = 0x10;

std::string_view take_bytes(std::string_view& bytes, std::size_t count) {
  if (count > bytes.size()) throw loader::Error("a value from udfkit_as has been changed");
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
  put_number(out, static_cast<std::uint32_t>(text.size()));
  out += text;
}

// As a number wherever that loses no digit, since SQLite sorts all text above all numbers.
void give_decimal(sqlite3_context* context, const loader::ColumnView& column, std::int64_t row) {
  std::string text;
  loader::append_text(text, column, row);
  const char* end = text.data() + text.size();
  std::int64_t whole = 0;
  if (const auto read = std::from_chars(text.data(), end, whole);
      read.ec == std::errc() && read.ptr == end)
    return sqlite3_result_int64(context, whole);
  double real = 0;
  std::from_chars(text.data(), end, real);
  char shortest[96];
  const char* shortest_end =
      std::to_chars(shortest, std::end(shortest), real, std::chars_format::fixed).ptr;
  text == std::string_view(shortest, shortest_end) ? sqlite3_result_double(context, real)
                                                   : give_text(context, text);
}

}  // namespace

void give_other_value(sqlite3_context* context, const loader::ColumnView& column,
                      std::int64_t row) {
  switch (column.type().id()) {
    case TypeId::Boolean: return sqlite3_result_int(context, column.boolean(row) ? 1 : 0);
    case TypeId::Tinyint: return sqlite3_result_int(context, column.value<std::int8_t>(row));
    case TypeId::Smallint: return sqlite3_result_int(context, column.value<std::int16_t>(row));
    case TypeId::Float: return sqlite3_result_double(context, column.value<float>(row));
    case TypeId::Decimal: return give_decimal(context, column, row);
    case TypeId::Binary:
      return sqlite3_result_blob64(context, column.bytes(row).data(), column.bytes(row).size(),
                                   SQLITE_TRANSIENT);
    default: break;
  }
  std::string text;
  column.type().is_nested() ? loader::append_json(text, column, row)
                            : loader::append_text(text, column, row);
  column.type().is_nested() ? give_json(context, text) : give_text(context, text);
}

Cell Cell::of(sqlite3_value* value) {
  const auto bytes_from = [value](const void* start) {
    return std::string_view(static_cast<const char*>(start),
                            static_cast<std::size_t>(sqlite3_value_bytes(value)));
  };
  switch (sqlite3_value_type(value)) {
    case SQLITE_NULL: return {};
    case SQLITE_INTEGER: return {Kind::Integer, sqlite3_value_int64(value)};
    case SQLITE_FLOAT:
      return {Kind::Real, std::bit_cast<std::int64_t>(sqlite3_value_double(value))};
    case SQLITE_TEXT: {
      const unsigned char* text = sqlite3_value_text(value);
      if (text == nullptr) throw std::bad_alloc();
      return {sqlite3_value_subtype(value) == json_subtype ? Kind::Json : Kind::Text, 0,
              bytes_from(text)};
    }
    default: break;
  }
  std::string_view bytes = bytes_from(sqlite3_value_blob(value));
  if (!bytes.starts_with(declared_mark)) return {Kind::Blob, 0, bytes};
  bytes.remove_prefix(declared_mark.size());
  return unpack(bytes);
}

Cell Cell::unpack(std::string_view& bytes) {
  const char tag = take_number<char>(bytes);
  Cell cell{static_cast<Kind>(tag & ~has_declared_type)};
  if ((tag & has_declared_type) != 0)
    cell.declared_type = take_bytes(bytes, take_number<std::uint32_t>(bytes));
  if (cell.kind >= Kind::Text) {
    cell.bytes = take_bytes(bytes, take_number<std::uint32_t>(bytes));
  } else if (cell.kind != Kind::Null) {
    cell.bits = take_number<std::int64_t>(bytes);
  }
  return cell;
}

void Cell::pack(std::string& out) const {
  out +=
      static_cast<char>(static_cast<char>(kind) | (declared_type.empty() ? 0 : has_declared_type));
  if (!declared_type.empty()) put_text(out, declared_type);
  if (kind >= Kind::Text) {
    put_text(out, bytes);
  } else if (kind != Kind::Null) {
    put_number(out, bits);
  }
}

void Cell::add_to(loader::ColumnBuilder& column) const {
  switch (kind) {
    case Kind::Null: return column.add_null();
    case Kind::Integer: return column.add_integer(bits);
    case Kind::Real: return column.add_real(std::bit_cast<double>(bits));
    default: return column.add_text(bytes);
  }
}

void read_row(int count, sqlite3_value** values, Row& row) {
  row.clear();
  for (int index = 0; index < count; ++index) row.push_back(Cell::of(values[index]));
}

void declare_type(sqlite3_context* context, int, sqlite3_value** values) try {
  Cell cell = Cell::of(values[0]);
  loader::ColumnBuilder trial(loader::Type::parse(Cell::of(values[1]).bytes));
  try {
    cell.add_to(trial);
  } catch (const loader::Error& error) {
    throw loader::Error(std::string("udfkit_as: argument 1 ") + error.what());
  }
  cell.declared_type = trial.type().spelling();
  std::string blob(declared_mark);
  cell.pack(blob);
  sqlite3_result_blob64(context, blob.data(), blob.size(), SQLITE_TRANSIENT);
} catch (...) {
  give_failure(context);
}

void give_json(sqlite3_context* context, const std::string& json) {
  give_text(context, json);
  sqlite3_result_subtype(context, json_subtype);
}

int status_of(const std::exception& error) {
  const auto* own = dynamic_cast<const loader::Error*>(&error);
  return own != nullptr && own->status() == UDFKIT_CANCELLED ? SQLITE_INTERRUPT : SQLITE_ERROR;
}

void give_failure(sqlite3_context* context) noexcept {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    sqlite3_result_error_nomem(context);
  } catch (const std::exception& error) {
    sqlite3_result_error(context, error.what(), -1);
    sqlite3_result_error_code(context, status_of(error));
  }
}

}  // namespace udfkit::sqlite
