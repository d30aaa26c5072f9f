#include "xml_syntax.hpp"

#include <unicode/uchar.h>

#include <charconv>

#include "characters.hpp"
#include "code_points.hpp"

namespace hive {
namespace {

bool is_xml_character(std::uint32_t code) {
  if (code < ' ') return code == '\t' || code == '\n' || code == '\r';
  return code <= UCHAR_MAX_VALUE && !U_IS_SURROGATE(code) && code != 0xFFFE && code != 0xFFFF;
}

// Java's names are made of the letters, digits and marks of Unicode 2.
bool fits_xml_name(UChar32 code, bool is_first) {
  if (code == U'·') return !is_first;
  UVersionInfo age;
  u_charAge(code, age);
  const std::uint32_t letters = U_GC_LC_MASK | U_GC_LO_MASK | U_GC_NL_MASK;
  const std::uint32_t others = U_GC_M_MASK | U_GC_LM_MASK | U_GC_ND_MASK;
  return 0xC0 <= code && code < 0xF900 && age[0] <= 2 &&
         (U_GET_GC_MASK(code) & (is_first ? letters : letters | others)) != 0;
}

UChar32 referenced_character(Text name) {
  if (name == "lt") return '<';
  if (name == "gt") return '>';
  if (name == "amp") return '&';
  if (name == "quot") return '"';
  if (name == "apos") return '\'';
  if (!name.starts_with('#'))
    refuse_xml("it has an unknown entity, &" + std::string(first_characters(name, 20)) + ";");
  const bool is_hex = name.starts_with("#x");
  std::uint32_t code = 0;
  const char* end =
      std::from_chars(name.begin() + (is_hex ? 2 : 1), name.end(), code, is_hex ? 16 : 10).ptr;
  if (end != name.end() || !is_xml_character(code))
    refuse_xml("it has a reference to no character of XML");
  return static_cast<UChar32>(code);
}

}  // namespace

void refuse_xml(const std::string& reason) {
  throw ArgumentError(0, "cannot be read as XML: " + reason);
}

void check_xml_characters(Text xml) {
  // Without an early exit, this loop is vectorized.
  unsigned char has_control = 0;
  for (const char c : xml)
    has_control |= (static_cast<unsigned char>(c) < ' ') & (c != '\t') & (c != '\n') & (c != '\r');
  if (has_control != 0) refuse_xml("it has a control character");
  if (xml.find("\uFFFE") != Text::npos || xml.find("\uFFFF") != Text::npos)
    refuse_xml("it has U+FFFE or U+FFFF");
  if (xml.starts_with("\uFEFF")) refuse_xml("it starts with a byte order mark");
}

// pugixml has checked the ASCII characters.
void check_xml_name(Text name) {
  for (Text rest = name; !rest.empty();) {
    const bool is_first = rest.size() == name.size();
    const auto code = static_cast<UChar32>(take_code_point(rest));
    if (code >= 0x80 && !fits_xml_name(code, is_first))
      refuse_xml("'" + std::string(first_characters(name, 20)) + "' is no name");
  }
}

void check_xml_declaration(pugi::xml_node declaration) {
  pugi::xml_attribute attribute = declaration.first_attribute();
  const auto take = [&](Text name) -> std::optional<Text> {
    if (attribute.name() != name) return std::nullopt;
    return std::exchange(attribute, attribute.next_attribute()).value();
  };
  if (take("version") != "1.0") refuse_xml("its version is not 1.0");
  take("encoding");
  const Text standalone = take("standalone").value_or("no");
  if (Text(declaration.name()) != "xml" || !attribute.empty() ||
      (standalone != "yes" && standalone != "no"))
    refuse_xml("its declaration is malformed");
}

void append_unescaped_xml(std::string& out, Text text) {
  for (std::size_t start = 0; (start = text.find('&')) != Text::npos;) {
    const std::size_t end = text.find(';', start);
    if (end == Text::npos) refuse_xml("it has an & that starts no reference; write &amp;");
    char bytes[U8_MAX_LENGTH];
    out.append(text.substr(0, start));
    out.append(bytes, put_code_point(
                          bytes, referenced_character(text.substr(start + 1, end - start - 1))));
    text.remove_prefix(end + 1);
  }
  out += text;
}

}  // namespace hive
