// Letter case, character codes, and digits in other bases.
#include <unicode/uchar.h>

#include <cmath>

#include <udfkit/extras/url_coding.hpp>
#include "characters.hpp"
#include "letter_case.hpp"

namespace hive {
namespace {

// Marks the first bytes of the characters outside ASCII and outside U+3000 to U+9FFF, where most
// Chinese and Japanese lie and no letter has a case.
constexpr Word marks_of_possible_letters(Word word) {
  return word & (word << 1) & ~marks_between(word, 0xE3 - 0x80, 0xE9 - 0x80) & all_marks;
}

template <LetterCase Wanted>
struct ChangeCase {
  void evaluate(StringWriter out, Text text) {
    Word possible_letters = 0;
    change_words(text, out.extend(text.size()).data(), [&](Word word) {
      constexpr char first = Wanted == LetterCase::Upper ? 'a' : 'A';
      possible_letters |= marks_of_possible_letters(word);
      return word ^ (marks_between(word, first, first + 25) & ~word) >> 2;
    });
    if (possible_letters == 0 || !changes_outside_ascii(text)) return;
    out.remove_suffix(text.size());
    changed.clear();
    append_in_case(changed, text, Wanted);
    out.append(changed);
  }

  static bool changes_outside_ascii(Text text) {
    constexpr UProperty changes =
        Wanted == LetterCase::Upper ? UCHAR_CHANGES_WHEN_UPPERCASED : UCHAR_CHANGES_WHEN_LOWERCASED;
    for (std::size_t at = 0; at < text.size(); at += 8) {
      for (Word marks = marks_of_possible_letters(word_at(text, at)); marks != 0;
           marks &= marks - 1) {
        const Text rest = text.substr(at + static_cast<std::size_t>(std::countr_zero(marks)) / 8);
        if (u_hasBinaryProperty(static_cast<UChar32>(code_point_of(rest)), changes) != 0)
          return true;
      }
    }
    return false;
  }

  std::string changed;
};

struct Ascii {
  static int evaluate(Text text) { return text.empty() ? 0 : static_cast<signed char>(text[0]); }
};

struct CharacterOfInteger {
  static void evaluate(StringWriter out, std::int64_t number) {
    const std::int64_t code = number % 256;
    if (code >= 0x80) out.push_back(static_cast<char>(0xC0 | code >> 6));
    if (number >= 0) out.push_back(static_cast<char>(code >= 0x80 ? 0x80 | (code & 0x3F) : code));
  }
};

struct CharacterOfDouble {
  static void evaluate(StringWriter out, double number) {
    if (number >= 0)
      CharacterOfInteger::evaluate(out, static_cast<int>(std::fmod(std::min(number, 1e300), 256)));
  }
};

// The eight digits of four bytes, the first byte's first.
constexpr Word hex_digits_of(Word bytes) {
  bytes = (bytes & 0xFFFF) | (bytes & 0xFFFF0000) << 16;
  bytes = (bytes | bytes << 8) & 0x00FF00FF00FF00FF;
  const Word values = (bytes >> 4 | bytes << 8) & each_byte(15);
  return values + each_byte('0') + (marks_between(values, 10, 15) >> 7) * ('A' - '9' - 1);
}

struct HexOfNumber {
  Text evaluate(std::int64_t number) {
    const Word bytes = __builtin_bswap64(static_cast<Word>(number));
    store_word(digits, hex_digits_of(bytes));
    store_word(digits + 8, hex_digits_of(bytes >> 32));
    return {digits + std::countl_zero(static_cast<Word>(number | 1)) / 4, std::end(digits)};
  }
  char digits[16];
};

struct BinaryDigits {
  static void evaluate(StringWriter out, std::int64_t number) {
    const int unused = std::countl_zero(static_cast<Word>(number | 1));
    Word bits = static_cast<Word>(number) << unused;
    char* digits = out.extend(64).data();
    for (int done = unused; done < 64; done += 8, digits += 8, bits <<= 8)
      store_word(digits, ((bits >> 56) * 0x8040201008040201 & all_marks) >> 7 | each_byte('0'));
    out.remove_suffix(static_cast<std::size_t>(unused));
  }
};

struct HexOfBinary {
  static void evaluate(StringWriter out, Binary binary) {
    const Text bytes = binary.bytes;
    constexpr std::size_t spare = 14;
    char* digits = out.extend(2 * bytes.size() + spare).data();
    for (std::size_t at = 0; at < bytes.size(); at += 8, digits += 16) {
      const Word word = word_at(bytes, at);
      store_word(digits, hex_digits_of(word));
      store_word(digits + 8, hex_digits_of(word >> 32));
    }
    out.remove_suffix(spare);
  }
};

struct HexOfText {
  static void evaluate(StringWriter out, Text text) { HexOfBinary::evaluate(out, {text}); }
};

struct Unhex {
  std::optional<Binary> evaluate(Text digits) {
    const std::size_t size = (digits.size() + 1) / 2;
    if (bytes.size() < size + 4) bytes.resize(size + 4);
    char* end = bytes.data();
    if (digits.size() % 2 != 0) {
      if (extras::hex_value(digits[0]) < 0) return std::nullopt;
      *end++ = static_cast<char>(extras::hex_value(digits[0]));
      digits.remove_prefix(1);
    }
    std::size_t good = 0;
    for (std::size_t at = 0; at < digits.size(); at += 8, end += 4) {
      const Word word = word_at(digits, at);
      const Word letters = marks_between(word | each_byte(0x20), 'a', 'f');
      good += count_marks((marks_between(word, '0', '9') | letters) & ~word);
      Word values = (word & each_byte(15)) + (letters >> 7) * 9;
      values = (values << 4 | values >> 8) & 0x00FF00FF00FF00FF;
      values = (values | values >> 8) & 0x0000FFFF0000FFFF;
      const auto four = static_cast<std::uint32_t>(values | values >> 16);
      std::memcpy(end, &four, sizeof four);
    }
    if (good != digits.size()) return std::nullopt;
    return Binary{{bytes.data(), size}};
  }
  std::string bytes;
};

using CharacterOfNumber = Overloads<CharacterOfInteger, CharacterOfDouble>;
using Hex = Overloads<HexOfNumber, HexOfText, HexOfBinary>;

}  // namespace

HIVE_FUNCTION("upper", ChangeCase<LetterCase::Upper>, "(s) - s in upper case", "('straße')",
              "STRASSE");
HIVE_FUNCTION("ucase", ChangeCase<LetterCase::Upper>, "(s) - the same as upper", "('a')", "A");
HIVE_FUNCTION("lower", ChangeCase<LetterCase::Lower>, "(s) - s in lower case", "('É')", "é");
HIVE_FUNCTION("lcase", ChangeCase<LetterCase::Lower>, "(s) - the same as lower", "('A')", "a");
HIVE_FUNCTION("ascii", Ascii, "(s) - the first byte of s, from -128 to 127", "('A')", "65");
HIVE_FUNCTION("chr", CharacterOfNumber, "(n) - the character with the code n modulo 256", "(65)",
              "A");
HIVE_FUNCTION("bin", BinaryDigits, "(n) - n in binary digits", "(5)", "101");
HIVE_FUNCTION("hex", Hex, "(x) - an integer, or the bytes of a string, in hexadecimal digits",
              "(255)", "FF");
HIVE_FUNCTION("unhex", Unhex, "(digits) - the bytes that hexadecimal digits stand for", "('4D79')",
              "My");

}  // namespace hive
