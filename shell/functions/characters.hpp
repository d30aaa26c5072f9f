// UTF-8 text by its characters. Where Java counts an emoji as two, these count one.
#pragma once

#include <unicode/utf8.h>

#include <algorithm>

#include "words.hpp"

namespace hive {

inline bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

constexpr Word marks_of_continuations(Word word) { return word & ~(word << 1) & all_marks; }

inline std::int64_t count_characters(Text text) {
  std::size_t count = text.size();
  for (std::size_t at = 0; at < text.size(); at += 8)
    count -= count_marks(marks_of_continuations(word_at(text, at)));
  return static_cast<std::int64_t>(count);
}

// Takes the first character, which must be there.
[[gnu::always_inline]] inline char32_t take_code_point(Text& text) {
  std::size_t position = 0;
  UChar32 code = 0;
  U8_NEXT_OR_FFFD(reinterpret_cast<const std::uint8_t*>(text.data()), position, text.size(), code);
  text.remove_prefix(position);
  return static_cast<char32_t>(code);
}

inline char32_t code_point_of(Text text) { return take_code_point(text); }

// At most `count` of them.
inline Text first_characters(Text text, std::int64_t count) {
  if (count >= std::ssize(text)) return text;
  auto left = static_cast<std::size_t>(std::max<std::int64_t>(count, 0));
  for (std::size_t at = 0; at < text.size(); at += 8) {
    const Word starts = marks_of_continuations(word_at(text, at)) ^ all_marks;
    if (left < count_marks(starts)) {
      const Word taken = marks_between(running_counts(starts), 0, static_cast<unsigned char>(left));
      return text.substr(0, at + count_marks(taken));
    }
    left -= count_marks(starts);
  }
  return text;
}

inline bool is_ascii(Text text) {
  Word bits = 0;
  for (std::size_t at = 0; at < text.size(); at += 8) bits |= word_at(text, at);
  return (bits & all_marks) == 0;
}

inline Text take_characters(Text& text, std::int64_t count = 1) {
  const Text taken = first_characters(text, count);
  text.remove_prefix(taken.size());
  return taken;
}

// The text must have one.
[[gnu::always_inline]] inline Text take_character(Text& text) {
  const Text before = text;
  take_code_point(text);
  return before.substr(0, before.size() - text.size());
}

// Calls visit(piece, is_last) for the text around each separator, which must not be empty.
template <class Visit>
[[gnu::always_inline]] inline void for_each_piece(Text text, Text separator, Visit visit) {
  std::size_t start = 0;
  // The last byte, since many characters share their first.
  for_each_place(text, separator.back(), [&](std::size_t last) {
    const std::size_t end = last + 1;
    if (end - start < separator.size()) return;
    const std::size_t place = end - separator.size();
    if (separator.size() > 1 &&
        !sql_text::is_same_text(text.substr(place, separator.size()), separator))
      return;
    visit(Text(text.data() + start, place - start), false);
    start = end;
  });
  visit(text.substr(start), true);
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
