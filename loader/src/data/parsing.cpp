#include "udfkit/loader/parsing.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <chrono>
#include <clocale>
#include <cmath>
#include <cstdlib>

#include "udfkit/loader/text.hpp"
#include "udfkit/sql_text/bytes.hpp"
#include "udfkit/sql_text/reading.hpp"

namespace udfkit::loader {
namespace {

// Whether the text has a digit wherever the shape has a 0, and else the shape's own character.
inline bool has_shape(std::string_view text, std::string_view shape) {
  if (text.size() != shape.size()) return false;
  bool fits = true;
  for (std::size_t at = 0; at < shape.size(); ++at)
    fits &= shape[at] == '0' ? static_cast<unsigned>(text[at] - '0') <= 9 : text[at] == shape[at];
  return fits;
}

// For digits.
inline unsigned number_at(std::string_view text, std::size_t start, std::size_t length) {
  unsigned number = 0;
  for (std::size_t at = start; at < start + length; ++at)
    number = number * 10 + static_cast<unsigned>(text[at] - '0');
  return number;
}

}  // namespace

std::optional<double> parse_double(std::string_view text) {
  text = trim(text);
  const double sign = text.starts_with('-') ? -1 : 1;
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (text == "NaN") return NAN;
  if (text == "Infinity") return sign * HUGE_VAL;
  if (text.empty() || (text[0] != '.' && (text[0] < '0' || text[0] > '9'))) return std::nullopt;
  if (std::string_view("dDfF").find(text.back()) != std::string_view::npos) text.remove_suffix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (end != text.end() || error == std::errc::invalid_argument) return std::nullopt;
  if (error == std::errc::result_out_of_range) {
    // from_chars does not say whether it is too large or too small.
    static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
    value = strtod_l(std::string(text).c_str(), nullptr, plain);
  }
  return sign * value;
}

std::optional<Int128> parse_decimal(std::string_view text, const Type& type) {
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(is_negative ? 1 : 0);
  std::int64_t shift = type.scale();
  if (const std::size_t mark = text.find_first_of("eE"); mark != std::string_view::npos) {
    const auto exponent = parse_number<std::int16_t>(
        text.substr(mark + (text.substr(mark + 1).starts_with('+') ? 2 : 1)));
    if (!exponent) return std::nullopt;
    shift += *exponent;
    text = text.substr(0, mark);
  }
  std::string digits(text);
  if (const std::size_t point = digits.find('.'); point != std::string::npos)
    shift -= static_cast<std::int64_t>(digits.erase(point, 1).size() - point);
  if (digits.empty() || !sql_text::are_digits(digits)) return std::nullopt;
  digits.erase(0, digits.find_first_not_of('0'));
  const std::int64_t kept = digits.empty() ? 0 : std::ssize(digits) + shift;
  if (kept > type.precision()) return std::nullopt;
  if (kept < 0) return 0;
  digits.resize(static_cast<std::size_t>(kept) + 1, '0');
  Int128 value = 0;
  for (const char digit : std::string_view(digits).substr(0, digits.size() - 1))
    value = value * 10 + (digit - '0');
  const bool rounds_up = digits.back() >= '5';
  if (rounds_up && kept == type.precision() && digits.find_first_not_of('9') >= digits.size() - 1)
    return std::nullopt;
  return (value + (rounds_up ? 1 : 0)) * (is_negative ? -1 : 1);
}

std::optional<std::int32_t> parse_date(std::string_view text) {
  if (!has_shape(text, "0000-00-00")) return std::nullopt;
  const auto date = std::chrono::year(static_cast<int>(number_at(text, 0, 4))) /
                    std::chrono::month(number_at(text, 5, 2)) /
                    std::chrono::day(number_at(text, 8, 2));
  if (!date.ok()) return std::nullopt;
  return static_cast<std::int32_t>(std::chrono::sys_days(date).time_since_epoch().count());
}

std::optional<std::int64_t> parse_timestamp(std::string_view text) {
  constexpr std::size_t date_length = 10;
  constexpr std::string_view midnight = " 00:00:00.000000";
  const auto days = parse_date(text.substr(0, date_length));
  if (!days) return std::nullopt;
  text.remove_prefix(date_length);
  if (text.size() > midnight.size() || (!text.empty() && text.size() != 6 && text.size() < 9))
    return std::nullopt;
  char completed[midnight.size()];
  midnight.copy(completed, midnight.size());
  sql_text::copy_short_text(completed, text);
  if (completed[0] == 'T') completed[0] = ' ';
  const std::string_view time(completed, midnight.size());
  const unsigned hour = number_at(time, 1, 2);
  const unsigned minute = number_at(time, 4, 2);
  const unsigned second = number_at(time, 7, 2);
  if (!has_shape(time, midnight) || hour > 23 || minute > 59 || second > 59) return std::nullopt;
  return (((std::int64_t{*days} * 24 + hour) * 60 + minute) * 60 + second) * 1'000'000 +
         number_at(time, 10, 6);
}

std::optional<std::int64_t> parse_instant(std::string_view text) {
  constexpr std::size_t shortest_with_time = 16;
  if (text.ends_with('Z')) return parse_timestamp(text.substr(0, text.size() - 1));
  const std::size_t sign = text.find_first_of("+-", shortest_with_time);
  const auto local = parse_timestamp(text.substr(0, sign));
  if (!local || sign == std::string_view::npos) return local;
  const std::string_view offset = text.substr(sign + 1);
  if (!has_shape(offset, "00:00") && !has_shape(offset, "00")) return std::nullopt;
  const unsigned hours = number_at(offset, 0, 2);
  const unsigned minutes = offset.size() > 2 ? number_at(offset, 3, 2) : 0;
  if (hours > 23 || minutes > 59) return std::nullopt;
  return *local - std::int64_t{hours * 60 + minutes} * 60'000'000 * (text[sign] == '-' ? -1 : 1);
}

std::optional<std::string> parse_base64(std::string_view text) {
  const std::size_t padding = text.size() - (text.find_last_not_of('=') + 1);
  if (text.size() % 4 != 0 || padding > 2) return std::nullopt;
  std::string bytes(text.size() / 4 * 3, '\0');
  const int count = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                    reinterpret_cast<const unsigned char*>(text.data()),
                                    static_cast<int>(text.size()));
  if (count != std::ssize(bytes)) return std::nullopt;
  return bytes.erase(bytes.size() - padding);
}

}  // namespace udfkit::loader
