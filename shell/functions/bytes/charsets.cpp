// encode and decode. As in Hive, what does not convert is an error.
#include <simdjson.h>

#include <udfkit/extras/charset.hpp>
#include "characters.hpp"

namespace hive {
namespace {

// In these, iconv agrees with Java on each character that it converts both ways, but for two of
// GBK. In others, such as Big5 and Shift_JIS, it does not.
constexpr Text charsets_like_javas[] = {
    "UTF-8",       "UTF-16",     "UTF-16BE",     "UTF-16LE",     "US-ASCII",
    "ISO-8859-1",  "ISO-8859-2", "ISO-8859-5",   "ISO-8859-7",   "ISO-8859-9",
    "ISO-8859-15", "KOI8-R",     "windows-1250", "windows-1251", "windows-1252",
    "windows-31j", "GB2312",     "GBK",          "GB18030"};

Text standard_charset_name(Text name) {
  std::string wanted = ascii_lower(name);
  if (wanted == "utf8") wanted = "utf-8";
  if (wanted == "utf16") wanted = "utf-16";
  if (wanted == "ascii") wanted = "us-ascii";
  if (wanted == "latin1" || wanted == "iso8859-1") wanted = "iso-8859-1";
  std::string known;
  for (const Text standard : charsets_like_javas) {
    if (ascii_lower(standard) == wanted) return standard;
    known.append(known.empty() ? "" : ", ").append(standard);
  }
  throw ArgumentError(1, "must be one of the charsets " + known);
}

// Charset puts a stand-in for what does not convert, which the way back shows.
class StrictCharset {
 public:
  void initialize(const Call& call) {
    if (!call.is_constant(1)) return;
    if (const auto name = call.constant<std::optional<Text>>(1)) choose(*name);
    is_always_utf8_ = charset_.is_utf8();
  }

  bool is_always_utf8() const { return is_always_utf8_; }

  Binary encode(Text text, Text name) {
    choose(name);
    if (charset_.is_utf8() || text.empty()) return {text};
    if (has_order_mark_) use("UTF-16BE");
    bytes_ = has_order_mark_ ? big_endian_mark : "";
    const std::size_t start = bytes_.size();
    charset_.encode(bytes_, text);
    text_.clear();
    charset_.decode(text_, Text(bytes_).substr(start));
    if (text_ != text) throw ArgumentError(0, "has a character that " + name_ + " lacks");
    require_agreement();
    return {bytes_};
  }

  Text decode(Text bytes, Text name) {
    choose(name);
    if (charset_.is_utf8()) {
      if (!simdjson::validate_utf8(bytes.data(), bytes.size())) refuse_bytes();
      return bytes;
    }
    if (has_order_mark_) take_order_mark(bytes);
    text_.clear();
    charset_.decode(text_, bytes);
    bytes_.clear();
    charset_.encode(bytes_, text_);
    if (bytes_ != bytes) refuse_bytes();
    require_agreement();
    return text_;
  }

 private:
  static constexpr Text big_endian_mark = "\xFE\xFF";
  static constexpr Text little_endian_mark = "\xFF\xFE";

  void choose(Text name) {
    if (name == name_) return;
    const Text standard = standard_charset_name(name);
    use(standard);
    has_order_mark_ = standard == "UTF-16";
    is_gbk_ = standard == "GBK";
    name_ = name;
  }

  void use(Text standard) {
    if (charset_.choose(standard)) return;
    name_ = "UTF-8";
    charset_.choose(name_);
    throw ArgumentError(1, "names a charset that this system's iconv lacks");
  }

  void take_order_mark(Text& bytes) {
    const bool is_little_endian = bytes.starts_with(little_endian_mark);
    use(is_little_endian ? "UTF-16LE" : "UTF-16BE");
    if (is_little_endian || bytes.starts_with(big_endian_mark)) bytes.remove_prefix(2);
  }

  void require_agreement() const {
    if (is_gbk_ && (text_.find("€") != Text::npos || text_.find("⊕") != Text::npos))
      throw ArgumentError(0, "has € or ⊕, which Java's GBK codes otherwise; use GB18030");
  }

  [[noreturn]] void refuse_bytes() const { throw ArgumentError(0, "is not text in " + name_); }

  extras::Charset charset_;
  std::string name_ = "UTF-8";
  bool has_order_mark_ = false;
  bool is_gbk_ = false;
  bool is_always_utf8_ = false;
  std::string bytes_;
  std::string text_;
};

struct EncodeText : StrictCharset {
  Binary evaluate(Text text, Text charset) {
    return is_always_utf8() ? Binary{text} : encode(text, charset);
  }
};

struct DecodeBytes : StrictCharset {
  Text evaluate(Binary binary, Text charset) {
    return is_always_utf8() && is_ascii(binary.bytes) ? binary.bytes
                                                      : decode(binary.bytes, charset);
  }
};

}  // namespace

HIVE_FUNCTION("encode", EncodeText, "(s, charset) - the bytes of s in that charset",
              "('My', 'US-ASCII')", "My");
HIVE_FUNCTION("decode", DecodeBytes, "(binary, charset) - the text of bytes in that charset",
              "(unhex('4E2D'), 'UTF-16BE')", "中");

}  // namespace hive
