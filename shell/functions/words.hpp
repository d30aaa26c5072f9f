// Text eight bytes at a time, which is several times as fast as byte by byte. A word's first byte
// is its lowest, and a "mark" is the top bit of one of its bytes.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <udfkit/sql_text/bytes.hpp>

#include "declare.hpp"

namespace hive {

static_assert(std::endian::native == std::endian::little);

using Word = std::uint64_t;
using sql_text::copy_text;

constexpr Word each_byte(unsigned char byte) { return byte * Word{0x0101010101010101}; }
inline constexpr Word all_marks = each_byte(0x80);

template <class Piece = Word>
Word load_word(const char* bytes) {
  Piece piece = 0;
  std::memcpy(&piece, bytes, sizeof piece);
  return piece;
}

inline void store_word(char* bytes, Word word) { std::memcpy(bytes, &word, sizeof word); }

// The bytes from a position inside the text, and zeros past its end.
[[gnu::always_inline]] inline Word word_at(Text text, std::size_t position) {
  const std::size_t size = text.size();
  if (size >= 8) {
    const std::size_t start = std::min(position, size - 8);
    return load_word(text.data() + start) >> 8 * (position - start);
  }
  const auto placed = [&]<class Piece>(Piece, std::size_t start) {
    return load_word<Piece>(text.data() + start) << 8 * start;
  };
  const std::uint8_t byte{};
  const std::uint32_t half{};
  return (size >= 4 ? placed(half, 0) | placed(half, size - 4)
                    : placed(byte, 0) | placed(byte, size / 2) | placed(byte, size - 1)) >>
         8 * position;
}

// Writes change(word) for each word of the text. Some bytes may be given twice.
template <class Change>
[[gnu::always_inline]] inline void change_words(Text text, char* out, Change change) {
  if (text.size() >= 8) {
    const std::size_t last = text.size() - 8;
    for (std::size_t at = 0; at < last; at += 8)
      store_word(out + at, change(load_word(text.data() + at)));
    store_word(out + last, change(load_word(text.data() + last)));
  } else if (!text.empty()) {
    char changed[8];
    store_word(changed, change(word_at(text, 0)));
    sql_text::copy_short_text(out, {changed, text.size()});
  }
}

// Each byte has the number of marks up to and with it.
constexpr Word running_counts(Word marks) { return (marks >> 7) * each_byte(1); }
constexpr std::size_t count_marks(Word marks) { return running_counts(marks) >> 56; }

// Marks the bytes whose low seven bits lie in the range.
constexpr Word marks_between(Word word, unsigned char first, unsigned char last) {
  const Word low = word & ~all_marks;
  return (low + each_byte(0x80 - first)) & ~(low + each_byte(0x7F - last)) & all_marks;
}

constexpr Word marks_of_byte(Word word, char byte) {
  const Word differences = word ^ each_byte(static_cast<unsigned char>(byte));
  return marks_between(differences, 0, 0) & ~differences;
}

// Calls visit(position) for each place of the byte. Where they are close together, as separators
// are, this is much faster than a search for each.
template <class Visit>
[[gnu::always_inline]] inline void for_each_place(Text text, char byte, Visit visit) {
  constexpr Word gather_marks = 0x0002040810204081;
  for (std::size_t start = 0; start < text.size(); start += 64) {
    const std::size_t size = std::min<std::size_t>(text.size() - start, 64);
    Word places = 0;
    for (std::size_t at = 0; at < size; at += 8)
      places |= marks_of_byte(word_at(text, start + at), byte) * gather_marks >> 56 << at;
    for (places &= ~Word{0} >> (64 - size); places != 0; places &= places - 1)
      visit(start + static_cast<std::size_t>(std::countr_zero(places)));
  }
}

}  // namespace hive
