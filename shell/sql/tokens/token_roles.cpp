#include "shell/sql/tokens/token_roles.hpp"

#include <algorithm>
#include <duckdb/parser/keyword_helper.hpp>
#include <duckdb/parser/simplified_token.hpp>

namespace udfkit::shell {
namespace {

using duckdb::KeywordCategory;

KeywordCategory category_of(const loader::Token& token) {
  return token.kind == loader::Token::Kind::Word
             ? duckdb::KeywordHelper::KeywordCategoryType(std::string(token.text))
             : KeywordCategory::KEYWORD_NONE;
}

bool is_one_of(const loader::Token& token, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return token.is(word); });
}

bool is_hive_operator(const loader::Token& token) {
  return is_one_of(token, {"rlike", "regexp", "div"});
}

}  // namespace

bool is_reserved(const loader::Token& token) {
  return category_of(token) == KeywordCategory::KEYWORD_RESERVED;
}

bool is_unreserved_keyword(const loader::Token& token) {
  return category_of(token) == KeywordCategory::KEYWORD_UNRESERVED;
}

bool ends_value(const loader::Token& token) {
  if (token.kind == loader::Token::Kind::Symbol) return token.is(")") || token.is("]");
  if (is_reserved(token)) return is_one_of(token, {"null", "end", "true", "false"});
  return !is_hive_operator(token) &&
         !is_one_of(token, {"between", "by", "escape", "function", "glob", "ilike", "is", "join",
                            "like", "over"});
}

bool starts_value(const loader::Token& token) {
  if (token.kind == loader::Token::Kind::Symbol) return is_one_of(token, {"(", "-", "+", "~", "?"});
  return is_reserved(token) ? is_one_of(token, {"cast", "case", "null"}) : !token.is("join");
}

bool starts_table_alias(const loader::Token& token) {
  const KeywordCategory category = category_of(token);
  return token.is("as") || (token.is_name() && category != KeywordCategory::KEYWORD_RESERVED &&
                            category != KeywordCategory::KEYWORD_TYPE_FUNC &&
                            !is_one_of(token, {"cluster", "distribute", "insert", "sort"}));
}

bool starts_expression(const loader::TokenCursor& cursor) {
  const loader::Token& before = cursor.behind(1);
  if (before.kind == loader::Token::Kind::Symbol)
    return !before.is(".") && !(before.is(":") && cursor.behind(2).is(":")) && !before.is(")");
  return !before.is("as") &&
         (category_of(before) != KeywordCategory::KEYWORD_NONE || is_hive_operator(before));
}

bool is_type_of_column(const loader::TokenCursor& cursor) {
  const loader::Token& name = cursor.behind(1);
  return is_one_of(cursor.tokens[0], {"create", "alter"}) && name.is_name() && !is_reserved(name) &&
         (is_one_of(cursor.behind(2), {"(", ",", "column", "add"}) || name.is("type"));
}

}  // namespace udfkit::shell
