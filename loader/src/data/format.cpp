#include "udfkit/loader/format.hpp"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <charconv>
#include <cmath>
#include <ctime>
#include <iterator>
#include <limits>

#include "udfkit/loader/text.hpp"

namespace udfkit::loader {
namespace {

// Java's toString: the shortest digits, plain from 10^-3 up to 10^7, and otherwise as 1.0E7.
template <class Float>
void append_float(std::string& out, Float value) {
  if (!std::isfinite(value)) {
    out += std::isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity";
    return;
  }
  const Float magnitude = std::abs(value);
  const bool is_plain = magnitude == 0 || (Float(1e-3) <= magnitude && magnitude < Float(1e7));
  char buffer[48] = {};
  const char* end =
      std::to_chars(buffer, std::end(buffer), value,
                    is_plain ? std::chars_format::fixed : std::chars_format::scientific)
          .ptr;
  const std::string_view text(buffer, end);
  const std::string_view digits = text.substr(0, text.find('e'));
  out += digits;
  if (digits.find('.') == std::string_view::npos) out += ".0";
  if (!is_plain)
    fmt::format_to(std::back_inserter(out), "E{}", std::strtol(digits.end() + 1, nullptr, 10));
}

void append_decimal(std::string& out, Int128 unscaled, int scale) {
  const std::size_t sign = unscaled < 0 ? 1 : 0;
  fmt::format_to(std::back_inserter(out), "{:0{}}", unscaled,
                 static_cast<std::size_t>(scale) + 1 + sign);
  if (scale > 0) out.insert(out.end() - scale, '.');
}

void drop_trailing_zeros(std::string& out) {
  out.erase(out.find_last_not_of('0') + 1);
  if (out.ends_with('.')) out.pop_back();
}

// Engines mark an endless date or timestamp with the largest value.
template <class T>
bool append_if_infinite(std::string& out, T value) {
  constexpr T largest = std::numeric_limits<T>::max();
  if (-largest < value && value < largest) return false;
  out += value < 0 ? "-infinity" : "infinity";
  return true;
}

// std::chrono's years end at 32767, so this goes through the C library.
void append_time(std::string& out, std::time_t seconds, bool has_time_of_day) {
  std::tm time{};
  gmtime_r(&seconds, &time);
  fmt::format_to(std::back_inserter(out), "{:04}-{:02}-{:02}", time.tm_year + 1900, time.tm_mon + 1,
                 time.tm_mday);
  if (has_time_of_day)
    fmt::format_to(std::back_inserter(out), " {:02}:{:02}:{:02}", time.tm_hour, time.tm_min,
                   time.tm_sec);
}

void append_date(std::string& out, std::int32_t days) {
  if (!append_if_infinite(out, days)) append_time(out, std::time_t{days} * 86400, false);
}

void append_timestamp(std::string& out, std::int64_t microseconds) {
  if (append_if_infinite(out, microseconds)) return;
  constexpr std::int64_t per_second = 1'000'000;
  const std::int64_t rest = microseconds % per_second;
  append_time(out, microseconds / per_second - (rest < 0 ? 1 : 0), true);
  if (rest == 0) return;
  fmt::format_to(std::back_inserter(out), ".{:06}", rest < 0 ? rest + per_second : rest);
  out.erase(out.find_last_not_of('0') + 1);
}

void append_integer(std::string& out, std::int64_t value) {
  const fmt::format_int text(value);
  out.append(text.data(), text.size());
}

void append_primitive(std::string& out, const ColumnView& column, std::int64_t row) {
  switch (column.type().id()) {
    case TypeId::Boolean: out += column.boolean(row) ? "true" : "false"; return;
    case TypeId::Tinyint:
    case TypeId::Smallint:
    case TypeId::Int:
    case TypeId::Bigint: return append_integer(out, column.integer(row));
    case TypeId::Float: return append_float(out, column.value<float>(row));
    case TypeId::Double: return append_float(out, column.value<double>(row));
    case TypeId::Decimal: return append_decimal(out, column.unscaled(row), column.type().scale());
    case TypeId::Date: return append_date(out, column.value<std::int32_t>(row));
    case TypeId::Timestamp: return append_timestamp(out, column.value<std::int64_t>(row));
    default: out += column.bytes(row);
  }
}

std::string base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                  reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  return text;
}

class JsonWriter {
 public:
  JsonWriter(std::string& out, bool is_strict) : out_(out), is_strict_(is_strict) {}

  void write(const ColumnView& column, std::int64_t row) {
    if (column.is_null(row)) {
      out_ += "null";
    } else if (column.type().id() == TypeId::Struct) {
      write_struct(column, row);
    } else if (column.type().is_nested()) {
      write_array_or_map(column, row);
    } else {
      write_primitive(column, row);
    }
  }

 private:
  void write_primitive(const ColumnView& column, std::int64_t row) {
    const TypeId id = column.type().id();
    if (id == TypeId::String) return append_json_string(out_, column.bytes(row));
    if (id == TypeId::Binary && is_strict_)
      return append_json_string(out_, base64(column.bytes(row)));
    const std::size_t start = out_.size();
    append_primitive(out_, column, row);
    if (!is_strict_ && column.type().scale() > 0) drop_trailing_zeros(out_);
    const bool is_no_number = column.type().is_number() && out_.back() > '9';
    if (id == TypeId::Date || id == TypeId::Timestamp || (is_strict_ && is_no_number))
      quote_from(start);
  }

  void write_struct(const ColumnView& column, std::int64_t row) {
    const std::vector<std::string>& names = column.type().field_names();
    for (std::size_t field = 0; field < names.size(); ++field) {
      out_ += field == 0 ? '{' : ',';
      append_json_string(out_, is_strict_ ? names[field] : to_lower(names[field]));
      out_ += ':';
      write(column.child(field), row);
    }
    out_ += '}';
  }

  void write_array_or_map(const ColumnView& column, std::int64_t row) {
    const bool is_map = column.type().id() == TypeId::Map;
    out_ += is_map ? '{' : '[';
    for (std::int64_t part = column.offset(row); part < column.offset(row + 1); ++part) {
      if (part != column.offset(row)) out_ += ',';
      const std::size_t start = out_.size();
      write(column.child(0), part);
      if (!is_map) continue;
      if (is_strict_ && out_[start] != '"') quote_from(start);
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
  bool is_strict_;
};

}  // namespace

void append_value(std::string& out, const ColumnView& column, std::int64_t row) {
  if (column.is_null(row)) {
    out += "NULL";
  } else if (column.type().is_nested()) {
    JsonWriter(out, false).write(column, row);
  } else {
    append_primitive(out, column, row);
  }
}

void append_text(std::string& out, const ColumnView& column, std::int64_t row) {
  append_value(out, column, row);
  if (column.type().scale() > 0) drop_trailing_zeros(out);
}

void append_json(std::string& out, const ColumnView& column, std::int64_t row) {
  JsonWriter(out, true).write(column, row);
}

void append_json_string(std::string& out, std::string_view text) {
  constexpr std::string_view escaped = "\"\\\b\f\n\r\t";
  constexpr std::string_view letters = "\"\\bfnrt";
  out += '"';
  for (const char c : text) {
    if (static_cast<unsigned char>(c) >= ' ' && c != '"' && c != '\\') {
      out += c;
    } else if (const std::size_t index = escaped.find(c); index != std::string_view::npos) {
      out += {'\\', letters[index]};
    } else {
      fmt::format_to(std::back_inserter(out), "\\u{:04x}", static_cast<int>(c));
    }
  }
  out += '"';
}

}  // namespace udfkit::loader
