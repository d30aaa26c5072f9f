// Between UTF-8 and other charsets, with Java's stand-ins for what does not convert.
#pragma once

#include <iconv.h>

#include <memory>
#include <string>
#include <string_view>

namespace common {

// Appends UTF-8, with U+FFFD for each malformed sequence.
void append_mended(std::string& out, std::string_view bytes);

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

}  // namespace common
