// Java's regular expressions in PCRE2's syntax.
#pragma once

#include "declare.hpp"

namespace hive {

struct TranslatedPattern {
  std::string text;
  bool has_last_match_anchor = false;
  // A back reference ignores the case of ASCII letters alone, but PCRE2 ignores that of all.
  bool has_ascii_reference = false;
};

// An Error for what PCRE2 would read in another way and cannot be told to.
TranslatedPattern translate_pattern(Text java_pattern);

}  // namespace hive
