// printf, as java.util.Formatter does it in the US locale.
#include <cmath>
#include <udfkit/sql_text/writing.hpp>

#include "characters.hpp"
#include "format_specifier.hpp"
#include "last_compiled.hpp"
#include "letter_case.hpp"
#include "number_text.hpp"
#include "numbers/decimal_digits.hpp"

namespace hive {
namespace {

struct WholeArgument {
  std::int64_t value;
  int bits;
};

// Writes one specifier's result, but for the spaces around it, at the end of a string.
class ConversionWriter {
 public:
  ConversionWriter(std::string& out, const FormatSpecifier& specifier)
      : out_(out), specifier_(specifier), start_(out.size()) {}

  void write(Value value) {
    if (specifier_.conversion == 'b') {
      const bool is_true =
          !value.is_null() && (value.type().id() != TypeId::Boolean || value.as<bool>());
      return write_cut(is_true ? "true" : "false");
    }
    if (value.is_null()) return write_cut("null");
    switch (specifier_.conversion) {
      case 's': return write_as_string(value);
      case 'c': return write_character(value);
      case 'd': return write_whole(whole_of(value).value);
      case 'o': return write_bits(whole_of(value), 3, "0");
      case 'x': return write_bits(whole_of(value), 4, "0x");
      default: return write_floating(floating_of(value));
    }
  }

 private:
  [[noreturn]] void refuse(Value value) const {
    specifier_.refuse("cannot take a value of type " + value.type().spelling());
  }

  WholeArgument whole_of(Value value) const {
    switch (value.type().id()) {
      case TypeId::Tinyint: return {value.as<std::int8_t>(), 8};
      case TypeId::Smallint: return {value.as<std::int16_t>(), 16};
      case TypeId::Int: return {value.as<int>(), 32};
      case TypeId::Bigint: return {value.as<std::int64_t>(), 64};
      default: refuse(value);
    }
  }

  // Hive hands Java a decimal as the nearest double.
  double floating_of(Value value) const {
    if (value.type().id() == TypeId::Double) return value.as<double>();
    if (value.type().id() == TypeId::Float) return value.as<float>();
    if (value.type().id() != TypeId::Decimal) refuse(value);
    const Int128 unscaled = value.as<Int128>();
    const int scale = value.type().scale();
    // Both of these are exact as doubles, so the division rounds once.
    if (-power_of_ten(15) < unscaled && unscaled < power_of_ten(15) && scale <= 18)
      return static_cast<double>(static_cast<std::int64_t>(unscaled)) /
             static_cast<double>(static_cast<std::int64_t>(power_of_ten(scale)));
    return parse_float<double>(text_of(value)).value_or(0);
  }

  void write_cut(Text text) {
    out_ += specifier_.precision ? first_characters(text, *specifier_.precision) : text;
  }

  void write_as_string(Value value) {
    switch (value.type().id()) {
      case TypeId::String: return write_cut(value.as<Text>());
      case TypeId::Binary: write_hex_bytes(value.as<Binary>().bytes); break;
      case TypeId::Decimal: sql_text::append_float(out_, floating_of(value)); break;
      case TypeId::Timestamp:
        append_text(out_, value);
        if (value.as<Timestamp>().microseconds % 1'000'000 == 0) out_ += ".0";
        break;
      default: append_text(out_, value);
    }
    if (specifier_.precision)
      out_.resize(std::min(out_.size(), start_ + static_cast<std::size_t>(*specifier_.precision)));
  }

  void write_hex_bytes(Text bytes) {
    for (const char byte : bytes) {
      if (out_.size() > start_) out_ += ' ';
      out_ += hex_digit(static_cast<unsigned char>(byte) >> 4);
      out_ += hex_digit(byte & 15);
    }
  }

  static char hex_digit(std::uint64_t value) { return "0123456789abcdef"[value]; }

  void write_character(Value value) {
    const auto [code, bits] = whole_of(value);
    if (bits == 64) refuse(value);
    if (code < 0 || code > 0x10FFFF) specifier_.refuse("got a number that is no character");
    // Half of a UTF-16 pair becomes ? in Hive's UTF-8.
    const auto character = static_cast<std::uint32_t>(U_IS_SURROGATE(code) ? '?' : code);
    std::uint8_t bytes[U8_MAX_LENGTH];
    std::size_t size = 0;
    U8_APPEND_UNSAFE(bytes, size, character);
    out_.append(reinterpret_cast<const char*>(bytes), size);
  }

  void write_sign(bool is_negative) {
    if (is_negative) {
      out_ += specifier_.brackets_negatives ? '(' : '-';
    } else if (specifier_.shows_plus || specifier_.shows_space) {
      out_ += specifier_.shows_plus ? '+' : ' ';
    }
  }

  // Zeros go between the sign or the 0x, and the digits.
  void pad_with_zeros(std::size_t digits_start) {
    const std::size_t size = out_.size() - start_;
    if (specifier_.pads_with_zeros && size < specifier_.width)
      out_.insert(digits_start, specifier_.width - size, '0');
  }

  void end_number(std::size_t digits_start, bool is_negative) {
    if (is_negative && specifier_.brackets_negatives) out_ += ')';
    pad_with_zeros(digits_start);
  }

  void write_whole(std::int64_t value) {
    write_sign(value < 0);
    const std::size_t digits_start = out_.size();
    write_fixed(DecimalDigits(value, 0), 0);
    end_number(digits_start, value < 0);
  }

  // A negative number is written in two's complement, at the width of its type.
  void write_bits(WholeArgument number, int bits_per_digit, Text prefix) {
    if (specifier_.is_alternate) out_ += prefix;
    const std::size_t digits_start = out_.size();
    const std::uint64_t bits =
        static_cast<std::uint64_t>(number.value) & UINT64_MAX >> (64 - number.bits);
    const int top_bit = 63 - std::countl_zero(bits | 1);
    for (int shift = top_bit - top_bit % bits_per_digit; shift >= 0; shift -= bits_per_digit)
      out_ += hex_digit(bits >> shift & ((1U << bits_per_digit) - 1));
    pad_with_zeros(digits_start);
  }

  // Java rounds the shortest digits and not the exact value, so 1.005 goes up.
  void write_floating(double value) {
    if (std::isnan(value)) {
      out_ += "NaN";
      return;
    }
    const bool is_negative = std::signbit(value);
    if (std::isinf(value)) {
      write_sign(is_negative);
      out_ += is_negative && specifier_.brackets_negatives ? "Infinity)" : "Infinity";
      return;
    }
    write_sign(is_negative);
    const std::size_t digits_start = out_.size();
    const int precision = specifier_.precision.value_or(6);
    if (specifier_.conversion == 'f') {
      DecimalDigits digits = DecimalDigits::for_rounding(value, precision);
      digits.round_half_up(digits.point() + precision);
      write_fixed(digits, precision);
    } else {
      DecimalDigits digits(value);
      const int count = specifier_.conversion == 'e' ? precision + 1 : std::max(precision, 1);
      digits.round_half_up(count);
      const int exponent = digits.is_zero() ? 0 : digits.point() - 1;
      if (specifier_.conversion == 'g' && -4 <= exponent && exponent < count) {
        write_fixed(digits, count - exponent - 1);
      } else {
        write_with_exponent(digits, count, exponent);
      }
    }
    end_number(digits_start, is_negative);
  }

  void write_fixed(const DecimalDigits& digits, int fraction) {
    const int point = digits.point();
    digits.append_to(out_, std::min(0, point - 1), point, specifier_.groups ? 3 : 0);
    if (fraction > 0 || specifier_.is_alternate) out_ += '.';
    if (fraction > 0) digits.append_to(out_, point, point + fraction);
  }

  void write_with_exponent(const DecimalDigits& digits, int count, int exponent) {
    out_ += digits.at(0);
    if (count > 1 || specifier_.is_alternate) out_ += '.';
    digits.append_to(out_, 1, count);
    out_ += exponent < 0 ? "e-" : "e+";
    sql_text::append_integer(out_, std::abs(exponent), 2);
  }

  std::string& out_;
  const FormatSpecifier& specifier_;
  std::size_t start_;
};

class Printf {
 public:
  static Type initialize(const Call& call) {
    call.require<Text>(0);
    for (const std::size_t argument : call.arguments_from(1)) {
      if (call.type(argument).is_nested()) call.refuse_type(argument, "a plain value");
    }
    return Type::of<Text>();
  }

  Text evaluate(Text format, Variadic<Value> values) {
    const FormatString& compiled = format_.of(format);
    out_.clear();
    for (const FormatSpecifier& specifier : compiled.specifiers) {
      if (!specifier.text_before.empty()) out_ += specifier.text_before;
      write(specifier, values);
      // An index lets a short format repeat a long argument many times.
      if (out_.size() > longest_result) throw Error("the result is longer than 256 MiB");
    }
    if (!compiled.text_after.empty()) out_ += compiled.text_after;
    return out_;
  }

 private:
  static constexpr std::size_t longest_result = std::size_t{256} << 20;

  void write(const FormatSpecifier& specifier, const Variadic<Value>& values) {
    const std::size_t start = out_.size();
    if (!specifier.argument) {
      out_ += specifier.conversion == 'n' ? '\n' : '%';
    } else if (*specifier.argument < values.size()) {
      ConversionWriter(out_, specifier).write(values[*specifier.argument]);
    } else {
      specifier.refuse("has no argument");
    }
    if (specifier.is_upper_case) raise_from(start);
    if (specifier.width == 0) return;
    const auto size = static_cast<std::size_t>(count_characters(Text(out_).substr(start)));
    if (size < specifier.width)
      out_.insert(specifier.pads_on_right ? out_.size() : start, specifier.width - size, ' ');
  }

  void raise_from(std::size_t start) {
    lower_.assign(out_, start);
    out_.resize(start);
    append_in_case(out_, lower_, LetterCase::Upper);
  }

  LastCompiled<FormatString> format_;
  std::string out_;
  std::string lower_;
};

}  // namespace

HIVE_FUNCTION("printf", Printf,
              "(format, values...) - the values as text, by a format of Java's Formatter",
              "('%s has %,d at %.2f', 'Ann', 12000, 1.005)", "Ann has 12,000 at 1.01",
              .handles_null = true);

}  // namespace hive
