// A row of a column of any type as text. The loader and the SDK each have a class for a column.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "udfkit/abi.h"
#include "udfkit/sql_text/writing.hpp"

namespace udfkit::sql_text {

template <class Column>
void append_plain(std::string& out, const Column& column, std::int64_t row) {
  const auto value = [&]<class T>(T) { return column.template value<T>(row); };
  switch (column.abi_type().id) {
    case UDFKIT_TYPE_BOOLEAN: out += column.boolean(row) ? "true" : "false"; return;
    case UDFKIT_TYPE_TINYINT:
    case UDFKIT_TYPE_SMALLINT:
    case UDFKIT_TYPE_INT:
    case UDFKIT_TYPE_BIGINT: return append_integer(out, column.integer(row));
    case UDFKIT_TYPE_FLOAT: return append_float(out, value(float{}));
    case UDFKIT_TYPE_DOUBLE: return append_float(out, value(double{}));
    case UDFKIT_TYPE_DECIMAL: return append_decimal(out, value(Int128{}), column.abi_type().scale);
    case UDFKIT_TYPE_DATE: return append_date(out, value(std::int32_t{}));
    case UDFKIT_TYPE_TIMESTAMP: return append_timestamp(out, value(std::int64_t{}));
    case UDFKIT_TYPE_INSTANT: return append_instant(out, value(std::int64_t{}));
    default: out += column.bytes(row);
  }
}

// Writes Hive's JSON, or with `encode_binary` the JSON that any parser accepts.
template <class Column>
class JsonWriter {
 public:
  using EncodeBinary = std::string (*)(std::string_view bytes);

  explicit JsonWriter(std::string& out, EncodeBinary encode_binary = nullptr)
      : out_(out), encode_binary_(encode_binary) {}

  void write(const Column& column, std::int64_t row) {
    if (column.is_null(row)) {
      out_ += "null";
    } else if (column.abi_type().id == UDFKIT_TYPE_STRUCT) {
      write_struct(column, row);
    } else if (column.abi_type().child_count > 0) {
      write_array_or_map(column, row);
    } else {
      write_plain(column, row);
    }
  }

 private:
  bool is_strict() const { return encode_binary_ != nullptr; }

  void write_plain(const Column& column, std::int64_t row) {
    const std::int32_t id = column.abi_type().id;
    if (id == UDFKIT_TYPE_STRING) return append_json_string(out_, column.bytes(row));
    if (id == UDFKIT_TYPE_BINARY && is_strict())
      return append_json_string(out_, encode_binary_(column.bytes(row)));
    const std::size_t start = out_.size();
    append_plain(out_, column, row);
    if (!is_strict() && column.abi_type().scale > 0) drop_trailing_zeros(out_);
    const bool is_no_number =
        (id == UDFKIT_TYPE_FLOAT || id == UDFKIT_TYPE_DOUBLE) && out_.back() > '9';
    if (id == UDFKIT_TYPE_DATE || id == UDFKIT_TYPE_TIMESTAMP || id == UDFKIT_TYPE_INSTANT ||
        (is_strict() && is_no_number))
      quote_from(start);
  }

  void write_struct(const Column& column, std::int64_t row) {
    const UdfkitType& type = column.abi_type();
    for (std::size_t field = 0; field < static_cast<std::size_t>(type.child_count); ++field) {
      out_ += field == 0 ? '{' : ',';
      const std::size_t start = out_.size();
      append_json_string(out_, type.field_names[field]);
      for (std::size_t index = start; !is_strict() && index < out_.size(); ++index) {
        if ('A' <= out_[index] && out_[index] <= 'Z') out_[index] += 'a' - 'A';
      }
      out_ += ':';
      write(column.child(field), row);
    }
    out_ += '}';
  }

  void write_array_or_map(const Column& column, std::int64_t row) {
    const bool is_map = column.abi_type().id == UDFKIT_TYPE_MAP;
    out_ += is_map ? '{' : '[';
    for (std::int64_t part = column.offset(row); part < column.offset(row + 1); ++part) {
      if (part != column.offset(row)) out_ += ',';
      const std::size_t start = out_.size();
      write(column.child(0), part);
      if (!is_map) continue;
      if (is_strict() && out_[start] != '"') quote_from(start);
      out_ += ':';
      write(column.child(1), part);
    }
    out_ += is_map ? '}' : ']';
  }

  void quote_from(std::size_t start) {
    const std::string text = out_.substr(start);
    out_.resize(start);
    append_json_string(out_, text);
  }

  std::string& out_;
  EncodeBinary encode_binary_;
};

// As `hive -e` prints a cell.
template <class Column>
void append_value(std::string& out, const Column& column, std::int64_t row) {
  if (column.is_null(row)) {
    out += "NULL";
  } else if (column.abi_type().child_count > 0) {
    JsonWriter<Column>(out).write(column, row);
  } else {
    append_plain(out, column, row);
  }
}

// As Hive converts a value to a string: the same, but a decimal has no zeros at its end.
template <class Column>
void append_text(std::string& out, const Column& column, std::int64_t row) {
  sql_text::append_value(out, column, row);
  if (column.abi_type().scale > 0) drop_trailing_zeros(out);
}

}  // namespace udfkit::sql_text
