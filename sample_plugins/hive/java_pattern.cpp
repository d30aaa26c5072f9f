#include "hive/java_pattern.hpp"

#include <unicase.h>
#include <unistr.h>

#include <charconv>

#include "hive/characters.hpp"

#define LINE_END R"(\n\r\x{85}\x{2028}\x{2029})"
#define NOT_INSIDE_CRLF R"((?!(?<=\r)\n))"
#define WORD R"([\p{L}\p{Nd}\p{Mn}_])"

namespace hive {
namespace {

constexpr Text last_line_end = R"((?=(?:\r\n|[)" LINE_END R"(])?\z))" NOT_INSIDE_CRLF;

bool is_one_of(char c, Text characters) { return characters.find(c) != Text::npos; }

class Translator {
 public:
  explicit Translator(Text pattern) : rest_(pattern) {}

  std::string run() {
    while (!rest_.empty()) {
      if (accept("\\")) {
        translate_escape();
      } else if (is_in_class_) {
        translate_class_part();
      } else {
        translate_part();
      }
    }
    return std::move(out_);
  }

 private:
  [[noreturn]] static void refuse(const std::string& what) {
    throw Error("has " + what + ", which is not supported");
  }

  bool accept(Text start) {
    if (!rest_.starts_with(start)) return false;
    rest_.remove_prefix(start.size());
    return true;
  }

  bool has_flag(char flag) const { return is_one_of(flag, flags_.back()); }

  void translate_part() {
    if (accept("[")) {
      out_ += accept("^") ? "[^" : "[";
      if (accept("]")) out_ += "\\]";
      is_in_class_ = true;
    } else if (accept("(")) {
      translate_group();
    } else if (accept(".")) {
      out_ += has_flag('s') ? "(?s:.)" : "[^" LINE_END "]";
    } else if (accept("$")) {
      out_ += has_flag('m') ? "(?=[" LINE_END R"(]|\z))" NOT_INSIDE_CRLF : last_line_end;
    } else if (accept("^")) {
      out_ += has_flag('m') ? "(?<![^" LINE_END R"(])(?!\z))" NOT_INSIDE_CRLF : "\\A";
    } else {
      if (rest_.starts_with("{") && (rest_.size() < 2 || !is_one_of(rest_[1], "0123456789")))
        refuse("a { that starts no count");
      if (rest_.starts_with(')') && flags_.size() > 1) flags_.pop_back();
      copy_character();
    }
  }

  void translate_class_part() {
    if (rest_.starts_with('[') || rest_.starts_with("&&")) refuse("a [ or && inside a class");
    is_in_class_ = !rest_.starts_with(']');
    copy_character();
  }

  void translate_group() {
    std::string flags = flags_.back();
    out_ += '(';
    if (rest_.starts_with('*')) refuse("a * with nothing to repeat");
    if (accept("?")) {
      out_ += '?';
      for (bool is_set = true; !rest_.empty() && !is_one_of(rest_[0], ":=!<>)");
           rest_.remove_prefix(1)) {
        const char flag = rest_[0];
        if (!is_one_of(flag, "imsu-")) refuse("(?" + std::string(first_characters(rest_, 1)));
        is_set = is_set && flag != '-';
        std::erase(flags, flag);
        if (is_set) flags += flag;
        if (flag == 'i' || flag == '-') out_ += flag;
      }
    }
    if (rest_.starts_with(')')) flags_.back() = flags;
    flags_.push_back(flags);
  }

  void translate_escape() {
    if (rest_.empty()) refuse("a backslash at its end");
    const char letter = rest_[0];
    if (accept("u")) return add_code_point(take_escaped_code());
    if (accept("Q")) {
      while (!rest_.empty() && !accept("\\E")) add_code_point(take_code_point());
    } else if (accept("p") || accept("P")) {
      translate_property(letter == 'P');
    } else if (!is_in_class_ && (accept("b") || accept("B"))) {
      if (rest_.starts_with("{g}")) refuse("\\b{g}");
      out_ += letter == 'b' ? "(?:(?<=" WORD ")(?!" WORD ")|(?<!" WORD ")(?=" WORD "))"
                            : "(?:(?<=" WORD ")(?=" WORD ")|(?<!" WORD ")(?!" WORD "))";
    } else if (accept("Z")) {
      out_ += last_line_end;
    } else if (accept("0")) {
      unsigned char code = 0;
      const char* end = std::from_chars(rest_.begin(), rest_.substr(0, 3).end(), code, 8).ptr;
      if (end == rest_.begin() || (end - rest_.begin() == 3 && rest_[0] > '3'))
        refuse("a bad octal escape");
      rest_ = {end, rest_.end()};
      add_code_point(code);
    } else if (is_one_of(letter, "aAcdDefGhHknrRsStvVwWxXz123456789")) {
      out_ += '\\';
      const bool has_braces = rest_.starts_with("x{");
      out_ += take_characters(rest_, has_braces || letter == 'c' ? 2 : 1);
      // After a whole class, Java takes a - for itself.
      if (is_in_class_ && is_one_of(letter, "dDhHsSvVwW") && accept("-")) out_ += "\\-";
    } else if ('a' <= (letter | 0x20) && (letter | 0x20) <= 'z') {
      refuse(std::string("\\") + letter);
    } else {
      add_code_point(take_code_point());
    }
  }

  void translate_property(bool is_negated) {
    std::string name(accept("{") ? take_until(rest_, '}') : take_characters(rest_));
    for (const Text posix : {"Alnum", "Alpha", "ASCII", "Blank", "Cntrl", "Digit", "Graph", "Lower",
                             "Print", "Punct", "Space", "Upper", "XDigit"}) {
      if (name != posix) continue;
      const std::string member = (is_negated ? "[:^" : "[:") + ascii_lower(name) + ":]";
      out_ += is_in_class_ ? member : "[" + member + "]";
      return;
    }
    const bool has_prefix = name.starts_with("Is");
    if (has_prefix) name.erase(0, 2);
    if (name.size() > 2 && !has_prefix) refuse("\\p{" + name + "}");
    if (has_flag('i') && is_one_of(name.size() == 2 && name[0] == 'L' ? name[1] : ' ', "ult"))
      name = "L&";
    out_ += (is_negated ? "\\P{" : "\\p{") + std::string(name.size() > 2 ? "sc:" : "") + name + "}";
  }

  // Of \uXXXX, or of two that are a surrogate pair.
  ucs4_t take_escaped_code() {
    const Text digits = take_characters(rest_, 4);
    ucs4_t code = 0;
    if (std::from_chars(digits.begin(), digits.end(), code, 16).ptr != digits.begin() + 4)
      refuse("a \\u without four hexadecimal digits");
    if (code < 0xD800 || code >= 0xDC00 || !accept("\\u")) return code;
    return 0x10000 + ((code - 0xD800) << 10) + (take_escaped_code() - 0xDC00);
  }

  ucs4_t take_code_point() {
    const Text character = take_characters(rest_);
    ucs4_t code = 0;
    u8_mbtouc(&code, reinterpret_cast<const std::uint8_t*>(character.data()), character.size());
    return code;
  }

  void copy_character() {
    if ((rest_[0] & 0x80) != 0) return add_code_point(take_code_point());
    out_ += take_characters(rest_);
  }

  void add_code_point(ucs4_t code) {
    if (code >= 0x80 && has_flag('i') && !has_flag('u') && uc_toupper(code) != uc_tolower(code))
      refuse("(?i) and a letter outside ASCII, whose case Java would heed; (?iu) ignores it");
    char digits[8];
    out_ +=
        "\\x{" + std::string(digits, std::to_chars(digits, std::end(digits), code, 16).ptr) + "}";
  }

  Text rest_;
  std::string out_;
  bool is_in_class_ = false;
  std::vector<std::string> flags_{""};  // Of each open group.
};

}  // namespace

std::string translate_pattern(Text java_pattern) { return Translator(java_pattern).run(); }

}  // namespace hive
