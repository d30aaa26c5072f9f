// One value of an engine that works on rows and has few types of its own, as SQLite does.
// Safe on any thread.
#pragma once

#include <bit>
#include <span>
#include <string>
#include <string_view>

#include "udfkit/loader/builder.hpp"

namespace udfkit::loader {

// It borrows its bytes. A decimal, a date and a timestamp travel as text, a boolean as 0 or 1, and
// a nested value as JSON.
struct Cell {
  enum class Kind : char { Null, Integer, Real, Text, Json, Blob };

  static Cell of_real(double value) { return {Kind::Real, std::bit_cast<std::int64_t>(value)}; }
  double real() const { return std::bit_cast<double>(bits); }
  bool has_bytes() const { return kind == Kind::Text || kind == Kind::Json || kind == Kind::Blob; }

  bool is_large_integer() const {
    return kind == Kind::Integer && bits != static_cast<std::int32_t>(bits);
  }
  // Most cells are, and the loader has quicker ways for them.
  bool is_plain_number() const {
    return (kind == Kind::Integer || kind == Kind::Real) && declared_type.empty();
  }

  void add_to(ColumnBuilder& column) const;

  // Appends a form that holds its own bytes.
  void pack(std::string& out) const;
  // Takes what `pack` appended off the front of the bytes. An Error if they are anything else.
  static Cell unpack(std::string_view& bytes);

  bool operator==(const Cell&) const = default;

  Kind kind = Kind::Null;
  std::int64_t bits = 0;  // Of an integer or a real.
  std::string_view bytes = {};
  // The spelling of the type that a function is to get. If it is empty, the loader chooses one.
  std::string_view declared_type = {};
};

using Row = std::span<const Cell>;

// Turns a function's results into cells. A cell is valid until the next call, and while its column
// is.
class CellReader {
 public:
  // The commonest types are inline, since this runs for each row.
  [[gnu::always_inline]] Cell read(const ColumnView& column, std::int64_t row) {
    if (column.is_null(row)) return {};
    const TypeId id = column.type().id();
    if (id == TypeId::Int) return {Cell::Kind::Integer, column.value<std::int32_t>(row)};
    if (id == TypeId::String) return {Cell::Kind::Text, 0, column.bytes(row)};
    if (id == TypeId::Bigint) return {Cell::Kind::Integer, column.value<std::int64_t>(row)};
    if (id == TypeId::Double) return Cell::of_real(column.value<double>(row));
    return read_other(column, row);
  }

  // One row of several columns, as a JSON object with these keys.
  Cell read_as_object(std::span<const ColumnView> columns, std::span<const std::string> names,
                      std::int64_t row);

 private:
  Cell read_other(const ColumnView& column, std::int64_t row);

  std::string text_;
};

}  // namespace udfkit::loader
