// SQLite's values, on their way into a function and out of it.
#pragma once

#include <sqlite3ext.h>

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "udfkit/loader/builder.hpp"

SQLITE_EXTENSION_INIT3

namespace udfkit::sqlite {

inline constexpr unsigned json_subtype = 'J';

using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

// Null if SQLite refuses it.
inline Statement prepare(sqlite3* database, const std::string& sql) {
  sqlite3_stmt* statement = nullptr;
  sqlite3_prepare_v2(database, sql.c_str(), -1, &statement, nullptr);
  return {statement, sqlite3_finalize};
}

// It borrows its text.
struct Cell {
  enum class Kind : char { Null, Integer, Real, Text, Json, Blob };

  static Cell of(sqlite3_value* value);
  // Takes what `pack` appended off the front of the bytes.
  static Cell unpack(std::string_view& bytes);
  void pack(std::string& out) const;
  void add_to(loader::ColumnBuilder& column) const;

  bool operator==(const Cell&) const = default;

  Kind kind = Kind::Null;
  std::int64_t bits = 0;  // Of an integer or a real.
  std::string_view bytes = {};
  std::string_view declared_type = {};
};

using Row = std::vector<Cell>;

void read_row(int count, sqlite3_value** values, Row& row);

// udfkit_as(value, type). A subtype or a pointer would be lost in a subquery, so this gives a blob.
void declare_type(sqlite3_context* context, int count, sqlite3_value** values);

// With a null pointer the result would be NULL.
inline void give_text(sqlite3_context* context, std::string_view text) {
  sqlite3_result_text64(context, text.empty() ? "" : text.data(), text.size(), SQLITE_TRANSIENT,
                        SQLITE_UTF8);
}

void give_other_value(sqlite3_context* context, const loader::ColumnView& column, std::int64_t row);

// The commonest types are inline, since this runs for each row.
[[gnu::always_inline]] inline void give_value(sqlite3_context* context,
                                              const loader::ColumnView& column, std::int64_t row) {
  using enum loader::TypeId;
  if (column.is_null(row)) return sqlite3_result_null(context);
  const loader::TypeId id = column.type().id();
  if (id == Int) return sqlite3_result_int(context, column.value<std::int32_t>(row));
  if (id == String) return give_text(context, column.bytes(row));
  if (id == Bigint) return sqlite3_result_int64(context, column.value<std::int64_t>(row));
  if (id == Double) return sqlite3_result_double(context, column.value<double>(row));
  give_other_value(context, column, row);
}

void give_json(sqlite3_context* context, const std::string& json);

// SQLite's code for it.
int status_of(const std::exception& error);

// Fails the call with the exception that is being handled.
void give_failure(sqlite3_context* context) noexcept;

}  // namespace udfkit::sqlite
