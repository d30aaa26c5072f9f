#include "udfkit/loader/tokens.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <optional>

#include "catalog/scanner.hpp"
#include "support/fail.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::loader {
namespace {

using Kind = Token::Kind;

std::string with_place(const std::string& cause, std::string_view text, std::size_t position) {
  constexpr std::size_t reach = 60;
  const auto is_inside_character = [&](std::size_t at) {
    return at < text.size() && (text[at] & 0xC0) == 0x80;
  };
  position = std::min(position, text.size());
  const std::size_t line_start = position == 0 ? 0 : text.rfind('\n', position - 1) + 1;
  std::size_t start = std::max(line_start, position - std::min(position, reach));
  std::size_t end = std::min({text.find('\n', position), text.size(), position + reach});
  while (start < position && is_inside_character(start)) ++start;
  while (is_inside_character(end)) ++end;
  std::string line =
      fmt::format("LINE {}: {}", std::ranges::count(text.substr(0, position), '\n') + 1,
                  start > line_start ? "..." : "");
  const std::size_t mark = line.size() + position - start;
  line += text.substr(start, end - start);
  std::ranges::replace_if(
      line, [](unsigned char c) { return c < ' '; }, ' ');
  return fmt::format("{}\n{}\n{}^", cause, line,
                     std::string(display_width(std::string_view(line).substr(0, mark)), ' '));
}

// Reads exactly `digits` digits.
std::optional<std::int32_t> read_code(std::string_view text, std::size_t digits, int base) {
  if (text.size() < digits) return std::nullopt;
  return parse_number<std::uint16_t>(text.substr(0, digits), base);
}

std::optional<std::int32_t> read_unit(std::string_view text) {
  return text.starts_with("\\u") ? read_code(text.substr(2), 4, 16) : std::nullopt;
}

// `text` starts with the backslash. Returns how much of it the escape takes.
std::size_t unescape(std::string_view text, std::string& out) {
  if (std::optional<std::int32_t> code = read_unit(text)) {
    const std::optional<std::int32_t> low =
        (*code & 0xFC00) == 0xD800 ? read_unit(text.substr(6)) : std::nullopt;
    const bool is_pair = low && (*low & 0xFC00) == 0xDC00;
    if (is_pair) code = 0x10000 + ((*code & 0x3FF) << 10 | (*low & 0x3FF));
    if (!utf8proc_codepoint_valid(*code))
      fail("the escape {} is half of a character; in a regular expression, write two backslashes",
           text.substr(0, 6));
    utf8proc_uint8_t bytes[4];
    out.append(bytes, bytes + utf8proc_encode_char(*code, bytes));
    return is_pair ? 12 : 6;
  }
  if (const auto octal = read_code(text.substr(1), 3, 8); octal && *octal < 0x80) {
    out += static_cast<char>(*octal);
    return 4;
  }
  constexpr std::string_view letters = "0bnrtZ";
  constexpr char meanings[] = {'\0', '\b', '\n', '\r', '\t', '\x1A'};
  if (text[1] == '%' || text[1] == '_') out += '\\';  // For LIKE.
  const std::size_t letter = letters.find(text[1]);
  out += letter == std::string_view::npos ? text[1] : meanings[letter];
  return 2;
}

std::string_view unfinished_cause(const Token& token) {
  if (token.text.starts_with("/*")) return "this comment has no end";
  for (std::size_t index = 0; index < token.text.size(); ++index) {
    if (curly_quote_length(token.text.substr(index)) > 0)
      return "this quote is not closed; a curly quote, as web pages have, does not close it";
  }
  return token.text.find("\\'") != std::string_view::npos
             ? "this quote is not closed; \\' is a quote inside the text"
             : "this quote is not closed";
}

}  // namespace

SyntaxError::SyntaxError(const std::string& cause, std::string_view text, std::size_t position)
    : Error(with_place(mask_credentials(cause), mask_credentials(text), position)) {}

bool Token::is(std::string_view keyword_or_symbol) const {
  return (kind == Kind::Word || kind == Kind::Symbol) &&
         equals_ignoring_case(text, keyword_or_symbol);
}

std::string Token::value() const {
  if (kind != Kind::String && kind != Kind::QuotedName) return std::string(text);
  if (text.starts_with("$$")) return std::string(text.substr(2, text.size() - 4));
  std::string out;
  for (std::string_view rest = text.substr(1, text.size() - 2); !rest.empty();) {
    if (rest[0] == '\\' && kind == Kind::String) {
      rest.remove_prefix(unescape(rest, out));
    } else {
      out += rest[0];
      rest.remove_prefix(rest[0] == text[0] ? 2 : 1);
    }
  }
  return out;
}

std::vector<Token> tokenize(std::string_view statement) {
  std::vector<Token> tokens = scan(statement);
  for (const Token& token : tokens) {
    if (!is_valid_utf8(token.text)) {
      fail("line {} of the statement is not UTF-8; save the script as UTF-8",
           std::ranges::count(statement.substr(0, token.position), '\n') + 1);
    }
    if (token.kind == Kind::Unfinished)
      throw SyntaxError(std::string(unfinished_cause(token)), statement, token.position);
    if (token.kind != Kind::Symbol) continue;
    if (curly_quote_length(token.text) > 0) {
      throw SyntaxError(fmt::format("{} is a curly quote, as web pages and word processors write "
                                    "them; type ' or \" in its place",
                                    token.text),
                        statement, token.position);
    }
    if (token.text[0] == '\0')
      throw SyntaxError("here is a NUL character; if the script is UTF-16, save it as UTF-8",
                        statement, token.position);
  }
  if (!tokens.empty() && tokens.back().is(";")) tokens.pop_back();
  return tokens;
}

Script split_script(std::string_view text) {
  Script script;
  for (const Token& token : scan(text)) {
    if (!token.is(";")) {
      if (script.is_complete) script.statements.push_back(token.text);
      script.statements.back() = {script.statements.back().begin(), token.text.end()};
    }
    script.is_complete = token.is(";");
  }
  return script;
}

std::string script_text(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
    fail("the script is UTF-16; save it as UTF-8");
  if (bytes.starts_with("\uFEFF")) bytes.remove_prefix(3);
  std::string text;
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    if (!bytes.substr(index).starts_with("\r\n"))
      text += bytes[index] == '\r' ? '\n' : bytes[index];
  }
  return text;
}

}  // namespace udfkit::loader
