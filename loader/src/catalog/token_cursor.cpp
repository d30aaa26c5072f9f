#include <algorithm>

#include "udfkit/loader/tokens.hpp"

namespace udfkit::loader {

bool TokenCursor::sees(std::string_view words, std::size_t ahead) const {
  const std::size_t space = words.find(' ');
  return peek(ahead).is(words.substr(0, space)) &&
         (space == std::string_view::npos || sees(words.substr(space + 1), ahead + 1));
}

bool TokenCursor::accept(std::string_view words) {
  if (!sees(words)) return false;
  next += static_cast<std::size_t>(std::ranges::count(words, ' ')) + 1;
  return true;
}

void TokenCursor::expect(std::string_view words) {
  if (!accept(words)) refuse("expected " + std::string(words));
}

std::string TokenCursor::take_value(std::initializer_list<Kind> kinds, const std::string& what) {
  if (at_end() || std::ranges::find(kinds, peek().kind) == kinds.end()) refuse("expected " + what);
  return take().value();
}

std::string TokenCursor::take_name(const std::string& what) {
  return take_value({Kind::Word, Kind::QuotedName}, what);
}

std::string TokenCursor::take_string(const std::string& what) {
  return take_value({Kind::String}, what + " in quotes");
}

void TokenCursor::refuse(const std::string& cause, std::size_t back) const {
  throw SyntaxError(cause, text, (back == 0 ? peek() : behind(back)).position);
}

}  // namespace udfkit::loader
