// Scratch memory and bitmaps, for building arrays. Used by one thread at a time.
#pragma once

#include <bit>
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

// Calls visit(index) for the set bits from `first` up to `end`, until it returns false. Returns
// that index, or `end`. Testing bit by bit would cost a wrong guess of the processor for each clear
// one.
template <class Visit>
[[gnu::always_inline]] inline std::int64_t for_each_set_bit(const std::uint64_t* words,
                                                            std::int64_t first, std::int64_t end,
                                                            Visit visit) {
  for (; first < end; first = (first | 63) + 1) {
    std::uint64_t bits =
        words != nullptr ? words[first / 64] >> first % 64 : ~std::uint64_t{0} >> first % 64;
    if (end - first < 64) bits &= (std::uint64_t{1} << (end - first)) - 1;
    for (; bits != 0; bits &= bits - 1) {
      if (const std::int64_t index = first + std::countr_zero(bits); !visit(index)) return index;
    }
  }
  return end;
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
