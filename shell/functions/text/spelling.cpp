// initcap, soundex and space.

#include <unicode/uchar.h>
#include <unicode/ustring.h>

#include <array>

#include "characters.hpp"
#include "code_points.hpp"

namespace hive {
namespace {

class CapitalizeWords {
 public:
  // ASCII and U+4000 to U+9FFF, where most Chinese lies, need no table.
  static void evaluate(StringWriter out, Text text) {
    constexpr std::size_t spare = 7;
    char* const start = out.extend(text.size() + spare).data();
    Word after_space = 0x80;
    Word others = 0;
    for (std::size_t at = 0; at < text.size(); at += 8) {
      const Word word = word_at(text, at);
      const Word spaces =
          (marks_between(word, '\t', '\r') | marks_between(word, 0x1C, ' ')) & ~word;
      const Word letters = marks_between(word | each_byte(0x20), 'a', 'z') & ~word;
      const Word capitals = letters & (spaces << 8 | after_space);
      store_word(start + at, (word | letters >> 2) ^ capitals >> 2);
      after_space = spaces >> 56;
      others |= word & word << 1 & ~marks_between(word, 0xE4 - 0x80, 0xE9 - 0x80);
    }
    out.remove_suffix(spare);
    if ((others & all_marks) == 0) return;
    out.remove_suffix(text.size());
    by_character(out, text);
  }

 private:
  static void by_character(StringWriter& result, Text text) {
    // No letter's other case takes more than twice its bytes.
    const std::span<char> room = result.extend(2 * text.size());
    char* out = room.data();
    bool starts_word = true;
    UChar32 before = ' ';
    for (Text rest = text; !rest.empty();) {
      const auto code = static_cast<UChar32>(take_code_point(rest));
      if (is_common_ideograph(code)) {
        out = put_code_point(out, code);
        starts_word = false;
      } else {
        const UChar32 lower = code == U'Σ' ? lower_sigma(before, rest) : u_tolower(code);
        out = put_code_point(out, starts_word && U_IS_BMP(lower) ? u_totitle(lower) : lower);
        if (code == U'İ') out = put_code_point(out, U'\u0307');
        starts_word = u_isWhitespace(code) != 0;
      }
      before = code;
    }
    result.remove_suffix(static_cast<std::size_t>(room.data() + room.size() - out));
  }

  // It is ς at the end of a word, and Java has rules of its own for where that is.
  static UChar32 lower_sigma(UChar32 before, Text rest) {
    const auto has_case = [](UChar32 code) { return (U_GET_GC_MASK(code) & U_GC_LC_MASK) != 0; };
    if (before == ' ' || (!rest.empty() && has_case(static_cast<UChar32>(code_point_of(rest)))))
      return U'σ';
    const std::size_t next = rest.find_first_not_of(".,;:!?)'\"");
    if (has_case(before) && (next == Text::npos || rest[next] == ' ' || rest[next] == '\n'))
      return U'ς';
    throw ArgumentError(0, "has a Σ beside a digit or a sign, where it is unclear if a word ends");
  }
};

class Soundex {
 public:
  // NULL if a letter outside A to Z comes before the code is full.
  std::optional<Text> evaluate(Text text) {
    code_.fill('0');
    size_ = 0;
    while (!text.empty() && size_ < code_.size()) {
      const auto code = static_cast<UChar32>(take_code_point(text));
      if (code >= 0x80) {
        if (U_IS_BMP(code) && u_isalpha(code) != 0 && !add_upper_case(static_cast<UChar>(code)))
          return std::nullopt;
      } else if (is_capital(code & ~0x20)) {
        add(code & ~0x20);
      }
    }
    return Text(code_.data(), size_ == 0 ? 0 : code_.size());
  }

 private:
  static bool is_capital(int code) { return 'A' <= code && code <= 'Z'; }

  // A few other letters become such ones: ß is SS.
  bool add_upper_case(UChar letter) {
    UChar upper[4];
    UErrorCode status = U_ZERO_ERROR;
    const int count = u_strToUpper(upper, std::size(upper), &letter, 1, "", &status);
    for (int index = 0; index < count && size_ < code_.size(); ++index) {
      if (!is_capital(upper[index])) return false;
      add(upper[index]);
    }
    return true;
  }

  void add(int capital) {
    const char digit = "01230120022455012623010202"[capital - 'A'];
    if (size_ == 0) {
      code_[size_++] = static_cast<char>(capital);
    } else if (capital == 'H' || capital == 'W') {
      return;
    } else if (digit != '0' && digit != last_digit_) {
      code_[size_++] = digit;
    }
    last_digit_ = digit;
  }

  std::array<char, 4> code_{};
  std::size_t size_ = 0;
  char last_digit_ = 0;
};

struct Spaces {
  static void evaluate(StringWriter out, int count) {
    constexpr int most = 1 << 24;
    if (count > most) throw ArgumentError(0, "must be at most " + std::to_string(most));
    std::ranges::fill(out.extend(static_cast<std::size_t>(std::max(count, 0))), ' ');
  }
};

}  // namespace

HIVE_FUNCTION("initcap", CapitalizeWords,
              "(s) - s in lower case, with a capital at its start and after each white space",
              "('hello wORLD')", "Hello World");
HIVE_FUNCTION("soundex", Soundex, "(s) - the Soundex code of an English name", "('Miller')",
              "M460");
HIVE_FUNCTION("space", Spaces, "(n) - n spaces", "(2)", "  ");

}  // namespace hive
