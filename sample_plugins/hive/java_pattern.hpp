// Java's regular expressions in PCRE2's syntax.
#pragma once

#include "hive/declare.hpp"

namespace hive {

// An Error for what PCRE2 would read in another way and cannot be told to.
std::string translate_pattern(Text java_pattern);

}  // namespace hive
