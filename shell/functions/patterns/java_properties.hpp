// What Java's \p{name} matches, in PCRE2's syntax.
#pragma once

#include <optional>
#include <string>

#include "declare.hpp"

namespace hive {

// The members of a class. With `is_negated`, the property is all that is outside of them.
struct CharacterSet {
  std::string members;
  bool is_negated = false;
};

// Nothing for a name that is not supported.
std::optional<CharacterSet> java_property(Text name, bool ignores_case);

// As members of a class, without the surrogates, which no text has.
std::string code_range(char32_t first, char32_t last);

}  // namespace hive
