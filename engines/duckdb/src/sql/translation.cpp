#include "sql/translation.hpp"

#include <algorithm>
#include <duckdb/parser/keyword_helper.hpp>
#include <duckdb/parser/simplified_token.hpp>
#include <map>

#include "udfkit/loader/text.hpp"
#include "udfkit/loader/tokens.hpp"

namespace udfkit::duck {
namespace {

using duckdb::KeywordHelper;
using loader::Token;
using Kind = Token::Kind;

// DuckDB's parser turns a call by one of these names into something else.
constexpr std::string_view special_calls[] = {
    "array",   "coalesce",  "columns",      "count",       "cume_dist", "date",      "dense_rank",
    "extract", "fill",      "first",        "first_value", "grouping",  "if",        "ifnull",
    "lag",     "last",      "last_value",   "lead",        "map",       "nth_value", "ntile",
    "nullif",  "overlay",   "percent_rank", "position",    "rank",      "row",       "row_number",
    "struct",  "substring", "trim",         "try"};

std::string quoted_name(const std::string& name) { return KeywordHelper::WriteQuoted(name, '"'); }

std::string quoted_text(const std::string& text) {
  std::string quoted = KeywordHelper::WriteQuoted(text, '\'');
  if (text.find('\0') == std::string::npos) return quoted;
  // DuckDB's parser would take a NUL for the end of the query.
  std::string joined = "(";
  for (const char c : quoted)
    joined += c == '\0' ? std::string("' || chr(0) || '") : std::string(1, c);
  return joined + ")";
}

class Translator {
 public:
  Translator(std::string_view text, const loader::Session& session)
      : text_(text), tokens_(loader::tokenize(text)), session_(session) {}

  Translation run() {
    while (next_ < tokens_.size()) translate_next();
    result_.origins.emplace_back(result_.sql.size(), text_.size());
    return std::move(result_);
  }

 private:
  const Token& peek(std::size_t ahead = 0) const {
    return next_ + ahead < tokens_.size() ? tokens_[next_ + ahead] : end_;
  }

  bool accept(std::string_view word) {
    if (!peek().is(word)) return false;
    ++next_;
    return true;
  }

  // Tokens that touch stay together, since operators such as <= are several.
  void emit(const Token& origin, std::string_view sql) {
    if (origin.position != emitted_end_ || origin.kind == Kind::String ||
        origin.kind == Kind::QuotedName)
      result_.sql += ' ';
    result_.origins.emplace_back(result_.sql.size(), origin.position);
    result_.sql += sql;
    emitted_end_ = origin.end();
  }

  void translate_next() {
    const Token& token = peek();
    if (token.is("lateral") && peek(1).is("view")) return translate_lateral_view();
    if (token.kind == Kind::String) return translate_strings();
    if (token.is_name() && peek(1).is(".")) return translate_qualifier();
    if (token.is_name() && peek(1).is("(")) return translate_call();
    ++next_;
    // Every string has escapes here, so DuckDB's prefix for them says nothing.
    if (token.is("e") && peek().kind == Kind::String && peek().position == token.end()) return;
    emit(token,
         token.kind == Kind::QuotedName ? quoted_name(token.value()) : std::string(token.text));
  }

  void translate_qualifier() {
    const bool is_first = next_ == 0 || !tokens_[next_ - 1].is(".");
    const Token& name = tokens_[next_++];
    const std::string lowered = loader::to_lower(name.value());
    result_.qualifiers.insert(lowered);
    if (is_first && lowered == loader::default_database) return emit(name, " " DEFAULT_SCHEMA);
    emit(name, name.kind == Kind::QuotedName ? quoted_name(name.value()) : std::string(name.text));
  }

  // Strings side by side are one, as in Hive.
  void translate_strings() {
    const Token& first = peek();
    std::string text;
    while (peek().kind == Kind::String) text += tokens_[next_++].value();
    emit(first, quoted_text(text));
  }

  void translate_call() {
    const bool is_special =
        starts_expression() && std::ranges::find(special_calls, loader::to_lower(peek().value())) !=
                                   std::end(special_calls);
    const bool is_qualified =
        next_ >= 2 && tokens_[next_ - 1].is(".") && tokens_[next_ - 2].is_name();
    const std::string qualifier = is_qualified ? tokens_[next_ - 2].value() + "." : "";
    const Token& name = tokens_[next_++];
    if (is_special && session_.find_function(name.value())) {
      emit(name, quoted_name(std::string(mark) + name.value()));
    } else {
      emit(name,
           name.kind == Kind::QuotedName ? quoted_name(name.value()) : std::string(name.text));
    }
    if (const std::size_t after = after_parentheses();
        peek(after).is("as") && peek(after + 1).is("(") &&
        is_table_function(qualifier + name.value())) {
      translate_tokens(after);
      translate_alias_list();
    }
  }

  // As against a type or an alias, which may also be a name and a parenthesis.
  bool starts_expression() const {
    if (next_ == 0) return false;
    const Token& before = tokens_[next_ - 1];
    if (before.kind == Kind::Symbol) return !before.is(".") && !before.is(":") && !before.is(")");
    return before.kind == Kind::Word && !before.is("as") &&
           KeywordHelper::IsKeyword(std::string(before.text));
  }

  bool is_table_function(const std::string& name) const {
    const auto function = session_.find_function(name);
    return function && function->info->kind == loader::FunctionKind::Table;
  }

  // How far ahead the token after the parentheses that open here is.
  std::size_t after_parentheses() {
    if (closings_.empty()) {
      std::vector<std::size_t> open;
      for (std::size_t index = 0; index < tokens_.size(); ++index) {
        if (tokens_[index].is("(")) open.push_back(index);
        if (!tokens_[index].is(")") || open.empty()) continue;
        closings_[open.back()] = index;
        open.pop_back();
      }
    }
    const auto closing = closings_.find(next_);
    if (closing == closings_.end()) refuse("this parenthesis is not closed");
    return closing->second + 1 - next_;
  }

  void translate_tokens(std::size_t count) {
    constexpr int deepest = 200;
    if (++depth_ > deepest) refuse("table functions are nested too deeply");
    for (const std::size_t end = next_ + count; next_ < end;) translate_next();
    --depth_;
  }

  void translate_alias_list() {
    const Token& as = peek();
    next_ += 2;
    std::string names = take_name("a column name");
    while (accept(",")) names += alias_separator + take_name("a column name");
    if (!accept(")")) refuse("expected )");
    emit(as, " AS " + quoted_name(names) + " ");
  }

  void translate_lateral_view() {
    const Token& lateral = peek();
    next_ += 2;
    const bool is_outer = !peek(1).is("(") && accept("outer");
    const Token& name = peek();
    std::string function = take_name("a table function");
    if (accept(".")) function += "." + take_name("a table function");
    if (!peek().is("(")) refuse("expected (");
    const std::size_t argument_tokens = after_parentheses() - 2;
    ++next_;
    emit(lateral, " CROSS JOIN ");
    emit(name, quoted_name(std::string(lateral_view_mark)) + "(" + quoted_text(function) +
                   (is_outer ? ", true" : ", false") + (argument_tokens > 0 ? ", " : ""));
    translate_tokens(argument_tokens);
    const Token& closing = tokens_[next_++];
    emit(closing, ") " + lateral_view_aliases(function) + " ");
  }

  std::string lateral_view_aliases(const std::string& function) {
    const bool is_reserved =
        peek().kind == Kind::Word && KeywordHelper::KeywordCategoryType(std::string(peek().text)) ==
                                         duckdb::KeywordCategory::KEYWORD_RESERVED;
    if (is_reserved && !peek().is("as"))
      refuse("expected a name for the view, as in LATERAL VIEW f(x) v AS c");
    std::string aliases = quoted_name(
        peek().is("as") ? function + std::to_string(next_)
                        : take_name("a name for the view, as in LATERAL VIEW f(x) v AS c"));
    if (!accept("as")) return aliases;
    aliases += "(" + quoted_name(take_name("a column name"));
    while (peek(1).is_name() && !peek(2).is(".") && !peek(2).is("(") && accept(","))
      aliases += ", " + quoted_name(take_name("a column name"));
    return aliases + ")";
  }

  std::string take_name(const std::string& what) {
    if (!peek().is_name()) refuse("expected " + what);
    return tokens_[next_++].value();
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw loader::SyntaxError(cause, text_, peek().position);
  }

  const std::string_view text_;
  const std::vector<Token> tokens_;
  const Token end_{Kind::Symbol, text_.size(), ""};
  const loader::Session& session_;
  std::map<std::size_t, std::size_t> closings_;
  std::size_t next_ = 0;
  std::size_t emitted_end_ = 0;
  int depth_ = 0;
  Translation result_;
};

}  // namespace

std::size_t Translation::typed_position(std::size_t position) const {
  const auto after =
      std::ranges::upper_bound(origins, position, {}, &std::pair<std::size_t, std::size_t>::first);
  return after == origins.begin() ? 0 : std::prev(after)->second;
}

Translation translate(std::string_view statement, const loader::Session& session) {
  return Translator(statement, session).run();
}

}  // namespace udfkit::duck
