// SQLite's values, on their way into a function and out of it.
#pragma once

#include <sqlite3ext.h>

#include <memory>
#include <string>
#include <vector>

#include "udfkit/loader/cell.hpp"

SQLITE_EXTENSION_INIT3

namespace udfkit::sqlite {

using loader::Cell;

inline constexpr unsigned json_subtype = 'J';

using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

// Null if SQLite refuses it.
inline Statement prepare(sqlite3* database, const std::string& sql) {
  sqlite3_stmt* statement = nullptr;
  sqlite3_prepare_v2(database, sql.c_str(), -1, &statement, nullptr);
  return {statement, sqlite3_finalize};
}

inline std::string text_at(const Statement& rows, int column) {
  const unsigned char* text = sqlite3_column_text(rows.get(), column);
  return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}

inline bool is_json(sqlite3_value* value) { return sqlite3_value_subtype(value) == json_subtype; }

// `start` is what SQLite has just given for the value's text or blob.
inline std::string_view bytes_of(sqlite3_value* value, const void* start) {
  return {static_cast<const char*>(start), static_cast<std::size_t>(sqlite3_value_bytes(value))};
}

Cell cell_of(sqlite3_value* value);
// Fills `cells`, and returns them.
loader::Row read_row(int count, sqlite3_value** values, std::vector<Cell>& cells);

// udfkit_as(value, type). A subtype or a pointer would be lost in a subquery, so this gives a blob.
void declare_type(sqlite3_context* context, int count, sqlite3_value** values);

// Inline, since this runs for each row.
[[gnu::always_inline]] inline void give_cell(sqlite3_context* context, const Cell& cell) {
  if (cell.kind == Cell::Kind::Integer) return sqlite3_result_int64(context, cell.bits);
  if (cell.kind == Cell::Kind::Real) return sqlite3_result_double(context, cell.real());
  if (cell.kind == Cell::Kind::Null) return sqlite3_result_null(context);
  const char* bytes =
      cell.bytes.empty() ? "" : cell.bytes.data();  // A null pointer would give NULL.
  if (cell.kind == Cell::Kind::Blob)
    return sqlite3_result_blob64(context, bytes, cell.bytes.size(), SQLITE_TRANSIENT);
  sqlite3_result_text64(context, bytes, cell.bytes.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
  if (cell.kind == Cell::Kind::Json) sqlite3_result_subtype(context, json_subtype);
}

// SQLite's code for it.
int status_of(const std::exception& error);

// Fails the call with the exception that is being handled.
void give_failure(sqlite3_context* context) noexcept;

}  // namespace udfkit::sqlite
