// Plain values as text, the way Hive writes them.
#pragma once

#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <limits>
#include <string>
#include <string_view>

namespace udfkit::sql_text {

__extension__ using Int128 = __int128;

// Zeros fill it to `width` characters, the sign included. std::to_chars would give a plugin a
// GNU-unique symbol.
template <class Integer>
void append_integer(std::string& out, Integer value, int width = 0) {
  char buffer[48];
  char* const end = buffer + sizeof buffer;
  char* start = end;
  const int sign = value < 0 ? -1 : 1;
  do {
    *--start = static_cast<char>('0' + sign * static_cast<int>(value % 10));
    value /= 10;
  } while (value != 0 || end - start + (sign < 0 ? 1 : 0) < width);
  if (sign < 0) *--start = '-';
  out.append(start, static_cast<std::size_t>(end - start));
}

// Java's toString: the shortest digits, plain from 10^-3 up to 10^7, and otherwise as 1.0E7.
template <class Float>
void append_float(std::string& out, Float value) {
  const Float magnitude = value < 0 ? -value : value;
  if (!(magnitude <= std::numeric_limits<Float>::max())) {
    out += value < 0 ? "-Infinity" : value > 0 ? "Infinity" : "NaN";
    return;
  }
  const bool is_plain = magnitude == 0 || (Float(1e-3) <= magnitude && magnitude < Float(1e7));
  char buffer[48] = {};
  const char* end =
      std::to_chars(buffer, buffer + sizeof buffer, value,
                    is_plain ? std::chars_format::fixed : std::chars_format::scientific)
          .ptr;
  const std::string_view text(buffer, static_cast<std::size_t>(end - buffer));
  const std::string_view digits = text.substr(0, text.find('e'));
  out += digits;
  if (digits.find('.') == std::string_view::npos) out += ".0";
  if (!is_plain) append_integer(out += 'E', std::strtol(buffer + digits.size() + 1, nullptr, 10));
}

inline void append_decimal(std::string& out, Int128 unscaled, int scale) {
  append_integer(out, unscaled, scale + (unscaled < 0 ? 2 : 1));
  if (scale > 0) out.insert(out.size() - static_cast<std::size_t>(scale), 1, '.');
}

// For text that ends in a fraction.
inline void drop_trailing_zeros(std::string& out) {
  out.erase(out.find_last_not_of('0') + 1);
  if (out.ends_with('.')) out.pop_back();
}

// Engines mark an endless date or timestamp with the largest value.
template <class Integer>
bool append_if_infinite(std::string& out, Integer value) {
  constexpr Integer largest = std::numeric_limits<Integer>::max();
  if (-largest < value && value < largest) return false;
  out += value < 0 ? "-infinity" : "infinity";
  return true;
}

// std::chrono's years end at 32767, so this goes through the C library.
inline std::tm append_day_of(std::string& out, std::time_t seconds) {
  std::tm time{};
  gmtime_r(&seconds, &time);
  append_integer(out, time.tm_year + 1900, 4);
  append_integer(out += '-', time.tm_mon + 1, 2);
  append_integer(out += '-', time.tm_mday, 2);
  return time;
}

inline void append_date(std::string& out, std::int32_t days) {
  if (!append_if_infinite(out, days)) append_day_of(out, std::time_t{days} * 86400);
}

inline void append_timestamp(std::string& out, std::int64_t microseconds,
                             std::string_view zone = "") {
  if (append_if_infinite(out, microseconds)) return;
  constexpr std::int64_t per_second = 1'000'000;
  const std::int64_t rest = microseconds % per_second;
  const std::tm time = append_day_of(out, microseconds / per_second - (rest < 0 ? 1 : 0));
  append_integer(out += ' ', time.tm_hour, 2);
  append_integer(out += ':', time.tm_min, 2);
  append_integer(out += ':', time.tm_sec, 2);
  if (rest != 0) {
    append_integer(out += '.', rest < 0 ? rest + per_second : rest, 6);
    drop_trailing_zeros(out);
  }
  out += zone;
}

inline void append_instant(std::string& out, std::int64_t microseconds) {
  append_timestamp(out, microseconds, "Z");
}

inline void append_json_string(std::string& out, std::string_view text) {
  constexpr std::string_view escaped = "\"\\\b\f\n\r\t";
  constexpr std::string_view letters = "\"\\bfnrt";
  out += '"';
  for (const char c : text) {
    if (static_cast<unsigned char>(c) >= ' ' && c != '"' && c != '\\') {
      out += c;
    } else if (const std::size_t index = escaped.find(c); index != std::string_view::npos) {
      (out += '\\') += letters[index];
    } else {
      (out += c < 16 ? "\\u000" : "\\u001") += "0123456789abcdef"[c % 16];
    }
  }
  out += '"';
}

}  // namespace udfkit::sql_text
