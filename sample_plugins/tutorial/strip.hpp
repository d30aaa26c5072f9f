// Trimming UTF-8 text. It is apart from the function so that the benchmark can run the same logic.
#pragma once

#include <cstddef>
#include <string_view>

namespace tutorial {

inline bool continues_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0) == 0x80;
}

inline std::string_view first_character(std::string_view text) {
  std::size_t length = 1;
  while (length < text.size() && continues_character(text[length])) ++length;
  return {text.data(), length};
}

inline std::string_view last_character(std::string_view text) {
  std::size_t start = text.size() - 1;
  while (start > 0 && continues_character(text[start])) --start;
  return {text.data() + start, text.size() - start};
}

template <class Predicate>
[[gnu::always_inline]] inline std::string_view strip_if(std::string_view text,
                                                        Predicate is_unwanted) {
  while (!text.empty()) {
    const std::string_view character = first_character(text);
    if (!is_unwanted(character)) break;
    text.remove_prefix(character.size());
  }
  while (!text.empty()) {
    const std::string_view character = last_character(text);
    if (!is_unwanted(character)) break;
    text.remove_suffix(character.size());
  }
  return text;
}

// Java's Character.isWhitespace, which leaves out the spaces that do not break.
inline bool is_whitespace(std::string_view character) {
  const auto bits = [&](std::size_t index, unsigned mask) {
    return static_cast<unsigned char>(character[index]) & mask;
  };
  if (character.size() == 1) {
    const unsigned code = bits(0, 0xFF);
    return code <= ' ' && (code >= 0x1C || ('\t' <= code && code <= '\r'));
  }
  if (character.size() != 3) return false;
  const unsigned code = bits(0, 0x0F) << 12 | bits(1, 0x3F) << 6 | bits(2, 0x3F);
  return code == 0x1680 || (0x2000 <= code && code <= 0x200A && code != 0x2007) || code == 0x2028 ||
         code == 0x2029 || code == 0x205F || code == 0x3000;
}

[[gnu::always_inline]] inline std::string_view strip_whitespace(std::string_view text) {
  return strip_if(text, [](std::string_view character) { return is_whitespace(character); });
}

}  // namespace tutorial
