// Java's URLDecoder and URLEncoder. A result is valid until the next call.
#pragma once

#include <optional>

#include "common/charset.hpp"

namespace common {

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

}  // namespace common
