#include "cells.hpp"

#include "udfkit/loader/error.hpp"

namespace udfkit::sqlite {
namespace {

constexpr std::string_view declared_mark = "\xFFudfkit_as\xFF";

}  // namespace

Cell cell_of(sqlite3_value* value) {
  switch (sqlite3_value_type(value)) {
    case SQLITE_NULL: return {};
    case SQLITE_INTEGER: return {Cell::Kind::Integer, sqlite3_value_int64(value)};
    case SQLITE_FLOAT: return Cell::of_real(sqlite3_value_double(value));
    case SQLITE_TEXT: {
      const unsigned char* text = sqlite3_value_text(value);
      if (text == nullptr) throw std::bad_alloc();
      return {is_json(value) ? Cell::Kind::Json : Cell::Kind::Text, 0, bytes_of(value, text)};
    }
    default: break;
  }
  std::string_view bytes = bytes_of(value, sqlite3_value_blob(value));
  if (!bytes.starts_with(declared_mark)) return {Cell::Kind::Blob, 0, bytes};
  bytes.remove_prefix(declared_mark.size());
  return Cell::unpack(bytes);
}

loader::Row read_row(int count, sqlite3_value** values, std::vector<Cell>& cells) {
  cells.resize(static_cast<std::size_t>(count));
  // In place: a copy would be read back before its stores had landed.
  for (Cell& cell : cells) new (&cell) Cell(cell_of(*values++));
  return cells;
}

void declare_type(sqlite3_context* context, int, sqlite3_value** values) try {
  Cell cell = cell_of(values[0]);
  loader::ColumnBuilder trial(loader::Type::parse(cell_of(values[1]).bytes));
  loader::for_argument("udfkit_as", 0, [&] { cell.add_to(trial); });
  cell.declared_type = trial.type().spelling();
  std::string blob(declared_mark);
  cell.pack(blob);
  give_cell(context, {Cell::Kind::Blob, 0, blob});
} catch (...) {
  give_failure(context);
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
