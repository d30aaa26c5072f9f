// Between UTF-8 and other charsets, with Java's stand-ins for what does not convert.
#pragma once

#include <iconv.h>
#include <strings.h>
#include <algorithm>
#include <cerrno>
#include <cstdint>

#include <memory>
#include <string>
#include <string_view>

namespace udfkit::extras {

// Appends UTF-8, with U+FFFD for each malformed sequence.
inline void append_mended(std::string& out, std::string_view bytes);

class Charset {
 public:
  // Returns whether there is such a charset. Choosing the same one again costs nothing.
  bool choose(std::string_view name);

  bool is_utf8() const { return !decoder_; }

  void decode(std::string& out, std::string_view bytes) const;
  void encode(std::string& out, std::string_view text) const;

 private:
  using Converter = std::unique_ptr<void, int (*)(iconv_t)>;

  std::string name_ = "UTF-8";
  bool is_known_ = true;
  bool is_utf16_ = false;
  Converter decoder_{nullptr, iconv_close};  // Null for UTF-8.
  Converter encoder_{nullptr, iconv_close};
};

namespace detail {

inline constexpr std::string_view replacement = "\uFFFD";

inline bool is_continuation(char byte) { return (byte & 0xC0) == 0x80; }

// `skip` takes what does not convert off the input.
template <class Skip>
void convert(iconv_t converter, std::string& out, std::string_view input, Skip skip) {
  for (bool is_flushed = false; !is_flushed;) {
    char buffer[256];
    char* written = buffer;
    std::size_t room = sizeof buffer;
    char* next = const_cast<char*>(input.data());
    std::size_t left = input.size();
    is_flushed = input.empty();
    const bool has_failed =
        iconv(converter, is_flushed ? nullptr : &next, &left, &written, &room) == SIZE_MAX;
    const int cause = errno;
    out.append(buffer, written);
    input.remove_prefix(input.size() - left);
    if (has_failed && cause != E2BIG && !input.empty()) skip(input, cause == EINVAL);
  }
}

}  // namespace detail

inline void append_mended(std::string& out, std::string_view bytes) {
  std::size_t good = 0;
  for (std::size_t at = 0, length = 1; at < bytes.size(); at += length) {
    const auto first = static_cast<unsigned char>(bytes[at]);
    length = 1;
    if (first < 0x80) continue;
    const std::size_t wanted = first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
    const auto second = static_cast<unsigned char>(at + 1 < bytes.size() ? bytes[at + 1] : 0);
    const bool starts_well = 0xC2 <= first && first <= 0xF4 && (first != 0xE0 || second >= 0xA0) &&
                             (first != 0xF0 || second >= 0x90) && (first != 0xF4 || second < 0x90);
    while (starts_well && length < wanted && at + length < bytes.size() &&
           detail::is_continuation(bytes[at + length]))
      ++length;
    const bool is_surrogate = first == 0xED && second >= 0xA0;
    if (length == wanted && !is_surrogate) continue;
    out.append(bytes.substr(good, at - good)).append(detail::replacement);
    good = at + length;
  }
  out += bytes.substr(good);
}

inline bool Charset::choose(std::string_view name) {
  if (name == name_) return is_known_;
  name_ = name;
  const auto is = [&](const char* other) { return strcasecmp(name_.c_str(), other) == 0; };
  // iconv takes the empty name for the locale's, and options after a slash.
  is_known_ = !name.empty() &&
              std::ranges::all_of(name, [](char c) { return '-' <= c && c <= 'z' && c != '/'; });
  is_utf16_ = is("UTF-16");
  decoder_.reset();
  encoder_.reset();
  if (!is_known_ || is("UTF-8") || is("UTF8")) return is_known_;
  const auto open = [&](Converter& converter, const char* to, const char* from) {
    iconv_t opened = iconv_open(to, from);
    if (reinterpret_cast<std::intptr_t>(opened) != -1) converter.reset(opened);
    return converter != nullptr;
  };
  const char* own = is_utf16_ ? "UTF-16BE" : name_.c_str();
  return is_known_ = open(decoder_, "UTF-8", own) && open(encoder_, own, "UTF-8");
}

inline void Charset::decode(std::string& out, std::string_view bytes) const {
  if (!decoder_) return append_mended(out, bytes);
  std::string swapped;
  if (is_utf16_ && bytes.starts_with("\xFF\xFE")) {
    swapped = bytes;
    for (std::size_t at = 1; at < swapped.size(); at += 2) std::swap(swapped[at - 1], swapped[at]);
    bytes = swapped;
  }
  if (is_utf16_ && bytes.starts_with("\xFE\xFF")) bytes.remove_prefix(2);
  detail::convert(decoder_.get(), out, bytes, [&](std::string_view& rest, bool is_cut_short) {
    rest.remove_prefix(is_cut_short ? rest.size() : is_utf16_ ? 2 : 1);
    out += detail::replacement;
  });
}

inline void Charset::encode(std::string& out, std::string_view text) const {
  if (!encoder_) {
    out += text;
    return;
  }
  if (is_utf16_) out += "\xFE\xFF";
  detail::convert(encoder_.get(), out, text, [&](std::string_view& rest, bool) {
    do {
      rest.remove_prefix(1);
    } while (!rest.empty() && detail::is_continuation(rest[0]));
    out += '?';
  });
}

}  // namespace udfkit::extras
