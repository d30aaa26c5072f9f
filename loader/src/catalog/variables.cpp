#include <algorithm>

#include "catalog/scanner.hpp"
#include "support/fail.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::loader {
namespace {

const std::string* find_variable(const std::string& name,
                                 const std::map<std::string, std::string>& settings) {
  for (const std::string& key :
       {"hivevar:" + name,
        name.starts_with("hiveconf:") ? name.substr(name.find(':') + 1) : name}) {
    if (const auto found = settings.find(key); found != settings.end()) return &found->second;
  }
  return nullptr;
}

std::string as_text_inside(const Token& quoted, const std::string& value) {
  const char quote = quoted.text[0];
  if (quote == '$' && value.find('$') != std::string::npos)
    fail("a variable with a $ in it cannot stand between $$");
  if (quote == '`' || quote == '$') return with_doubled(value, {&quote, 1});
  return with_doubled(value, std::string{quote, '\\'});
}

// A backslash just before a variable stands for itself. Were it to start an escape, the value would
// become a part of that, and could end the string.
void end_escape(std::string& before) {
  const std::size_t backslashes = before.size() - (before.find_last_not_of('\\') + 1);
  if (backslashes % 2 == 1) before += '\\';
}

}  // namespace

std::string substitute_variables(std::string_view statement,
                                 const std::map<std::string, std::string>& settings) {
  if (statement.find("${") == std::string_view::npos) return std::string(statement);
  std::string out;
  std::size_t copied = 0;
  for (const Token& token : scan(statement)) {
    const bool is_quoted =
        token.kind == Token::Kind::String || token.kind == Token::Kind::QuotedName;
    for (std::size_t start = std::max(token.position, copied); start < token.end(); ++start) {
      if (!statement.substr(start).starts_with("${")) continue;
      const std::size_t end = statement.find_first_of("}$'\"` \n", start + 2);
      if (end == std::string_view::npos || statement[end] != '}') continue;
      const std::string name(statement.substr(start + 2, end - start - 2));
      const std::string* value = find_variable(name, settings);
      // In quotes, a bare ${name} may well be meant as it stands.
      if (value == nullptr && is_quoted && !name.starts_with("hivevar:") &&
          !name.starts_with("hiveconf:"))
        continue;
      if (value == nullptr)
        throw SyntaxError(fmt::format("the variable {} is not set; use --hivevar or SET", name),
                          statement, start);
      out += statement.substr(copied, start - copied);
      if (token.kind == Token::Kind::String && token.text[0] != '$') end_escape(out);
      out += is_quoted ? as_text_inside(token, *value) : *value;
      copied = end + 1;
    }
  }
  return out += statement.substr(copied);
}

}  // namespace udfkit::loader
