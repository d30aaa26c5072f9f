#include "java_pattern.hpp"

#include <charconv>
#include <variant>

#include "characters.hpp"
#include "java_properties.hpp"

#define LINE_END R"(\n\r\x{85}\x{2028}\x{2029})"
#define NOT_INSIDE_CRLF R"((?!(?<=\r)\n))"
#define LETTER R"([\p{L}\p{Nd}])"
// A mark belongs to a word only after a letter. PCRE2 cannot look back over any number of marks.
#define AFTER_LETTER \
  "(?<=" LETTER "|" LETTER R"(\p{Mn}|)" LETTER R"(\p{Mn}{2}|)" LETTER R"(\p{Mn}{3}|\p{Mn}{4}))"
#define AFTER_WORD "(?=(?<=_)|" AFTER_LETTER ")"
#define WORD_NEXT R"([\p{L}\p{Nd}_]|(?=\p{Mn}))" AFTER_LETTER

namespace hive {
namespace {

constexpr Text last_line_end = R"((?=(?:\r\n|[)" LINE_END R"(])?\z))" NOT_INSIDE_CRLF;

bool is_one_of(char c, Text characters) { return characters.find(c) != Text::npos; }

// Java's \Q...\E is gone before anything else is read.
std::string without_quotes(Text pattern) {
  std::string plain;
  while (!pattern.empty()) {
    if (!pattern.starts_with("\\Q")) {
      plain += take_characters(pattern, pattern[0] == '\\' ? 2 : 1);
      continue;
    }
    const std::size_t end = std::min(pattern.find("\\E"), pattern.size());
    for (const char c : pattern.substr(2, end - 2)) {
      constexpr Text digits = "0123456789abcdef";
      const auto byte = static_cast<unsigned char>(c);
      plain += byte >= 0x80 ? std::string{c}
                            : std::string{'\\', 'x', digits[byte / 16], digits[byte % 16]};
    }
    pattern.remove_prefix(std::min(end + 2, pattern.size()));
  }
  return plain;
}

// PCRE2 ignores case for all of Unicode or not at all. So under (?i) alone, each ASCII letter is
// written out in both cases.
class Translator {
 public:
  explicit Translator(Text pattern) : pattern_(without_quotes(pattern)), rest_(pattern_) {}

  TranslatedPattern run() {
    while (!rest_.empty()) translate_part();
    return std::move(result_);
  }

 private:
  using Member = std::variant<char32_t, CharacterSet>;

  [[noreturn]] static void refuse(const std::string& what) {
    throw Error("has " + what + ", which is not supported");
  }

  bool accept(Text start) {
    if (!rest_.starts_with(start)) return false;
    rest_.remove_prefix(start.size());
    return true;
  }

  bool has_flag(char flag) const { return is_one_of(flag, flags_.back()); }
  bool folds_ascii() const { return has_flag('i') && !has_flag('u'); }
  std::string folded(const std::string& atom) const {
    return has_flag('i') && has_flag('u') ? "(?i:" + atom + ")" : atom;
  }

  void translate_part() {
    std::string& out = result_.text;
    if (accept("[")) {
      out += take_class();
    } else if (accept("(")) {
      translate_group();
    } else if (accept(".")) {
      out += has_flag('s') ? "(?s:.)" : "[^" LINE_END "]";
    } else if (accept("$")) {
      out += has_flag('m') ? "(?:(?=[" LINE_END R"(]|\z))" NOT_INSIDE_CRLF ")"
                           : "(?:" + std::string(last_line_end) + ")";
    } else if (accept("^")) {
      out += has_flag('m') ? "(?:(?<![^" LINE_END R"(])(?!\z))" NOT_INSIDE_CRLF ")" : "(?:\\A)";
    } else if (rest_.starts_with('{')) {
      if (rest_.size() < 2 || !is_one_of(rest_[1], "0123456789") || rest_.find('}') == Text::npos)
        refuse("a { that starts no count");
      out += take_until(rest_, '}');
      out += '}';
    } else if (is_one_of(rest_[0], ")|*+?")) {
      if (rest_.starts_with(')') && flags_.size() > 1) flags_.pop_back();
      out += take_characters(rest_);
    } else if (!translate_assertion() && !translate_reference()) {
      const Member member = take_member();
      const auto* code = std::get_if<char32_t>(&member);
      if (code == nullptr) {
        out += class_of(std::get<CharacterSet>(member));
      } else {
        const std::string atom = "[" + range_of(*code, *code) + "]";
        out += *code == U'ß' ? atom : folded(atom);  // In Java it has no capital.
      }
    }
  }

  void translate_group() {
    std::string& out = result_.text;
    std::string flags = flags_.back();
    if (rest_.starts_with('*')) refuse("a * with nothing to repeat");
    if (!accept("?")) {
      out += '(';
      ++group_count_;
    } else if (rest_.starts_with("<=") || rest_.starts_with("<!")) {
      out += "(?" + std::string(take_characters(rest_, 2));
    } else if (rest_.starts_with('<')) {
      out += "(?" + std::string(take_until(rest_, '>')) + ">";
      ++group_count_;
    } else {
      for (bool is_set = true; !rest_.empty() && !is_one_of(rest_[0], ":=!>)");
           rest_.remove_prefix(1)) {
        const char flag = rest_[0];
        if (!is_one_of(flag, "imsu-")) refuse("(?" + std::string(first_characters(rest_, 1)));
        is_set = is_set && flag != '-';
        std::erase(flags, flag);
        if (is_set) flags += flag;
      }
      if (accept(")")) {
        flags_.back() = flags;
        return;
      }
      out += "(?" + std::string(take_characters(rest_));
    }
    flags_.push_back(flags);
  }

  bool translate_assertion() {
    std::string& out = result_.text;
    if (rest_.starts_with("\\b{g}")) refuse("\\b{g}");
    if (accept("\\b")) {
      out += "(?(?=" WORD_NEXT ")(?!" AFTER_WORD ")|" AFTER_WORD ")";
    } else if (accept("\\B")) {
      out += "(?(?=" WORD_NEXT ")" AFTER_WORD "|(?!" AFTER_WORD "))";
    } else if (rest_.starts_with("\\R") && rest_.substr(2, 1).find_first_of("*+?{") != 0) {
      // Unless it is repeated, Java's may give back the \n of a pair.
      rest_.remove_prefix(2);
      out += R"((?:\r\n|\v))";
    } else if (accept("\\Z")) {
      out += "(?:" + std::string(last_line_end) + ")";
    } else if (rest_.size() > 1 && rest_[0] == '\\' && is_one_of(rest_[1], "AGRXz")) {
      result_.has_last_match_anchor |= rest_[1] == 'G';
      out += "(?:" + std::string(take_characters(rest_, 2)) + ")";
    } else {
      return false;
    }
    return true;
  }

  bool translate_reference() {
    const auto digit = [&](std::size_t at) {
      return at < rest_.size() && is_one_of(rest_[at], "0123456789") ? rest_[at] - '0' : -1;
    };
    std::string reference;
    if (accept("\\k<")) {
      reference = "\\k<" + std::string(take_until(rest_, '>')) + ">";
    } else if (digit(1) > 0 && accept("\\")) {
      // It has as many digits as still name a group.
      int number = 0;
      do {
        number = number * 10 + digit(0);
        rest_.remove_prefix(1);
      } while (digit(0) >= 0 && number * 10 + digit(0) <= group_count_);
      reference = "\\g{" + std::to_string(number) + "}";
    } else {
      return false;
    }
    result_.has_ascii_reference |= folds_ascii();
    result_.text += has_flag('i') ? "(?i:" + reference + ")" : reference;
    return true;
  }

  static std::string class_of(const CharacterSet& set) {
    return (set.is_negated ? "[^" : "[") + set.members + "]";
  }

  std::string take_class() {
    const bool is_negated = accept("^");
    std::string characters;
    std::string sets;
    std::vector<std::string> choices;
    for (bool is_first = true; is_first || !accept("]"); is_first = false) {
      if (rest_.empty()) throw Error("cannot be used: a [ is not closed");
      if (rest_.starts_with('[') || rest_.starts_with("&&")) refuse("a [ or && inside a class");
      // At the start of a range, Java's \v is the vertical tab alone.
      const Member member =
          rest_.starts_with("\\v-") && accept("\\v") ? Member(U'\v') : take_member();
      if (const auto* first = std::get_if<char32_t>(&member)) {
        characters += range_of(*first, take_end_of_range(*first));
      } else if (const auto& set = std::get<CharacterSet>(member); set.is_negated) {
        choices.push_back(class_of(set));
      } else {
        sets += set.members;
      }
    }
    if (choices.empty()) return folded(class_of({characters + sets, is_negated}));
    std::string any =
        characters.empty() && sets.empty() ? "" : folded(class_of({characters + sets}));
    for (const std::string& choice : choices) any += (any.empty() ? "" : "|") + choice;
    return is_negated ? "(?:(?!" + any + ")(?s:.))" : "(?>" + any + ")";
  }

  char32_t take_end_of_range(char32_t first) {
    if (rest_.starts_with("-]") || rest_.starts_with("-[") || rest_ == "-" || !accept("-"))
      return first;
    const Member last = take_member();
    if (last.index() != 0 || std::get<char32_t>(last) < first)
      throw Error("cannot be used: a range in a class is out of order");
    return std::get<char32_t>(last);
  }

  std::string range_of(char32_t first, char32_t last) const {
    std::string members = code_range(first, last);
    for (const char32_t start : {U'A', U'a'}) {
      const char32_t from = std::max(first, start);
      const char32_t to = std::min<char32_t>(last, start + 25);
      if (folds_ascii() && from <= to) members += code_range(from ^ 0x20, to ^ 0x20);
    }
    // To Java, Turkish's dotted and dotless letters are cases of i.
    constexpr std::u32string_view cases_of_i = U"iI\u0130\u0131";
    if (has_flag('i') && has_flag('u') && std::ranges::any_of(cases_of_i, [&](char32_t code) {
          return first <= code && code <= last;
        }))
      members += R"(iI\x{130}\x{131})";
    return members;
  }

  // One character, or an escape that stands for one or for a set.
  Member take_member() {
    if (!accept("\\")) return take_code_point();
    if (rest_.empty()) refuse("a backslash at its end");
    const char letter = rest_[0];
    if (!is_one_of(letter, "0123456789") && ((letter | 0x20) < 'a' || (letter | 0x20) > 'z'))
      return take_code_point();
    rest_.remove_prefix(1);
    if (const std::size_t at = Text("aefnrt").find(letter); at != Text::npos)
      return static_cast<char32_t>("\a\x1B\f\n\r\t"[at]);
    if (is_one_of(letter, "dDhHsSvVwW")) return CharacterSet{{'\\', letter}};
    switch (letter) {
      case '0': return take_number(rest_.size() > 2 && rest_[0] <= '3' ? 3 : 2, 8, 1);
      case 'c': return take_code_point() ^ 0x40;
      case 'p':
      case 'P': return take_property(letter == 'P');
      case 'u': return take_escaped_code();
      case 'x': return accept("{") ? take_braced_code() : take_number(2, 16, 2);
      default: refuse(std::string("\\") + letter);
    }
  }

  CharacterSet take_property(bool is_negated) {
    const Text name = accept("{") ? take_until(rest_, '}') : take_characters(rest_);
    std::optional<CharacterSet> set = java_property(name, has_flag('i'));
    if (!set) refuse("\\p{" + std::string(name) + "}");
    set->is_negated ^= is_negated;
    return *set;
  }

  char32_t take_number(std::size_t most_digits, int base, std::ptrdiff_t fewest_digits) {
    std::uint32_t code = 0;
    const auto [end, error] =
        std::from_chars(rest_.begin(), rest_.substr(0, most_digits).end(), code, base);
    if (error != std::errc() || end - rest_.begin() < fewest_digits || code > 0x10FFFF)
      throw Error("cannot be used: an escape lacks its digits, or names no character");
    rest_ = {end, rest_.end()};
    return code;
  }

  char32_t take_braced_code() {
    const char32_t code = take_number(rest_.size(), 16, 1);
    if (!accept("}")) throw Error("cannot be used: a \\x{ is not closed");
    return code;
  }

  // Of \uXXXX, or of two that are a surrogate pair.
  char32_t take_escaped_code() {
    const char32_t high = take_number(4, 16, 4);
    const Text after = rest_;
    if (high < 0xD800 || high >= 0xDC00 || !accept("\\u")) return high;
    const char32_t low = take_number(4, 16, 4);
    if (0xDC00 <= low && low < 0xE000) return 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
    rest_ = after;
    return high;
  }

  char32_t take_code_point() {
    const Text character = take_characters(rest_);
    if (character.empty()) refuse("an escape that is cut short");
    return code_point_of(character);
  }

  const std::string pattern_;
  Text rest_;
  TranslatedPattern result_;
  int group_count_ = 0;
  std::vector<std::string> flags_{""};  // Of each open group.
};

}  // namespace

TranslatedPattern translate_pattern(Text java_pattern) { return Translator(java_pattern).run(); }

}  // namespace hive
