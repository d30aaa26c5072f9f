#include "decimal_format.hpp"

#include <algorithm>
#include <cmath>
#include <udfkit/sql_text/writing.hpp>

namespace hive {
namespace {

constexpr Text digit_pattern_marks = "#0,.";

[[noreturn]] void refuse_number_pattern(Text reason) {
  throw Error("the number pattern " + std::string(reason));
}

bool take_mark(Text& pattern, Text mark) {
  const bool is_there = pattern.starts_with(mark);
  if (is_there) pattern.remove_prefix(mark.size());
  return is_there;
}

// Takes plain text up to the digits or a semicolon. A percent or per mille sign sets the power.
std::string take_affix(Text& pattern, int& power_of_ten) {
  std::string affix;
  bool is_quoted = false;
  while (!pattern.empty()) {
    if (take_mark(pattern, "''")) {
      affix += '\'';
    } else if (take_mark(pattern, "'")) {
      is_quoted = !is_quoted;
    } else {
      if (!is_quoted) {
        if (pattern[0] == ';' || digit_pattern_marks.find(pattern[0]) != Text::npos) break;
        if (pattern.starts_with("¤"))
          refuse_number_pattern("has ¤, which depends on a locale; write the currency itself");
        const int power = pattern[0] == '%' ? 2 : pattern.starts_with("‰") ? 3 : 0;
        if (power != 0 && power_of_ten != 0) refuse_number_pattern("has more than one % or ‰");
        power_of_ten += power;
      }
      affix += pattern[0];
      pattern.remove_prefix(1);
    }
  }
  if (is_quoted) refuse_number_pattern("has a quote that is not closed");
  return affix;
}

Text take_run_of(Text& pattern, Text marks) {
  const Text run = pattern.substr(0, pattern.find_first_not_of(marks));
  pattern.remove_prefix(run.size());
  return run;
}

int count_of_mark(Text text, char mark) { return static_cast<int>(std::ranges::count(text, mark)); }

}  // namespace

DecimalFormat::DecimalFormat(Text pattern) {
  constexpr std::size_t longest = 300;
  if (pattern.size() > longest) refuse_number_pattern("is longer than 300 bytes");

  positive_.before = take_affix(pattern, power_of_ten_);
  take_digit_pattern(pattern);
  positive_.after = take_affix(pattern, power_of_ten_);
  negative_ = positive_;
  if (take_mark(pattern, ";") && !pattern.empty()) {
    // Of the part for negative numbers only the text around the digits counts.
    int ignored_power = 0;
    negative_.before = take_affix(pattern, ignored_power);
    if (!take_run_of(pattern, digit_pattern_marks).empty() && take_mark(pattern, "E"))
      take_run_of(pattern, "0E");
    negative_.after = take_affix(pattern, ignored_power);
  }
  if (!pattern.empty())
    refuse_number_pattern("has a stray " + std::string(1, pattern[0]) +
                          "; put plain text in single quotes");
  if (negative_ == positive_) negative_.before.insert(0, 1, '-');
}

void DecimalFormat::take_digit_pattern(Text& pattern) {
  const Text whole = take_run_of(pattern, "#0,");
  const bool has_point = take_mark(pattern, ".");
  const Text fraction = take_run_of(pattern, "#0");
  least_whole_ = count_of_mark(whole, '0');
  most_whole_ = least_whole_ + count_of_mark(whole, '#');
  least_fraction_ = count_of_mark(fraction, '0');
  most_fraction_ = static_cast<int>(fraction.size());
  if (most_whole_ + most_fraction_ == 0) refuse_number_pattern("has no digit, which is 0 or #");
  if (whole.find('#', whole.find('0')) != Text::npos || fraction.find("#0") != Text::npos)
    refuse_number_pattern("has a # between a 0 and the point");
  if (whole.ends_with(',')) refuse_number_pattern("has a comma with no digit after it");
  if (const std::size_t comma = whole.rfind(','); comma != Text::npos)
    group_size_ = static_cast<int>(whole.size() - comma - 1);
  always_shows_point_ = has_point && (most_whole_ == 0 || fraction.empty());
  // With a point and no 0, the # nearest to the point counts as one.
  if (has_point && least_whole_ + least_fraction_ == 0)
    (most_whole_ > 0 ? least_whole_ : least_fraction_) = 1;
  if (take_mark(pattern, "E")) {
    least_exponent_ = static_cast<int>(take_run_of(pattern, "0").size());
    if (least_exponent_ == 0 || pattern.starts_with('E'))
      refuse_number_pattern("has an E with no 0 after it");
  }
}

Text DecimalFormat::format(Int128 unscaled, int scale) {
  DecimalDigits digits(unscaled, scale - power_of_ten_);
  return write(digits, unscaled < 0);
}

Text DecimalFormat::format(double value) {
  if (std::isnan(value)) return "NaN";
  if (power_of_ten_ != 0) value *= power_of_ten_ == 2 ? 100 : 1000;
  if (std::isinf(value)) {
    const Affixes& affixes = start(value < 0);
    return (out_ += "∞") += affixes.after;
  }
  DecimalDigits digits = least_exponent_ == 0 ? DecimalDigits::for_rounding(value, most_fraction_)
                                              : DecimalDigits(value);
  return write(digits, std::signbit(value));
}

const DecimalFormat::Affixes& DecimalFormat::start(bool is_negative) {
  const Affixes& affixes = is_negative ? negative_ : positive_;
  out_.clear();
  if (!affixes.before.empty()) out_ += affixes.before;
  return affixes;
}

Text DecimalFormat::write(DecimalDigits& digits, bool is_negative) {
  const Affixes& affixes = start(is_negative);
  if (least_exponent_ == 0) {
    write_plain(digits);
  } else {
    write_scientific(digits);
  }
  if (!affixes.after.empty()) out_ += affixes.after;
  return out_;
}

void DecimalFormat::write_plain(DecimalDigits& digits) {
  digits.round_half_even(digits.point() + most_fraction_);
  const int point = digits.point();
  const int fraction = std::max(digits.size() - point, least_fraction_);
  const int whole = std::max({point, least_whole_, fraction == 0 ? 1 : 0});
  digits.append_to(out_, point - whole, point, group_size_);
  if (fraction > 0 || always_shows_point_) out_ += '.';
  digits.append_to(out_, point, point + fraction);
}

void DecimalFormat::write_scientific(DecimalDigits& digits) {
  digits.round_half_even(most_whole_ + most_fraction_);
  int whole = least_whole_;
  // A pattern such as ##0.0E0 keeps the exponent a multiple of its number of whole digits.
  if (most_whole_ > 1 && most_whole_ > least_whole_) {
    const int rest = (digits.point() - 1) % most_whole_;
    whole = digits.is_zero() ? 1 : (rest < 0 ? rest + most_whole_ : rest) + 1;
  }
  const int count = std::max({digits.size(), least_whole_ + least_fraction_, whole});
  digits.append_to(out_, 0, whole);
  if (count > whole || always_shows_point_) out_ += '.';
  digits.append_to(out_, whole, count);
  const int exponent = digits.is_zero() ? 0 : digits.point() - whole;
  out_ += exponent < 0 ? "E-" : "E";
  sql_text::append_integer(out_, std::abs(exponent), least_exponent_);
}

}  // namespace hive
