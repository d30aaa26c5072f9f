// Steps through the tokens of one statement.
#pragma once

#include <string>
#include <vector>

#include "udfkit/loader/tokens.hpp"

namespace udfkit::duck {

// In DuckDB's SQL.
std::string quoted_name(const std::string& name);
std::string quoted_text(const std::string& text);
// In the shell's SQL, as the user would type it.
std::string typed_text(const std::string& text);

struct Cursor {
  using Token = loader::Token;
  using Kind = Token::Kind;

  explicit Cursor(std::string_view statement)
      : text(statement), tokens(loader::tokenize(statement)) {}

  bool at_end() const { return next >= tokens.size(); }
  // Outside the statement, an empty symbol.
  const Token& peek(std::size_t ahead = 0) const {
    return next + ahead < tokens.size() ? tokens[next + ahead] : end;
  }
  const Token& behind(std::size_t back) const { return back <= next ? tokens[next - back] : end; }
  const Token& take() { return tokens[next++]; }

  // `words` are keywords or symbols, with spaces between them.
  bool sees(std::string_view words, std::size_t ahead = 0) const;
  bool accept(std::string_view words);
  void expect(std::string_view words);
  std::string take_name(const std::string& what);
  std::string take_string(const std::string& what);
  [[noreturn]] void refuse(const std::string& cause) const;

  std::string_view text;
  std::vector<Token> tokens;
  Token end{Kind::Symbol, text.size(), ""};
  std::size_t next = 0;
};

// Takes a type in Hive's spelling and returns it in DuckDB's.
std::string take_type(Cursor& cursor);

}  // namespace udfkit::duck
