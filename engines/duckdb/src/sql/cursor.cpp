#include "sql/cursor.hpp"

#include <algorithm>

#include "udfkit/loader/limits.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::duck {
namespace {

std::string quoted(const std::string& text, char quote) {
  std::string out(1, quote);
  for (const char c : text) out.append(c == quote ? 2 : 1, c);
  return out + quote;
}

std::string take_type(Cursor& cursor, int depth) {
  if (depth > loader::max_type_depth) cursor.refuse("this type is nested too deeply");
  std::string type;
  if (cursor.accept("array <")) {
    type = take_type(cursor, depth + 1) + "[]";
  } else if (cursor.accept("map <")) {
    type = "MAP(" + take_type(cursor, depth + 1);
    cursor.expect(",");
    type += ", " + take_type(cursor, depth + 1) + ")";
  } else if (cursor.accept("struct <")) {
    do {
      type += (type.empty() ? "STRUCT(" : ", ") + quoted_name(cursor.take_name("a field name"));
      cursor.expect(":");
      type += " " + take_type(cursor, depth + 1);
      if (cursor.accept("comment")) cursor.take_string("a comment");
    } while (cursor.accept(","));
    type += ")";
  } else {
    if (cursor.peek().is("uniontype")) cursor.refuse("UNIONTYPE is not supported");
    if (cursor.peek().kind != Cursor::Kind::Word) cursor.refuse("expected a type");
    type = loader::to_lower(cursor.take().text);
    if (type == "double") cursor.accept("precision");
    if (!cursor.peek().is("("))
      return type == "decimal" || type == "numeric" ? "decimal(10,0)" : type;
    while (cursor.peek().is("(") || cursor.peek().is(",") ||
           cursor.peek().kind == Cursor::Kind::Number)
      type += cursor.take().text;
    cursor.expect(")");
    return type + ")";
  }
  cursor.expect(">");
  return type;
}

}  // namespace

std::string quoted_name(const std::string& name) { return quoted(name, '"'); }

std::string quoted_text(const std::string& text) {
  if (text.find('\0') == std::string::npos) return quoted(text, '\'');
  // DuckDB's parser would take a NUL for the end of the query.
  std::string joined = "(";
  for (const char c : quoted(text, '\''))
    joined += c == '\0' ? std::string("' || chr(0) || '") : std::string(1, c);
  return joined + ")";
}

std::string typed_text(const std::string& text) {
  std::string typed = "'";
  for (const char c : text) {
    if (c == '\t') {
      typed += "\\t";
    } else {
      typed.append(c == '\'' || c == '\\' ? 2 : 1, c);
    }
  }
  return typed + "'";
}

bool Cursor::sees(std::string_view words, std::size_t ahead) const {
  const std::size_t space = words.find(' ');
  return peek(ahead).is(words.substr(0, space)) &&
         (space == std::string_view::npos || sees(words.substr(space + 1), ahead + 1));
}

bool Cursor::accept(std::string_view words) {
  if (!sees(words)) return false;
  next += static_cast<std::size_t>(std::ranges::count(words, ' ')) + 1;
  return true;
}

void Cursor::expect(std::string_view words) {
  if (!accept(words)) refuse("expected " + std::string(words));
}

std::string Cursor::take_name(const std::string& what) {
  if (!peek().is_name()) refuse("expected " + what);
  return take().value();
}

std::string Cursor::take_string(const std::string& what) {
  if (peek().kind != Kind::String) refuse("expected " + what + " in quotes");
  return take().value();
}

void Cursor::refuse(const std::string& cause) const {
  throw loader::SyntaxError(cause, text, peek().position);
}

std::string take_type(Cursor& cursor) { return take_type(cursor, 0); }

}  // namespace udfkit::duck
