#include "files/cell_shapes.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <chrono>
#include <utility>

namespace udfkit::duck {
namespace {

constexpr Shape any_text = 1 << 2;
constexpr Shape boolean = 1 << 3;
constexpr Shape date = 1 << 4;
constexpr Shape timestamp = 1 << 5;
constexpr Shape number = 1 << 6;
constexpr Shape kinds = any_text | boolean | date | timestamp | number;

constexpr Shape past_int = 1 << 7;
constexpr Shape past_decimal_18 = 1 << 8;
constexpr Shape past_double =
    1 << 9;  // A double would lose one of its digits, or a zero at its end.
constexpr Shape needs_double = 1 << 10;
constexpr Shape has_point = 1 << 11;
constexpr Shape has_comma = 1 << 12;
constexpr Shape ungrouped = 1 << 13;  // No one who writes a thousand as 1.000 would write this.
// A fraction of n digits has the bit n places above this one.
constexpr int scale_bits = 16;

constexpr std::size_t none = std::string_view::npos;

bool is_digit(char c) { return '0' <= c && c <= '9'; }

// A 9 in the form stands for any digit.
bool has_form(std::string_view cell, std::string_view form) {
  return std::ranges::equal(
      cell, form, [](char c, char wanted) { return wanted == '9' ? is_digit(c) : c == wanted; });
}

std::string_view take_digits(std::string_view& cell) {
  const std::string_view digits(cell.begin(), std::ranges::find_if_not(cell, is_digit));
  cell.remove_prefix(digits.size());
  return digits;
}

template <class T>
bool read_whole(std::string_view cell, T& value) {
  const auto [end, error] = std::from_chars(cell.begin(), cell.end(), value);
  return end == cell.end() && error == std::errc();
}

Shape shape_of_moment(std::string_view cell) {
  const auto at = [&](std::size_t start, std::size_t length) {
    unsigned value = 0;
    read_whole(cell.substr(start, length), value);
    return value;
  };
  using namespace std::chrono;
  if (at(0, 4) == 0 || !(year(static_cast<int>(at(0, 4))) / month(at(5, 2)) / day(at(8, 2))).ok())
    return any_text;
  if (cell.size() == 10) return date;
  const bool is_time =
      cell.size() >= 19 &&
      has_form(cell.substr(10), std::string_view(" 99:99:99.999999").substr(0, cell.size() - 10)) &&
      at(11, 2) < 24 && at(14, 2) < 60 && at(17, 2) < 60;
  return is_time && (cell.size() == 19 || cell.back() > '0') ? timestamp : any_text;
}

bool is_shortest_double(std::string_view cell) {
  double value = 0;
  char printed[64];
  return read_whole(cell, value) &&
         cell ==
             std::string_view(
                 printed,
                 std::to_chars(printed, std::end(printed), value, std::chars_format::fixed).ptr);
}

Shape shape_of_number(const std::string_view cell) {
  std::string_view rest = cell.substr(cell.starts_with('-') ? 1 : 0);
  const std::string_view whole = take_digits(rest);
  if (whole.empty() || (whole.size() > 1 && whole[0] == '0') || whole.size() > 19 || cell == "-0")
    return any_text;
  std::int64_t value = 0;
  Shape found = number | (whole.size() > 3 ? ungrouped : 0);
  if (rest.empty()) {
    if (!read_whole(cell, value)) return any_text;
    return found | (std::in_range<std::int32_t>(value) ? 0 : past_int) |
           (whole.size() > 15 ? past_double : 0);
  }
  std::string_view fraction;
  if (rest[0] == '.' || rest[0] == ',') {
    found |= rest[0] == '.' ? has_point : has_comma;
    rest.remove_prefix(1);
    fraction = take_digits(rest);
    if (fraction.empty() || fraction.size() > 19) return any_text;
  }
  // An id such as 1E5 has neither a point nor a sign.
  if (!rest.empty()) {
    double ignored = 0;
    const bool is_plain = whole.size() == 1 && fraction.size() < 17 &&
                          (!fraction.empty() || rest.find_first_of("+-") != none);
    return is_plain && read_whole(cell, ignored) ? number | needs_double | has_point : any_text;
  }
  const bool is_padded = fraction.size() > 1 && fraction.back() == '0';
  if (is_padded || (whole.size() + fraction.size() > 15 && !is_shortest_double(cell)))
    found |= past_double;
  if (whole.size() + fraction.size() > 18) found |= past_decimal_18;
  if (fraction.size() != 3 || whole == "0") found |= ungrouped;
  return found | Shape{1} << (scale_bits + fraction.size());
}

}  // namespace

Shape shape_of(std::string_view cell) {
  if (cell.empty()) return shape::empty;
  if (cell == "true" || cell == "false") return boolean;
  if (cell == "NaN" || cell == "Infinity" || cell == "-Infinity") return needs_double;
  if (has_form(cell.substr(0, 10), "9999-99-99")) return shape_of_moment(cell);
  if (cell.size() > 1 && cell.front() == '"' && cell.back() == '"') return any_text | shape::quoted;
  return shape_of_number(cell);
}

bool may_have_decimal_comma(Shape column) {
  return (column & kinds) == number && (column & (has_comma | has_point)) == has_comma;
}

bool may_have_thousands_points(Shape column) {
  return (column & kinds) == number &&
         (column & (has_point | has_comma | ungrouped | needs_double)) == has_point;
}

std::string type_for(Shape column, bool has_decimal_comma) {
  if (has_decimal_comma && may_have_thousands_points(column)) return "INTEGER";
  const Shape kind = column & kinds;
  if (kind != number && (column & needs_double) != 0) return "VARCHAR";
  if (kind == boolean) return "BOOLEAN";
  if (kind == date) return "DATE";
  if (kind == timestamp) return "TIMESTAMP";
  if (kind != number || (column & (has_decimal_comma ? has_point : has_comma)) != 0)
    return "VARCHAR";
  const Shape scales = column >> scale_bits;
  if (scales == 0 && (column & needs_double) == 0)
    return (column & past_int) != 0 ? "BIGINT" : "INTEGER";
  if ((column & past_double) == 0) return "DOUBLE";
  if (!std::has_single_bit(scales) || (column & needs_double) != 0) return "VARCHAR";
  const int scale = std::countr_zero(scales);
  const bool is_wide = (column & (past_int | past_decimal_18)) != 0 || scale > 8;
  return "DECIMAL(" + std::string(is_wide ? "38," : "18,") + std::to_string(scale) + ")";
}

}  // namespace udfkit::duck
