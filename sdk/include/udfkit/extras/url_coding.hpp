// Java's URLDecoder and URLEncoder. A result is valid until the next call.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include <udfkit/extras/charset.hpp>

namespace udfkit::extras {

// From 0 to 15, or -1.
constexpr int hex_value(char c) {
  if ('0' <= c && c <= '9') return c - '0';
  return 'a' <= (c | 0x20) && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : -1;
}

class UrlCoder {
 public:
  // Nothing if an escape is malformed.
  std::optional<std::string_view> decode(std::string_view text);
  std::string_view encode(std::string_view text);

  Charset charset;

 private:
  std::optional<std::string_view> decode_utf8(std::string_view text);

  std::string result_;
  std::string run_;
};

namespace detail {

// A table, since whether a digit or a letter comes next cannot be guessed.
inline constexpr auto hex_values = [] {
  std::array<std::int16_t, 256> values{};
  for (std::size_t c = 0; c < values.size(); ++c)
    values[c] = static_cast<std::int16_t>(hex_value(static_cast<char>(c)));
  return values;
}();

// Java reads the two characters as a number, which may have a sign. Negative if they are none.
inline int escaped_byte(char high, char low) {
  const int sixteens = hex_values[static_cast<unsigned char>(high)];
  const int ones = hex_values[static_cast<unsigned char>(low)];
  if ((sixteens | ones) >= 0) [[likely]]
    return sixteens * 16 + ones;
  return high == '+' || (high == '-' && low == '0') ? ones : -1;
}

inline bool stands_for_itself(char c) {
  return ('0' <= c && c <= '9') || ('a' <= (c | 0x20) && (c | 0x20) <= 'z') ||
         std::string_view(" .-*_").find(c) != std::string_view::npos;
}

}  // namespace detail

// An escape never completes a character that stands for itself, so all can be mended at once.
inline std::optional<std::string_view> UrlCoder::decode_utf8(std::string_view text) {
  if (run_.size() < text.size()) run_.resize(text.size());
  char* end = run_.data();
  int escaped_bits = 0;
  for (const char* next = text.begin(); next != text.end(); ++next) {
    if (*next != '%') {
      *end++ = *next == '+' ? ' ' : *next;
      continue;
    }
    const int byte = text.end() - next < 3 ? -1 : detail::escaped_byte(next[1], next[2]);
    if (byte < 0) return std::nullopt;
    *end++ = static_cast<char>(byte);
    escaped_bits |= byte;
    next += 2;
  }
  if (escaped_bits < 0x80) return std::string_view(run_.data(), end);
  result_.clear();
  append_mended(result_, {run_.data(), end});
  return result_;
}

inline std::optional<std::string_view> UrlCoder::decode(std::string_view text) {
  if (charset.is_utf8()) return decode_utf8(text);
  result_.clear();
  while (!text.empty()) {
    const std::string_view plain = text.substr(0, text.find('%'));
    result_ += plain;
    std::replace(result_.end() - std::ssize(plain), result_.end(), '+', ' ');
    run_.clear();
    for (text.remove_prefix(plain.size()); text.starts_with('%'); text.remove_prefix(3)) {
      const int byte = text.size() < 3 ? -1 : detail::escaped_byte(text[1], text[2]);
      if (byte < 0) return std::nullopt;
      run_ += static_cast<char>(byte);
    }
    charset.decode(result_, run_);
  }
  return result_;
}

inline std::string_view UrlCoder::encode(std::string_view text) {
  result_.clear();
  for (const char* next = text.begin(); next != text.end();) {
    if (detail::stands_for_itself(*next)) {
      result_ += *next == ' ' ? '+' : *next;
      ++next;
      continue;
    }
    const char* end = std::find_if(next, text.end(), detail::stands_for_itself);
    run_.clear();
    charset.encode(run_, {next, end});
    constexpr std::string_view digits = "0123456789ABCDEF";
    for (const char c : run_) {
      const auto byte = static_cast<unsigned char>(c);
      result_ += {'%', digits[byte / 16], digits[byte % 16]};
    }
    next = end;
  }
  return result_;
}

}  // namespace udfkit::extras
