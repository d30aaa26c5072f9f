// What the functions of bytes share. Each takes a string as its UTF-8.
#pragma once

// OpenSSL's newer calls keep global state, which a plugin that is unloaded cannot leave behind.
#define OPENSSL_API_COMPAT 10101

#include "declare.hpp"

namespace hive {

inline Text bytes_of(Text text) { return text; }
inline Text bytes_of(Binary binary) { return binary.bytes; }

inline const unsigned char* unsigned_data(Text bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

}  // namespace hive
