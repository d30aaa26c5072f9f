// Hive's quoting and comments: from a script to statements, and from a statement to tokens.
// Safe on any thread.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "udfkit/loader/error.hpp"

namespace udfkit::loader {

// An Error at a place in the text. Its message ends with that line and a mark under the place.
class SyntaxError : public Error {
 public:
  SyntaxError(const std::string& cause, std::string_view text, std::size_t position);
};

struct Token {
  enum class Kind {
    Word,
    QuotedName,  // In backticks.
    String,      // In single or double quotes, or between $$.
    Number,
    Symbol,      // One character.
    Bare,        // A path without quotes, or the value of a SET.
    Unfinished,  // A quote or comment that is open at the end of the text.
  };

  Kind kind = Kind::Symbol;
  std::size_t position = 0;
  std::string_view text;  // As written.

  std::size_t end() const { return position + text.size(); }
  // Whether it is this keyword, in any case, or this symbol.
  bool is(std::string_view keyword_or_symbol) const;
  bool is_name() const { return kind == Kind::Word || kind == Kind::QuotedName; }
  // Without quotes and escapes.
  std::string value() const;
};

// Of one statement. Refuses text that is not UTF-8, a quote or comment left open, and curly quotes.
std::vector<Token> tokenize(std::string_view statement);

// Steps through the tokens of one statement. Used by one thread at a time.
struct TokenCursor {
  using Token = loader::Token;
  using Kind = Token::Kind;

  explicit TokenCursor(std::string_view statement) : text(statement), tokens(tokenize(statement)) {}

  bool at_end() const { return next >= tokens.size(); }
  // Outside the statement, these two give an empty symbol.
  const Token& peek(std::size_t ahead = 0) const {
    return next + ahead < tokens.size() ? tokens[next + ahead] : end;
  }
  const Token& behind(std::size_t back) const { return back <= next ? tokens[next - back] : end; }
  const Token& take() { return tokens[next++]; }

  // `words` are keywords or symbols, with spaces between them.
  bool sees(std::string_view words, std::size_t ahead = 0) const;
  bool accept(std::string_view words);
  void expect(std::string_view words);
  // These three return the next token's value. If it is of another kind, the error asks for `what`.
  std::string take_value(std::initializer_list<Kind> kinds, const std::string& what);
  std::string take_name(const std::string& what);
  std::string take_string(const std::string& what);
  // Throws a SyntaxError that points at the next token, or at one that lies `back` before it.
  [[noreturn]] void refuse(const std::string& cause, std::size_t back = 0) const;

  std::string_view text;
  std::vector<Token> tokens;
  Token end{Kind::Symbol, tokens.empty() ? text.size() : tokens.back().end(), ""};
  std::size_t next = 0;
};

struct Script {
  // From the first token to the last, without the semicolon. None is empty.
  std::vector<std::string_view> statements;
  // The last statement has its semicolon, and no quote or comment is open.
  bool is_complete = true;
};

// Never fails: what is wrong with a statement shows when that one is run.
Script split_script(std::string_view text);

// A file's bytes as a script: without a byte order mark, and with \n for every line end.
std::string script_text(std::string_view bytes);

// Fills in ${name}, ${hivevar:name} and ${hiveconf:name} from the settings "hivevar:name" and
// "name". Inside quotes a value stays text, whatever it holds.
std::string substitute_variables(std::string_view statement,
                                 const std::map<std::string, std::string>& settings);

}  // namespace udfkit::loader
