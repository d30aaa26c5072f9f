#include "shell/tables/number_cells.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <utility>

#include "udfkit/loader/text.hpp"

namespace udfkit::shell {
namespace {

bool is_digit(char c) { return '0' <= c && c <= '9'; }

std::string_view take_digits(std::string_view& cell) {
  std::size_t count = 0;
  while (count < cell.size() && is_digit(cell[count])) ++count;
  const std::string_view digits(cell.data(), count);
  cell.remove_prefix(digits.size());
  return digits;
}

bool take_one(std::string_view& cell, char wanted) {
  if (!cell.starts_with(wanted)) return false;
  cell.remove_prefix(1);
  return true;
}

bool take_any(std::string_view& cell, std::initializer_list<std::string_view> starts) {
  const auto* found =
      std::ranges::find_if(starts, [&](std::string_view start) { return cell.starts_with(start); });
  if (found != starts.end()) cell.remove_prefix(found->size());
  return found != starts.end();
}

// As Java, Python and R write them.
bool is_special(std::string_view cell) {
  if (cell == "NaN") return true;
  take_one(cell, '-');
  return cell == "Infinity" || cell == "inf" || cell == "Inf";
}

bool is_dressed(std::string_view cell) {
  const auto take_marks = [&] {
    while (
        take_any(cell, {"$", "€", "£", "¥", "￥", "%", "(", ")", "+", "-", "−", " ", "\u00A0"})) {
    }
  };
  take_marks();
  take_one(cell, ',');
  if (take_digits(cell).empty()) return false;
  // A version or an address has several points, but not three digits after each.
  for (std::size_t last = 3; last == 3 || last == 2;) {
    std::string_view rest = cell;
    const bool may_be_short = last == 2 && rest.starts_with(',');  // As in India's 1,23,456.
    if ((last == 2 && !may_be_short) ||
        !take_any(rest, {",", ".", "'", "’", " ", "\u00A0", "\u202F"}))
      break;
    last = take_digits(rest).size();
    if (last > 0) cell = rest;
  }
  if (take_any(cell, {"E+", "E-", "e+", "e-"}) && take_digits(cell).empty()) return false;
  take_marks();
  return cell.empty();
}

// Nothing if its marks are not where the spelling has them.
std::optional<std::string> without_marks(std::string_view cell, const NumberSpelling& spelling) {
  std::string bare(take_one(cell, '-') ? "-" : "");
  const std::string_view first = take_digits(cell);
  bare += first;
  while (spelling.thousands && cell.starts_with(*spelling.thousands)) {
    const std::string_view group = take_digits(cell = cell.substr(1));
    if (group.size() != 3 || first.empty() || first.size() > 3 || first == "0") return std::nullopt;
    bare += group;
  }
  if (cell.starts_with(spelling.point)) return bare + "." + std::string(cell.substr(1));
  return cell.starts_with('.') ? std::nullopt : std::optional(bare + std::string(cell));
}

// A number's digits without the zeros at their ends, as a whole number.
struct SignificantDigits {
  explicit SignificantDigits(std::string_view number) {
    int zeros = 0;
    for (const char c : number) {
      if (c == 'e' || c == 'E') break;
      if (!is_digit(c)) continue;
      ++zeros;
      if (c == '0') continue;
      for (zeros = count == 0 ? 1 : zeros; zeros > 0; --zeros, ++count) value *= 10;
      value += static_cast<unsigned>(c - '0');
    }
  }
  bool operator==(const SignificantDigits&) const = default;

  std::uint64_t value = 0;  // It wraps around only past more digits than a double has.
  int count = 0;
};

}  // namespace

bool survives_double(std::string_view number) {
  const auto is_plain = [](char c) { return is_digit(c) || c == '.' || c == '-'; };
  if (number.size() <= 15 && std::ranges::all_of(number, is_plain)) return true;
  const std::optional<double> value = loader::parse_number<double>(number);
  if (!value) return false;
  if (number.size() <= 15) return true;
  const SignificantDigits digits(number);
  char printed[32];
  if (digits.count > 17) return false;
  const auto shortest =
      std::to_chars(printed, std::end(printed), *value, std::chars_format::scientific);
  if (SignificantDigits({printed, shortest.ptr}) == digits) return true;
  const auto end = std::to_chars(printed, std::end(printed), *value, std::chars_format::scientific,
                                 std::max(digits.count - 1, 0));
  return SignificantDigits({printed, end.ptr}) == digits;
}

NumberKind NumberCells::add(std::string_view cell, const NumberSpelling& spelling) {
  NumberKind kind = NumberKind::None;
  if (spelling.point == '.' && !spelling.thousands) {
    kind = add_bare(cell);
  } else if (const std::optional<std::string> bare = without_marks(cell, spelling);
             bare && !bare->empty()) {
    kind = add_bare(*bare);
  }
  const bool may_be_dressed = kind == NumberKind::None && cell.size() < 40 &&
                              ((cell[0] | 0x20) < 'a' || (cell[0] | 0x20) > 'z');
  return may_be_dressed && is_dressed(cell) ? NumberKind::Dressed : kind;
}

void NumberCells::merge(const NumberCells& later) {
  if (past_double.empty()) past_double = later.past_double;
  scales_ |= later.scales_;
  shortest_ = std::min(shortest_, later.shortest_);
  longest_ = std::max(longest_, later.longest_);
  most_whole_digits_ = std::max(most_whole_digits_, later.most_whole_digits_);
  is_past_int_ |= later.is_past_int_;
  needs_double_ |= later.needs_double_;
  has_negative_ |= later.has_negative_;
  is_ungrouped_ |= later.is_ungrouped_;
}

NumberKind NumberCells::add_bare(const std::string_view cell) {
  if (!is_digit(cell.back()) && is_special(cell)) {
    needs_double_ = is_ungrouped_ = true;
    return NumberKind::Plain;
  }
  std::string_view rest = cell;
  if (!take_one(rest, '-')) take_one(rest, '+');
  const std::string_view whole = take_digits(rest);
  const bool has_point = take_one(rest, '.');
  const std::string_view fraction = take_digits(rest);
  const bool has_exponent = !rest.empty();
  if (whole.size() + fraction.size() == 0 ||
      (has_exponent && !loader::parse_number<double>(cell.substr(cell[0] == '+' ? 1 : 0))))
    return NumberKind::None;

  shortest_ = std::min(shortest_, cell.size());
  longest_ = std::max(longest_, cell.size());
  most_whole_digits_ = std::max(most_whole_digits_, whole.size());
  needs_double_ |= has_exponent || (fraction.size() > 19 && survives_double(cell));
  has_negative_ |= cell[0] == '-';
  if (has_point && !has_exponent) scales_ |= 1U << std::min<std::size_t>(fraction.size(), 31);
  is_ungrouped_ |=
      whole.size() > 3 || has_exponent || (has_point && (fraction.size() != 3 || whole == "0"));
  if (whole.empty() || (whole.size() > 1 && whole[0] == '0') || cell[0] == '+' || cell == "-0" ||
      (has_point && fraction.empty()) || whole.size() > 19 ||
      (fraction.size() > 19 && !survives_double(cell)))
    return NumberKind::Code;
  if (has_exponent) {
    // An id such as 1E5 has neither a point nor a sign.
    const bool is_plain = whole.size() == 1 && survives_double(cell) &&
                          (has_point || rest.find_first_of("+-") != std::string_view::npos);
    return is_plain ? NumberKind::Plain : NumberKind::Code;
  }
  if (!has_point && whole.size() > 9) {
    const auto value = loader::parse_number<std::int64_t>(cell);
    if (!value) return NumberKind::Code;
    is_past_int_ |= !std::in_range<std::int32_t>(*value);
  }
  const bool is_padded = fraction.size() > 1 && fraction.back() == '0';
  if (past_double.empty() && (is_padded || (cell.size() > 15 && !survives_double(cell))))
    past_double = cell;
  return NumberKind::Plain;
}

std::optional<std::string> NumberCells::exact_type() const {
  if (!has_fraction()) return is_past_int_ ? "BIGINT" : "INTEGER";
  if (past_double.empty()) return "DOUBLE";
  if (!std::has_single_bit(scales_) || needs_double_) return std::nullopt;
  const auto scale = static_cast<std::size_t>(std::countr_zero(scales_));
  const bool is_wide = is_past_int_ || scale > 8 || most_whole_digits_ + scale > 18;
  return "DECIMAL(" + std::string(is_wide ? "38," : "18,") + std::to_string(scale) + ")";
}

std::string NumberCells::widest_type() const {
  if (!has_fraction() && most_whole_digits_ <= 18) return "BIGINT";
  const std::size_t scale = scales_ == 0 ? 0 : std::bit_width(scales_) - 1U;
  if (needs_double_ || scale == 31 || most_whole_digits_ + scale > 38) return "DOUBLE";
  return "DECIMAL(38," + std::to_string(scale) + ")";
}

}  // namespace udfkit::shell
