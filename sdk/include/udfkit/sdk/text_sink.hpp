// Text that is made at compile time, where not every standard library has a std::string.
#pragma once

#include <cstddef>
#include <string_view>

namespace udfkit::detail {

// Run once with no memory to learn the size, and once more to write.
class TextSink {
 public:
  constexpr explicit TextSink(char* memory = nullptr) : memory_(memory) {}

  constexpr void operator+=(char c) {
    if (memory_ != nullptr) memory_[size_] = c;
    ++size_;
  }

  constexpr void operator+=(std::string_view text) {
    for (const char c : text) *this += c;
  }

  constexpr std::size_t size() const { return size_; }

 private:
  char* memory_;
  std::size_t size_ = 0;
};

// Padded with NULs to a multiple of 4, and with at least one.
template <std::size_t Length>
struct PaddedText {
  char text[Length / 4 * 4 + 4]{};
};

template <class Write>
consteval auto make_text(Write) {
  constexpr std::size_t length = [] {
    TextSink counter;
    Write()(counter);
    return counter.size();
  }();
  PaddedText<length> padded;
  TextSink out(padded.text);
  Write()(out);
  return padded;
}

}  // namespace udfkit::detail
