// mask and its kin, which hide all or a part of a string or a whole number, and all of a date.
#include <unicode/uchar.h>

#include <array>
#include <chrono>

#include <udfkit/sql_text/reading.hpp>
#include "characters.hpp"
#include "code_points.hpp"

namespace hive {
namespace {

enum class MaskedPart { All, First, Last, AllButFirst, AllButLast };

// The options of a call, and what they do to each type.
class Masker {
 public:
  Masker() = default;

  Masker(const Call& call, MaskedPart part) : part_(part) {
    std::size_t next = 1;
    if (part != MaskedPart::All) count_ = std::max(number_option(call, next++, 4), 0);
    upper_ = character_option(call, next++, 'X');
    lower_ = character_option(call, next++, 'x');
    digit_ = character_option(call, next++, 'n');
    other_ = character_option(call, next++, keep);
    const auto within = [&](int least, int most, int usual) {
      const int given = number_option(call, next++, usual);
      return least <= given && given <= most ? given : usual;
    };
    number_digit_ = within(0, 9, 1);
    day_ = within(keep, 31, 1);
    if (day_ == 0) day_ = 1;
    month_ = within(keep, 11, 0);
    year_ = number_option(call, next, 0);
    for (UChar32 code = 0; UChar32 & stand_in : of_ascii_) {
      stand_in = masked_character(code++);
      keeps_ascii_ &= stand_in < 0x80;
    }
  }

  void append_masked(StringWriter& out, Text text) const {
    if (part_ == MaskedPart::All) return append_all_masked(out, text);
    const auto [skipped, count] = range_in(count_characters(text));
    out.append(take_characters(text, skipped));
    append_all_masked(out, take_characters(text, count));
    out.append(text);
  }

  template <std::integral Integer>
  Integer masked(Integer number) const {
    std::array<int, 19> digits;
    auto first = digits.end();
    for (Integer rest = number; rest != 0; rest /= 10)
      *--first = std::abs(static_cast<int>(rest % 10));
    const auto [skipped, count] = range_in(digits.end() - first);
    // Hive takes the size of the least number as negative, and so spoils the digits that it keeps.
    bool overflows = number == std::numeric_limits<Integer>::min() && count < digits.end() - first;
    std::fill_n(first + skipped, count, number_digit_);
    std::uint64_t size = 0;
    for (; first != digits.end(); ++first) size = size * 10 + static_cast<std::uint64_t>(*first);
    overflows |= __builtin_mul_overflow(size, number < 0 ? -1 : 1, &number);
    if (overflows) throw Error("the result overflows");
    return number;
  }

  // As in java.sql.Date, years count from 1900 and months from 0, and 31 April is 1 May.
  Date masked(Date date) const {
    namespace chrono = std::chrono;
    const chrono::year_month_day given{chrono::sys_days(chrono::days(date.days))};
    const std::int64_t year = year_ == keep ? static_cast<int>(given.year()) : year_ + 1900L;
    if (year < 1 || year > 9999 || std::abs(std::int64_t{date.days}) > 10'000'000)
      throw Error("the year is not from 1 to 9999; the option for it counts from 1900");
    const chrono::sys_days result = chrono::year_month_day(
        chrono::year(static_cast<int>(year)),
        month_ == keep ? given.month() : chrono::month(static_cast<unsigned>(month_) + 1),
        day_ == keep ? given.day() : chrono::day(static_cast<unsigned>(day_)));
    return {static_cast<std::int32_t>(result.time_since_epoch().count())};
  }

 private:
  static constexpr int keep = -1;

  struct Range {
    std::int64_t skipped;
    std::int64_t count;
  };

  // Empty for an option that is left out or NULL.
  static std::string option_text(const Call& call, std::size_t argument) {
    if (argument >= call.size() || call.constant(argument).is_null()) return "";
    return text_of(call.constant(argument));
  }

  static int number_option(const Call& call, std::size_t argument, int usual) {
    const std::string text = option_text(call, argument);
    if (text.empty()) return usual;
    const auto number = sql_text::parse_integer(text);
    if (!number || !std::in_range<int>(*number) || text.find('.') != Text::npos)
      throw ArgumentError(argument, "must be an int");
    return static_cast<int>(*number);
  }

  // An integer is a character's code, though Hive reads a tinyint as text.
  static UChar32 character_option(const Call& call, std::size_t argument, UChar32 usual) {
    const std::string text = option_text(call, argument);
    if (text.empty()) return usual;
    if (!call.type(argument).is_integer() || call.type(argument).id() == TypeId::Tinyint)
      return static_cast<UChar32>(code_point_of(text));
    const UChar32 code = number_option(call, argument, usual);
    if (code < keep || code > UCHAR_MAX_VALUE || U_IS_SURROGATE(code))
      throw ArgumentError(argument, "must be a character, its code or -1");
    return code;
  }

  Range range_in(std::int64_t size) const {
    const std::int64_t count = std::min<std::int64_t>(count_, size);
    switch (part_) {
      case MaskedPart::First: return {0, count};
      case MaskedPart::Last: return {size - count, count};
      case MaskedPart::AllButFirst: return {count, size - count};
      case MaskedPart::AllButLast: return {0, size - count};
      default: return {0, size};
    }
  }

  void append_all_masked(StringWriter& result, Text text) const {
    // Where ASCII stays ASCII, no character gets longer.
    const std::span<char> room = result.extend(text.size() * (keeps_ascii_ ? 1 : U8_MAX_LENGTH));
    char* out = room.data();
    while (!text.empty()) {
      const char32_t code = take_code_point(text);
      out = put_code_point(
          out, code < 0x80 ? of_ascii_[code] : masked_character(static_cast<UChar32>(code)));
    }
    result.remove_suffix(static_cast<std::size_t>(room.data() + room.size() - out));
  }

  // Hive sees no letter or digit above U+FFFF.
  UChar32 masked_character(UChar32 code) const {
    UChar32 stand_in = other_;
    if (U_IS_BMP(code) && !is_common_ideograph(code)) {
      switch (u_charType(code)) {
        case U_UPPERCASE_LETTER: stand_in = upper_; break;
        case U_LOWERCASE_LETTER: stand_in = lower_; break;
        case U_DECIMAL_DIGIT_NUMBER: stand_in = digit_; break;
        default: break;
      }
    }
    return stand_in == keep ? code : stand_in;
  }

  MaskedPart part_ = MaskedPart::All;
  int count_ = 0;
  UChar32 upper_ = keep;
  UChar32 lower_ = keep;
  UChar32 digit_ = keep;
  UChar32 other_ = keep;
  int number_digit_ = 0;
  int day_ = keep;
  int month_ = keep;
  int year_ = keep;
  std::array<UChar32, 0x80> of_ascii_{};
  bool keeps_ascii_ = true;
};

template <MaskedPart Part>
struct WithMasker {
  Type initialize(const Call& call) {
    if (call.type(0).is_nested()) call.refuse_type(0, "a plain value");
    masker = Masker(call, Part);
    return call.type(0);
  }
  Masker masker;
};

template <MaskedPart Part>
struct MaskText : WithMasker<Part> {
  static bool accepts(const Call& call) { return call.type(0).id() == TypeId::String; }
  void evaluate(StringWriter out, Text text, Variadic<Value>) const {
    this->masker.append_masked(out, text);
  }
};

// A type that has no mask gives NULL.
template <MaskedPart Part>
struct MaskOther : WithMasker<Part> {
  void evaluate(Writer out, Value value, Variadic<Value>) const {
    if (value.is_null()) return;
    visit_type(value.type(), [&]<class T>(std::type_identity<T>) {
      if constexpr (std::same_as<T, Date> || (Number<T> && std::integral<T>))
        out.set(this->masker.masked(value.as<T>()));
    });
  }
};

template <MaskedPart Part>
using Mask = Overloads<MaskText<Part>, MaskOther<Part>>;

}  // namespace

HIVE_FUNCTION("mask", Mask<MaskedPart::All>,
              "(x[, upper, lower, digit, other, number_digit, day, month, year]) - a string, an "
              "integer or a date with these in place of its parts; -1 keeps one",
              "('Ab-12')", "Xx-nn", .handles_null = true);
HIVE_FUNCTION("mask_first_n", Mask<MaskedPart::First>,
              "(x[, n, options of mask]) - masks the first n characters or digits, by default 4",
              "('Ab-12', 2)", "Xx-12", .handles_null = true);
HIVE_FUNCTION("mask_last_n", Mask<MaskedPart::Last>,
              "(x[, n, options of mask]) - masks the last n characters or digits, by default 4",
              "('Ab-12', 2)", "Ab-nn", .handles_null = true);
HIVE_FUNCTION("mask_show_first_n", Mask<MaskedPart::AllButFirst>,
              "(x[, n, options of mask]) - masks all but the first n characters or digits",
              "('Ab-12', 1)", "Ax-nn", .handles_null = true);
HIVE_FUNCTION("mask_show_last_n", Mask<MaskedPart::AllButLast>,
              "(x[, n, options of mask]) - masks all but the last n characters or digits",
              "('Ab-12', 1)", "Xx-n2", .handles_null = true);

}  // namespace hive
