// UTF-8 text by its characters. Where Java counts an emoji as two, these count one.
#pragma once

#include <unicode/utf8.h>

#include <algorithm>

#include "declare.hpp"

namespace hive {

inline bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

inline std::int64_t count_characters(Text text) {
  return std::ranges::count_if(text, starts_character);
}

// Of the first character, which must be there.
inline char32_t code_point_of(Text text) {
  std::size_t position = 0;
  UChar32 code = 0;
  U8_NEXT_OR_FFFD(reinterpret_cast<const std::uint8_t*>(text.data()), position, text.size(), code);
  return static_cast<char32_t>(code);
}

// At most `count` of them.
inline Text first_characters(Text text, std::int64_t count) {
  std::size_t length = 0;
  while (length < text.size() && (!starts_character(text[length]) || count-- > 0)) ++length;
  return text.substr(0, length);
}

inline Text take_characters(Text& text, std::int64_t count = 1) {
  const Text taken = first_characters(text, count);
  text.remove_prefix(taken.size());
  return taken;
}

// Takes the text up to the separator, and the separator too if there is one.
inline Text take_until(Text& text, char separator) {
  const Text taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

inline std::string ascii_lower(Text text) {
  std::string lowered(text);
  for (char& c : lowered) c = 'A' <= c && c <= 'Z' ? static_cast<char>(c | 0x20) : c;
  return lowered;
}

}  // namespace hive
