#include "catalog/scanner.hpp"

#include <algorithm>
#include <span>

#include "udfkit/loader/text.hpp"

namespace udfkit::loader {
namespace {

using Kind = Token::Kind;

template <std::size_t Count>
std::size_t prefix_length(std::string_view text, const std::string_view (&prefixes)[Count]) {
  const auto* found = std::ranges::find_if(
      prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
  return found == std::end(prefixes) ? 0 : found->size();
}

// Web pages and Chinese keyboards bring spaces of their own, and joined files a byte order mark.
std::size_t space_length(std::string_view text) {
  constexpr std::string_view spaces[] = {" ",      "\n",     "\t",     "\r",     "\f",
                                         "\v",     "\u00A0", "\u2002", "\u2003", "\u2009",
                                         "\u200B", "\u202F", "\u3000", "\uFEFF"};
  return prefix_length(text, spaces);
}

bool is_digit(char c) { return '0' <= c && c <= '9'; }

bool starts_word(std::string_view text) {
  const bool is_wide = !text.empty() && static_cast<unsigned char>(text[0]) >= 0x80;
  return is_wide ? space_length(text) == 0 && curly_quote_length(text) == 0
                 : is_plain_name(text.substr(0, 1));
}

bool is_any(const Token& token, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return token.is(word); });
}

// Whether these start CREATE FUNCTION or CREATE PLUGIN, and have come to its USING.
bool creates_from_files(std::span<const Token> tokens) {
  const auto kind = std::ranges::find_if(tokens, [](const Token& token) {
    return !is_any(token, {"create", "or", "replace", "temporary", "temp"});
  });
  return tokens[0].is("create") && kind != tokens.end() && is_any(*kind, {"function", "plugin"}) &&
         std::ranges::any_of(tokens, [](const Token& token) { return token.is("using"); });
}

class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) {}

  std::vector<Token> run() {
    while (skip_blanks()) {
      scan_token();
      if (tokens_.back().is(";")) statement_start_ = tokens_.size();
    }
    return std::move(tokens_);
  }

 private:
  std::string_view rest(std::size_t skipped = 0) const {
    return text_.substr(std::min(position_ + skipped, text_.size()));
  }
  std::span<const Token> statement() const { return std::span(tokens_).subspan(statement_start_); }

  void emit(Kind kind, std::size_t length) {
    tokens_.push_back({kind, position_, rest().substr(0, length)});
    position_ = tokens_.back().end();
  }

  // Returns whether a token follows.
  bool skip_blanks() {
    while (true) {
      if (const std::size_t space = space_length(rest()); space > 0) {
        position_ += space;
      } else if (rest().starts_with("--") && !expects_value()) {
        position_ = std::min(text_.find_first_of("\r\n", position_), text_.size());
      } else if (rest().starts_with("/*") && !expects_value()) {
        const std::size_t end = text_.find("*/", position_ + 2);
        if (end == std::string_view::npos) {
          emit(Kind::Unfinished, std::string_view::npos);
        } else {
          position_ = end + 2;
        }
      } else {
        return position_ < text_.size();
      }
    }
  }

  void scan_token() {
    const char first = rest()[0];
    if (first == ';') return emit(Kind::Symbol, 1);
    if (first == '\'' || first == '"') return scan_quoted(Kind::String);
    if (expects_value()) return emit(Kind::Bare, value_length());
    if (const std::size_t curly = curly_quote_length(rest()); curly > 0)
      return emit(Kind::Symbol, curly);
    if (const std::string_view ends = path_ends(); !ends.empty() && first != ',')
      return emit(Kind::Bare, path_length(ends));
    if (first == '`') return scan_quoted(Kind::QuotedName);
    if (rest().starts_with("$$")) return scan_dollar_quoted();
    if (is_digit(first)) return emit(Kind::Number, number_length());
    if (starts_word(rest())) return emit(Kind::Word, word_end(0));
    emit(Kind::Symbol, 1);
  }

  void scan_quoted(Kind kind) {
    const std::string_view text = rest();
    for (std::size_t index = 1; index < text.size(); ++index) {
      if (text[index] == '\\' && kind == Kind::String) {
        ++index;
      } else if (text[index] == text[0] && !text.substr(++index).starts_with(text[0])) {
        return emit(kind, index);
      }
    }
    emit(Kind::Unfinished, text.size());
  }

  void scan_dollar_quoted() {
    const std::size_t end = rest().find("$$", 2);
    if (end == std::string_view::npos) {
      emit(Kind::Unfinished, end);
    } else {
      emit(Kind::String, end + 2);
    }
  }

  std::size_t word_end(std::size_t length) const {
    while (starts_word(rest(length))) ++length;
    return length;
  }

  // With its fraction, exponent and any letters after it.
  std::size_t number_length() const {
    const auto digit_at = [&](std::size_t index) {
      return !rest(index).empty() && is_digit(rest(index)[0]);
    };
    std::size_t length = word_end(0);
    if (rest(length).starts_with('.') && digit_at(length + 1)) length = word_end(length + 1);
    const bool has_sign = rest(length).starts_with('-') || rest(length).starts_with('+');
    if (to_lower(rest().substr(length - 1, 1)) == "e" && has_sign && digit_at(length + 1))
      length = word_end(length + 1);
    return length;
  }

  // In `SET key=value` the value is text, as in Hive: it may hold a lone quote or a --.
  bool expects_value() const {
    const std::span<const Token> tokens = statement();
    if (tokens.size() < 3 || !tokens[0].is("set") || !tokens.back().is("=")) return false;
    const std::span<const Token> key = tokens.subspan(1, tokens.size() - 2);
    return std::ranges::none_of(key, [](const Token& token) { return token.is("="); }) &&
           std::ranges::adjacent_find(key, [](const Token& left, const Token& right) {
             return left.end() != right.position;
           }) == key.end();
  }

  // Up to the semicolon or the end of the line, without a comment.
  std::size_t value_length() const {
    const std::string_view line = rest().substr(0, rest().find_first_of(";\r\n"));
    return std::max<std::size_t>(1, trim(line.substr(0, line.find(" -- "))).size());
  }

  // What ends a path without quotes here, besides a space; empty where none can start.
  std::string_view path_ends() const {
    const std::span<const Token> tokens = statement();
    if (tokens.size() < 2) return "";
    if (is_any(tokens[0], {"add", "delete"}))
      return is_any(tokens[1], {"jar", "jars", "file", "files"}) ? ";" : "";
    const bool is_after_using =
        is_any(tokens.back(), {"jar", "file"}) && is_any(tokens[tokens.size() - 2], {"using", ","});
    return is_after_using && creates_from_files(tokens) ? ";," : "";
  }

  std::size_t path_length(std::string_view ends) const {
    std::size_t length = 1;
    while (!rest(length).empty() && space_length(rest(length)) == 0 &&
           ends.find(rest(length)[0]) == std::string_view::npos)
      ++length;
    return length;
  }

  std::string_view text_;
  std::size_t position_ = 0;
  std::vector<Token> tokens_;
  std::size_t statement_start_ = 0;
};

}  // namespace

std::size_t curly_quote_length(std::string_view text) {
  constexpr std::string_view quotes[] = {"\u2018", "\u2019", "\u201A", "\u201C",
                                         "\u201D", "\u201E", "\uFF02", "\uFF07"};
  return prefix_length(text, quotes);
}

std::vector<Token> scan(std::string_view text) { return Scanner(text).run(); }

}  // namespace udfkit::loader
