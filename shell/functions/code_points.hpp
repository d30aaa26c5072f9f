// For text that is written a code point at a time.
#pragma once

#include <unicode/utf8.h>

#include <cstddef>
#include <cstdint>

namespace hive {

// These have no case and are no digit or space, which saves most Chinese text a call of ICU.
inline bool is_common_ideograph(UChar32 code) { return 0x4E00 <= code && code <= 0x9FFF; }

// Returns the end of the up to four bytes that it wrote.
inline char* put_code_point(char* out, UChar32 code) {
  std::size_t length = 0;
  U8_APPEND_UNSAFE(reinterpret_cast<std::uint8_t*>(out), length, static_cast<std::uint32_t>(code));
  return out + length;
}

}  // namespace hive
