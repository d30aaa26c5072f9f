// Scratch memory and bitmaps, for building arrays. Used by one thread at a time.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

namespace udfkit::loader {

inline constexpr std::int64_t max_offset = std::numeric_limits<std::int32_t>::max();

constexpr std::int64_t words_for_bits(std::int64_t bits) { return (bits + 63) / 64; }

inline void set_bit(void* bits, std::int64_t index, bool value) {
  std::uint8_t& byte = static_cast<std::uint8_t*>(bits)[index / 8];
  byte = static_cast<std::uint8_t>((byte & ~(1 << index % 8)) | int{value} << index % 8);
}

// Memory that only grows, in whole words, and whose address is never null.
class Buffer {
 public:
  // Keeps what it holds; each new word is `fill`.
  template <class T>
  T* grow(std::int64_t count, std::uint64_t fill = 0) {
    const std::size_t words = (static_cast<std::size_t>(count) * sizeof(T) + 7) / 8;
    if (words > words_.size()) {
      words_.reserve(words);
      words_.resize(words, fill);
    }
    return as<T>();
  }

  template <class T>
  T* as() {
    return reinterpret_cast<T*>(words_.data());
  }

  std::int64_t size() const { return static_cast<std::int64_t>(words_.size()) * 8; }

 private:
  std::vector<std::uint64_t> words_ = {0};
};

}  // namespace udfkit::loader
