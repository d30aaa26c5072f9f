// Finding, copying and comparing the short strings that fill most columns. Their lengths vary, so
// each branch on a length would cost wrong guesses of the processor.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "udfkit/abi.h"

namespace udfkit::sql_text {

// `buffers` are those of an array of views. A short string lies in its view. Here a branch is
// quicker than masks, which would delay every read of the bytes.
inline std::string_view bytes_of_view(const void* const* buffers, std::int64_t row) {
  const UdfkitView& view = static_cast<const UdfkitView*>(buffers[1])[row];
  const auto length = static_cast<std::size_t>(view.length);
  if (view.length <= UDFKIT_VIEW_INLINE_LENGTH)
    return {reinterpret_cast<const char*>(&view) + sizeof view.length, length};
  return {static_cast<const char*>(buffers[2 + view.buffer]) + view.offset, length};
}

// For one to four times `Piece` bytes, in four pieces that may overlap.
template <std::size_t Piece>
[[gnu::always_inline]] inline void copy_in_pieces(char* to, const char* from, std::size_t size) {
  const std::size_t inner = size > 2 * Piece ? Piece : 0;
  const std::size_t last = size - Piece;
  std::memcpy(to, from, Piece);
  std::memcpy(to + inner, from + inner, Piece);
  std::memcpy(to + last - inner, from + last - inner, Piece);
  std::memcpy(to + last, from + last, Piece);
}

// For up to 16 bytes.
[[gnu::always_inline]] inline void copy_short_text(char* to, std::string_view text) {
  if (text.size() >= 4) {
    copy_in_pieces<4>(to, text.data(), text.size());
  } else if (!text.empty()) {
    copy_in_pieces<1>(to, text.data(), text.size());
  }
}

// Returns the end of the copy.
[[gnu::always_inline]] inline char* copy_text(char* to, std::string_view text) {
  if (text.size() <= 16) {
    copy_short_text(to, text);
  } else if (text.size() <= 64) {
    copy_in_pieces<16>(to, text.data(), text.size());
  } else {
    std::memcpy(to, text.data(), text.size());
  }
  return to + text.size();
}

// For two texts of one to four times the size of `Piece`.
template <class Piece>
[[gnu::always_inline]] inline bool have_same_pieces(const char* one, const char* other,
                                                    std::size_t size) {
  const auto difference = [&](std::size_t start) {
    Piece pieces[2];
    std::memcpy(&pieces[0], one + start, sizeof(Piece));
    std::memcpy(&pieces[1], other + start, sizeof(Piece));
    return pieces[0] ^ pieces[1];
  };
  const std::size_t inner = size > 2 * sizeof(Piece) ? sizeof(Piece) : 0;
  const std::size_t last = size - sizeof(Piece);
  return (difference(0) | difference(inner) | difference(last - inner) | difference(last)) == 0;
}

[[gnu::always_inline]] inline bool is_same_text(std::string_view one, std::string_view other) {
  const std::size_t size = one.size();
  if (size != other.size()) return false;
  if (size == 0 || size > 16) return one == other;
  return size >= 4 ? have_same_pieces<std::uint32_t>(one.data(), other.data(), size)
                   : have_same_pieces<std::uint8_t>(one.data(), other.data(), size);
}

}  // namespace udfkit::sql_text
