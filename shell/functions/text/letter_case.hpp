#pragma once

#include <unicode/bytestream.h>
#include <unicode/casemap.h>

#include "declare.hpp"

namespace hive {

enum class LetterCase { Lower, Upper };

// As Java does it, where one letter may become several.
inline void append_in_case(std::string& out, Text text, LetterCase wanted) {
  icu::StringByteSink sink(&out);
  UErrorCode status = U_ZERO_ERROR;
  const icu::StringPiece piece(text.data(), static_cast<std::int32_t>(text.size()));
  if (wanted == LetterCase::Upper) {
    icu::CaseMap::utf8ToUpper("", 0, piece, sink, nullptr, status);
  } else {
    icu::CaseMap::utf8ToLower("", 0, piece, sink, nullptr, status);
  }
  if (status > U_ZERO_ERROR) throw Error("the text is too long to change its case");
}

}  // namespace hive
