#include "shell/sql/tokens/translation.hpp"

#include <algorithm>
#include <duckdb/parser/parsed_expression.hpp>
#include <map>

#include "shell/sql/tokens/short_forms.hpp"
#include "shell/sql/tokens/spelling.hpp"
#include "shell/sql/tokens/token_roles.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::shell {
namespace {

// DuckDB's parser turns a call by one of these names into something else.
constexpr std::string_view special_calls[] = {
    "array",      "coalesce", "columns",    "count",   "cume_dist",    "date",
    "dense_rank", "extract",  "fill",       "first",   "first_value",  "grouping",
    "if",         "ifnull",   "lag",        "last",    "last_value",   "lead",
    "nth_value",  "ntile",    "nullif",     "overlay", "percent_rank", "position",
    "rank",       "row",      "row_number", "struct",  "substring",    "trim",
    "try"};

constexpr std::pair<std::string_view, std::string_view> number_suffixes[] = {
    {"bd", ""}, {"y", "TINYINT"}, {"s", "SMALLINT"}, {"l", "BIGINT"}, {"d", "DOUBLE"}};

class Translator : loader::TokenCursor {
 public:
  Translator(loader::TokenCursor statement, const loader::Session& session, const IsMacro& is_macro)
      : loader::TokenCursor(std::move(statement)), session_(session), is_macro_(is_macro) {
    spell_out_short_forms(*this, [&](const std::string& name) { return has_function(name); });
    std::vector<std::size_t> open;
    for (std::size_t index = 0; index < tokens.size(); ++index) {
      if (tokens[index].is("(")) open.push_back(index);
      if (!tokens[index].is(")") || open.empty()) continue;
      closings_[open.back()] = index;
      open.pop_back();
    }
  }

  Translation run() {
    while (!at_end()) translate_next();
    result_.origins.emplace_back(result_.sql.size(), text.size());
    return std::move(result_);
  }

 private:
  // Tokens that touch stay together, since operators such as <= are several.
  void emit(const Token& origin, std::string_view sql) {
    const bool joins_words = origin.kind != Kind::Symbol && emitted_kind_ != Kind::Symbol;
    if (origin.position != emitted_end_ || origin.kind == Kind::String ||
        origin.kind == Kind::QuotedName || joins_words)
      result_.sql += ' ';
    result_.origins.emplace_back(result_.sql.size(), origin.position);
    result_.sql += sql;
    emitted_end_ = origin.end();
    emitted_kind_ = origin.kind;
  }

  void copy(const Token& token) {
    emit(token,
         token.kind == Kind::QuotedName ? quoted_name(token.value()) : std::string(token.text));
  }

  void translate_next() {
    const Token& token = peek();
    if (sees("lateral view")) return translate_lateral_view();
    if (token.kind == Kind::String) return translate_strings();
    if (token.kind == Kind::Number) return translate_number();
    if (starts_hive_type()) return emit(token, take_type(*this) + " ");
    if (translate_keywords()) return;
    if (token.is_name() && peek(1).is(".")) return translate_qualifier();
    if (token.is_name() && peek(1).is("(")) return translate_call();
    take();
    // Every string has escapes here, so DuckDB's prefix for them says nothing.
    if (token.is("e") && peek().kind == Kind::String && peek().position == token.end()) return;
    // DuckDB would take !=- for one operator.
    if ((token.is("-") || token.is("+")) && behind(2).kind == Kind::Symbol && !sees(">"))
      result_.sql += ' ';
    copy(token);
  }

  bool translate_keywords() {
    const Token& token = peek();
    const auto swap = [&](std::string_view words, std::string_view sql) {
      const bool is_there = accept(words);
      if (is_there) emit(token, " " + std::string(sql) + " ");
      return is_there;
    };
    if (ends_value(behind(behind(1).is("not") ? 2 : 1)) && starts_value(peek(1)) &&
        (swap("rlike", rlike_operator) || swap("regexp", rlike_operator) ||
         swap("div", div_operator)))
      return true;
    // DuckDB also has ~ between two values, and the operators !~ and ~~.
    const bool is_part_of_operator =
        (behind(1).is("!") || behind(1).is("~")) && behind(1).end() == token.position;
    if (!ends_value(behind(1)) && !is_part_of_operator && swap("~", complement_operator))
      return true;
    if (!sees("! =") && !sees("! ~") && swap("!", "NOT")) return true;
    return swap("< = >", "IS NOT DISTINCT FROM") || swap("left semi join", "SEMI JOIN") ||
           swap("insert into table", "INSERT INTO");
  }

  // `map < 3` compares a column, and `x AS decimal,` names one.
  bool starts_hive_type() const {
    const bool ends_cast =
        behind(1).is("as") && (peek(1).is(")") || peek(1).is("<") || peek(1).is("["));
    if (!is_type_of_column(*this) && !ends_cast && !(behind(1).is(":") && behind(2).is(":")))
      return false;
    return sees("array <") || sees("map <") || sees("struct <") || sees("uniontype <") ||
           ((sees("decimal") || sees("numeric")) && !peek(1).is("("));
  }

  // DuckDB would take the L of 1L for an alias.
  void translate_number() {
    const Token& number = take();
    const std::string lowered = loader::to_lower(number.text);
    for (const auto& [suffix, type] : number_suffixes) {
      const std::string digits = lowered.substr(0, lowered.size() - suffix.size());
      if (!lowered.ends_with(suffix) ||
          digits.find_first_not_of("0123456789.e+-") != std::string::npos)
        continue;
      if (behind(2).is(".")) refuse("write a 0 before the point of this number");
      if (type.empty())
        return emit(number,
                    digits + (digits.find_first_of(".e") == std::string::npos ? ". " : " "));
      return emit(number, "CAST(" + digits + " AS " + std::string(type) + ")");
    }
    // To Hive, 1.50 is a decimal(2,1).
    const bool is_decimal = lowered.find('.') != std::string::npos &&
                            lowered.find_first_not_of("0123456789.") == std::string::npos;
    emit(number, is_decimal && lowered.ends_with('0')
                     ? lowered.substr(0, lowered.find_last_not_of('0') + 1) + " "
                     : std::string(number.text));
  }

  void translate_qualifier() {
    const bool is_first = !behind(1).is(".");
    const Token& name = take();
    const std::string lowered = loader::to_lower(name.value());
    result_.qualifiers.insert(lowered);
    if (is_first && lowered == loader::default_database) return emit(name, " " DEFAULT_SCHEMA);
    copy(name);
  }

  // Strings side by side are one, as in Hive.
  void translate_strings() {
    const Token& first = peek();
    std::string joined;
    while (peek().kind == Kind::String) joined += take().value();
    // DuckDB's parser would read escapes of its own in a literal that is cast to bytes.
    emit(first, quoted_text(joined) + (sees("as binary )") ? " || ''" : ""));
  }

  void translate_call() {
    if ((sees("cast") || sees("try_cast")) && translate_cast_to_length()) return;
    if ((sees("first_value") || sees("last_value")) && translate_null_flag()) return;
    const bool is_special = starts_expression(*this) &&
                            std::ranges::count(special_calls, loader::to_lower(peek().value())) > 0;
    const std::string qualifier =
        behind(1).is(".") && behind(2).is_name() ? behind(2).value() + "." : "";
    const Token& name = take();
    if (is_special && !has_keyword_syntax() && has_function(name.value())) {
      emit(name, quoted_name(std::string(mark) + name.value()));
    } else {
      copy(name);
    }
    if (const std::size_t after = after_parentheses();
        sees("as (", after) && is_table_function(qualifier + name.value())) {
      translate_tokens(after);
      translate_alias_list();
    }
  }

  // first_value(x, true) is Hive's way to ignore NULLs.
  bool translate_null_flag() {
    const Token& name = take();
    const std::size_t flag = after_parentheses() - 3;
    if (!sees(", true ) over", flag) && !sees(", false ) over", flag)) {
      --next;
      return false;
    }
    copy(name);
    translate_tokens(flag);
    emit(peek(), sees(", true") ? " IGNORE NULLS" : "");
    next += 2;
    return true;
  }

  // DuckDB ignores the length of a varchar or a char, and Hive cuts the text to it.
  bool translate_cast_to_length() {
    constexpr std::size_t type_tokens = 6;
    const Token& cast = take();
    const std::size_t type = std::max(after_parentheses(), type_tokens) - type_tokens;
    if (!sees("as varchar (", type) && !sees("as char (", type)) {
      --next;
      return false;
    }
    emit(cast, sees("as char", type) ? "udfkit_char(" : "main.left(");
    emit(cast, "CAST");
    translate_tokens(type + 2);
    emit(peek(1), "), " + std::string(peek(1).text) + ")");
    next += type_tokens - 2;
    return true;
  }

  // As in array(SELECT ...) and substring(s FROM 2), which only DuckDB has.
  bool has_keyword_syntax() const {
    for (std::size_t ahead = 1, after = after_parentheses(); ahead < after; ++ahead) {
      if (peek(ahead).is("(")) ahead = closings_.at(next + ahead) - next;
      if (peek(ahead).is("select") || peek(ahead).is("for") ||
          (peek(ahead).is("from") && !peek(ahead - 1).is("distinct")))
        return true;
    }
    return false;
  }

  bool has_function(const std::string& name) const {
    return is_macro_(name) || session_.find_function(name);
  }

  bool is_table_function(const std::string& name) const {
    const auto function = session_.find_function(name);
    return function && function->info->kind == loader::FunctionKind::Table;
  }

  // How far ahead the token after the parentheses that open here is.
  std::size_t after_parentheses() const {
    const auto closing = closings_.find(next);
    if (closing == closings_.end()) refuse("this parenthesis is not closed");
    return closing->second + 1 - next;
  }

  void translate_tokens(std::size_t count) {
    constexpr int deepest = 200;
    if (++depth_ > deepest) refuse("calls are nested too deeply");
    for (const std::size_t last = next + count; next < last;) translate_next();
    --depth_;
  }

  void translate_alias_list() {
    const Token& as = peek();
    next += 2;
    std::string names = take_name("a column name");
    while (accept(",")) names += alias_separator + take_name("a column name");
    expect(")");
    emit(as, " AS " + quoted_name(names) + " ");
  }

  void translate_lateral_view() {
    const Token& lateral = peek();
    next += 2;
    const bool is_outer = !peek(1).is("(") && accept("outer");
    const Token& name = peek();
    std::string function = take_name("a table function");
    if (accept(".")) function += "." + take_name("a table function");
    if (!peek().is("(")) refuse("expected (");
    const std::size_t argument_tokens = after_parentheses() - 2;
    take();

    emit(lateral, " CROSS JOIN ");
    emit(name, quoted_name(std::string(lateral_view_mark)) + "(" + quoted_text(function) +
                   (is_outer ? ", true" : ", false") + (argument_tokens > 0 ? ", " : ""));
    translate_tokens(argument_tokens);
    const Token& closing = take();
    emit(closing, ") " + lateral_view_aliases(function) + " ");
  }

  std::string lateral_view_aliases(const std::string& function) {
    const std::string view = "a name for the view, as in LATERAL VIEW f(x) v AS c";
    if (is_reserved(peek()) && !sees("as")) refuse("expected " + view);
    std::string aliases =
        quoted_name(sees("as") ? function + std::to_string(next) : take_name(view));
    if (!accept("as")) return aliases;
    aliases += "(" + quoted_name(take_name("a column name"));
    while (peek(1).is_name() && !peek(2).is(".") && !peek(2).is("(") && accept(","))
      aliases += ", " + quoted_name(take_name("a column name"));
    return aliases + ")";
  }

  const loader::Session& session_;
  const IsMacro& is_macro_;
  std::map<std::size_t, std::size_t> closings_;
  std::size_t emitted_end_ = 0;
  Kind emitted_kind_ = Kind::Symbol;
  int depth_ = 0;
  Translation result_;
};

}  // namespace

std::size_t Translation::typed_position(std::size_t position) const {
  const auto after =
      std::ranges::upper_bound(origins, position, {}, &std::pair<std::size_t, std::size_t>::first);
  return after == origins.begin() ? 0 : std::prev(after)->second;
}

bool Translation::has_at(const duckdb::ParsedExpression& expression, std::string_view start) const {
  if (!expression.GetQueryLocation().IsValid()) return false;
  std::string_view rest = std::string_view(sql).substr(
      std::min<std::size_t>(expression.GetQueryLocation().GetIndex(), sql.size()));
  if (rest.starts_with('"')) rest.remove_prefix(1);
  return loader::equals_ignoring_case(rest.substr(0, start.size()), start);
}

Translation translate(loader::TokenCursor statement, const loader::Session& session,
                      const IsMacro& is_macro) {
  return Translator(std::move(statement), session, is_macro).run();
}

}  // namespace udfkit::shell
