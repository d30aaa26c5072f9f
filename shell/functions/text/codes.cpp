// Letter case, character codes, and digits in other bases.
#include <unicode/bytestream.h>
#include <unicode/casemap.h>

#include <charconv>
#include <cmath>

#include <udfkit/extras/url_coding.hpp>
#include "characters.hpp"

namespace hive {
namespace {

template <bool IsUpper>
struct ChangeCase {
  Text evaluate(Text text) {
    if (std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; })) {
      changed = text;
      constexpr char first = IsUpper ? 'a' : 'A';
      for (char& c : changed) c = static_cast<char>(first <= c && c < first + 26 ? c ^ 0x20 : c);
      return changed;
    }
    changed.clear();
    icu::StringByteSink sink(&changed);
    UErrorCode status = U_ZERO_ERROR;
    const icu::StringPiece piece(text.data(), static_cast<std::int32_t>(text.size()));
    if constexpr (IsUpper) {
      icu::CaseMap::utf8ToUpper("", 0, piece, sink, nullptr, status);
    } else {
      icu::CaseMap::utf8ToLower("", 0, piece, sink, nullptr, status);
    }
    if (status > U_ZERO_ERROR) throw Error("the text is too long to change its case");
    return changed;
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

template <int Base>
struct Digits {
  Text evaluate(std::int64_t number) {
    char* end =
        std::to_chars(digits, std::end(digits), static_cast<std::uint64_t>(number), Base).ptr;
    std::transform(digits, end, digits, [](char c) { return c >= 'a' ? c ^ 0x20 : c; });
    return {digits, end};
  }
  char digits[64];
};

struct HexOfBinary {
  static void evaluate(StringWriter out, Binary binary) {
    for (const char byte : binary.bytes) {
      for (const int shift : {4, 0}) out.push_back("0123456789ABCDEF"[(byte >> shift) & 15]);
    }
  }
};

struct HexOfText {
  static void evaluate(StringWriter out, Text text) { HexOfBinary::evaluate(out, {text}); }
};

struct Unhex {
  std::optional<Binary> evaluate(Text digits) {
    bytes.assign((digits.size() + 1) / 2, '\0');
    std::size_t place = digits.size() % 2;
    for (const char digit : digits) {
      if (extras::hex_value(digit) < 0) return std::nullopt;
      char& byte = bytes[place++ / 2];
      byte = static_cast<char>(byte * 16 + extras::hex_value(digit));
    }
    return Binary{bytes};
  }
  std::string bytes;
};

using Character = Overloads<CharacterOfInteger, CharacterOfDouble>;
using Hex = Overloads<Digits<16>, HexOfText, HexOfBinary>;

}  // namespace

HIVE_FUNCTION("upper", ChangeCase<true>, "(s) - s in upper case", "('straße')", "STRASSE");
HIVE_FUNCTION("ucase", ChangeCase<true>, "(s) - the same as upper", "('a')", "A");
HIVE_FUNCTION("lower", ChangeCase<false>, "(s) - s in lower case", "('É')", "é");
HIVE_FUNCTION("lcase", ChangeCase<false>, "(s) - the same as lower", "('A')", "a");
HIVE_FUNCTION("ascii", Ascii, "(s) - the first byte of s, from -128 to 127", "('A')", "65");
HIVE_FUNCTION("chr", Character, "(n) - the character with the code n modulo 256", "(65)", "A");
HIVE_FUNCTION("bin", Digits<2>, "(n) - n in binary digits", "(5)", "101");
HIVE_FUNCTION("hex", Hex, "(x) - an integer, or the bytes of a string, in hexadecimal digits",
              "(255)", "FF");
HIVE_FUNCTION("unhex", Unhex, "(digits) - the bytes that hexadecimal digits stand for", "('4D79')",
              "My");

}  // namespace hive
