#include "shell/sql/tokens/spelling.hpp"

#include <duckdb/common/string_util.hpp>

#include "shell/sql/tokens/missing_clauses.hpp"
#include "udfkit/loader/limits.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::shell {
namespace {

std::string take_type_at(loader::TokenCursor& cursor, int depth) {
  if (depth > loader::max_type_depth) cursor.refuse("this type is nested too deeply");
  std::string type;
  if (cursor.accept("array <")) {
    type = take_type_at(cursor, depth + 1) + "[]";
  } else if (cursor.accept("map <")) {
    type = "MAP(" + take_type_at(cursor, depth + 1);
    cursor.expect(",");
    type += ", " + take_type_at(cursor, depth + 1) + ")";
  } else if (cursor.accept("struct <")) {
    do {
      type += (type.empty() ? "STRUCT(" : ", ") + quoted_name(cursor.take_name("a field name"));
      cursor.expect(":");
      type += " " + take_type_at(cursor, depth + 1);
      if (cursor.accept("comment")) cursor.take_string("a comment");
    } while (cursor.accept(","));
    type += ")";
  } else {
    if (cursor.peek().is("uniontype")) cursor.refuse(lacking("UNIONTYPE", ""));
    if (cursor.peek().kind != loader::TokenCursor::Kind::Word) cursor.refuse("expected a type");
    type = loader::to_lower(cursor.take().text);
    if (type == "double") cursor.accept("precision");
    if (!cursor.peek().is("("))
      return type == "decimal" || type == "numeric" ? "decimal(10,0)" : type;
    while (cursor.peek().is("(") || cursor.peek().is(",") ||
           cursor.peek().kind == loader::TokenCursor::Kind::Number)
      type += cursor.take().text;
    cursor.expect(")");
    return type + ")";
  }
  cursor.expect(">");
  return type;
}

}  // namespace

std::string quoted_name(const std::string& name) { return loader::in_quotes(name, '"'); }

std::string quoted_text(const std::string& text) {
  if (text.find('\0') == std::string::npos) return loader::in_quotes(text, '\'');
  // DuckDB's parser would take a NUL for the end of the query.
  std::string joined = "(";
  for (const char c : loader::in_quotes(text, '\''))
    joined += c == '\0' ? std::string("' || chr(0) || '") : std::string(1, c);
  return joined + ")";
}

std::string typed_text(const std::string& text) {
  const std::string escaped = loader::with_doubled(text, "'\\");
  return "'" + duckdb::StringUtil::Replace(escaped, "\t", "\\t") + "'";
}

std::string take_type(loader::TokenCursor& cursor) { return take_type_at(cursor, 0); }

}  // namespace udfkit::shell
