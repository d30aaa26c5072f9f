// A scalar function with two overloads.
#include "strip.hpp"

#include <udfkit/udfkit.hpp>

namespace tutorial {

struct StripWhitespace {
  static std::string_view evaluate(std::string_view text) { return strip_whitespace(text); }
};

struct StripCharacters {
  static std::string_view evaluate(std::string_view text,
                                   std::optional<std::string_view> characters) {
    if (!characters) return strip_whitespace(text);
    return strip_if(text, [&](std::string_view character) {
      return characters->find(character) != std::string_view::npos;
    });
  }
};

using Strip = udfkit::Overloads<StripWhitespace, StripCharacters>;

}  // namespace tutorial

UDFKIT_FUNCTION(
    tutorial::Strip, .name = "strip",
    .summary = "_FUNC_(s[, chars]) - s without leading and trailing whitespace, or chars",
    .help = "chars is a set of characters, in any order. If it is NULL, whitespace is removed.",
    .examples = {{"_FUNC_('  bee ')", "bee"}, {"_FUNC_('banana', 'ab')", "nan"}});
