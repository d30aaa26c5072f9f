#include "java_properties.hpp"

#include <unicode/uchar.h>

#include <charconv>
#include <span>

#include "characters.hpp"

namespace hive {
namespace {

using Entry = std::pair<Text, Text>;

#define CASED_LETTERS R"(\p{Lowercase}\p{Uppercase}\p{Lt})"

// A ^ before the members negates them.
constexpr Entry exact_names[] = {
    {"Alnum", "0-9A-Za-z"},
    {"Alpha", "A-Za-z"},
    {"ASCII", R"(\x00-\x7F)"},
    {"Blank", R"( \t)"},
    {"Cntrl", R"(\x00-\x1F\x7F)"},
    {"Digit", "0-9"},
    {"Graph", "!-~"},
    {"Lower", "a-z"},
    {"Print", " -~"},
    {"Punct", R"(!-/:-@\[-`{-~)"},
    {"Space", R"( \t-\r)"},
    {"Upper", "A-Z"},
    {"XDigit", "0-9A-Fa-f"},
    {"all", R"(\p{Any})"},
    {"L1", R"(\x00-\xFF)"},
    {"LC", R"(\p{L&})"},
    {"LD", R"(\p{L}\p{Nd})"},
    {"javaAlphabetic", R"(\p{Alphabetic})"},
    {"javaDefined", R"(\P{Cn})"},
    {"javaDigit", R"(\p{Nd})"},
    {"javaIdeographic", R"(\p{Ideographic})"},
    {"javaISOControl", R"(\p{Cc})"},
    {"javaLetter", R"(\p{L})"},
    {"javaLetterOrDigit", R"(\p{L}\p{Nd})"},
    {"javaLowerCase", R"(\p{Lowercase})"},
    {"javaMirrored", R"(\p{Bidi_Mirrored})"},
    {"javaSpaceChar", R"(\p{Z})"},
    {"javaTitleCase", R"(\p{Lt})"},
    {"javaUpperCase", R"(\p{Uppercase})"},
    {"javaWhitespace",
     R"(\t-\r\x1C- \x{1680}\x{2000}-\x{2006}\x{2008}-\x{200A}\x{2028}\x{2029}\x{205F}\x{3000})"}};

// These follow "Is", in any case and with or without underscores.
constexpr Entry unicode_names[] = {{"alnum", R"(\p{Alphabetic}\p{Nd})"},
                                   {"alpha", R"(\p{Alphabetic})"},
                                   {"alphabetic", R"(\p{Alphabetic})"},
                                   {"assigned", R"(\P{Cn})"},
                                   {"blank", R"(\p{Zs}\t)"},
                                   {"cntrl", R"(\p{Cc})"},
                                   {"control", R"(\p{Cc})"},
                                   {"digit", R"(\p{Nd})"},
                                   {"graph", R"(^\p{Z}\p{Cc}\p{Cn})"},
                                   {"hexdigit", R"(\p{Nd}\p{Hex_Digit})"},
                                   {"ideographic", R"(\p{Ideographic})"},
                                   {"joincontrol", R"(\x{200C}\x{200D})"},
                                   {"letter", R"(\p{L})"},
                                   {"lower", R"(\p{Lowercase})"},
                                   {"lowercase", R"(\p{Lowercase})"},
                                   {"noncharactercodepoint", R"(\p{Noncharacter_Code_Point})"},
                                   {"print", R"(^\p{Zl}\p{Zp}\p{Cc}\p{Cn})"},
                                   {"punct", R"(\p{P})"},
                                   {"punctuation", R"(\p{P})"},
                                   {"space", R"(\p{Z}\t-\r\x85)"},
                                   {"titlecase", R"(\p{Lt})"},
                                   {"upper", R"(\p{Uppercase})"},
                                   {"uppercase", R"(\p{Uppercase})"},
                                   {"whitespace", R"(\p{Z}\t-\r\x85)"},
                                   {"word", R"(\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\x{200C}\x{200D})"},
                                   {"xdigit", R"(\p{Nd}\p{Hex_Digit})"}};

std::string loose_name(Text name) {
  std::string loose = ascii_lower(name);
  std::erase_if(loose, [](char c) { return c == ' ' || c == '_' || c == '-'; });
  return loose;
}

std::optional<CharacterSet> look_up(std::span<const Entry> entries, Text name, bool ignores_case) {
  const auto found = std::ranges::find(entries, name, &Entry::first);
  if (found == entries.end()) return std::nullopt;
  Text members = found->second;
  if (ignores_case && (members == "a-z" || members == "A-Z")) members = "A-Za-z";
  if (ignores_case && Text(CASED_LETTERS).find(members) != Text::npos) members = CASED_LETTERS;
  const bool is_negated = members.starts_with('^');
  return CharacterSet{std::string(members.substr(is_negated ? 1 : 0)), is_negated};
}

std::optional<CharacterSet> category(Text name, bool ignores_case) {
  if (auto named = look_up(exact_names, name, ignores_case)) return named;
  if (name.empty() || name.size() > 2 || Text("CLMNPSZ").find(name[0]) == Text::npos)
    return std::nullopt;
  const bool is_cased = name == "Lu" || name == "Ll" || name == "Lt";
  return CharacterSet{"\\p{" + std::string(ignores_case && is_cased ? "L&" : name) + "}"};
}

CharacterSet script(Text name) { return {"\\p{sc:" + std::string(name) + "}"}; }

std::optional<CharacterSet> block(Text name) {
  const std::int32_t wanted = u_getPropertyValueEnum(UCHAR_BLOCK, std::string(name).c_str());
  if (wanted <= UBLOCK_NO_BLOCK) return std::nullopt;
  // Every block starts and ends on a multiple of 16.
  UChar32 start = 0;
  while (start <= UCHAR_MAX_VALUE && ublock_getCode(start) != wanted) start += 16;
  UChar32 end = start;
  while (ublock_getCode(end) == wanted) end += 16;
  return CharacterSet{code_range(static_cast<char32_t>(start), static_cast<char32_t>(end - 1))};
}

std::string escaped(char32_t code) {
  char digits[8];
  return "\\x{" +
         std::string(digits, std::to_chars(digits, std::end(digits), std::uint32_t{code}, 16).ptr) +
         "}";
}

}  // namespace

std::string code_range(char32_t first, char32_t last) {
  const auto is_surrogate = [](char32_t code) { return 0xD800 <= code && code < 0xE000; };
  // No class may be empty, so this stands for none.
  if (is_surrogate(first) && is_surrogate(last)) return "\\p{Cs}";
  if (is_surrogate(first)) first = 0xE000;
  if (is_surrogate(last)) last = 0xD7FF;
  return first == last ? escaped(first) : escaped(first) + "-" + escaped(last);
}

std::optional<CharacterSet> java_property(Text name, bool ignores_case) {
  if (name.find('=') != Text::npos) {
    const std::string key = ascii_lower(take_until(name, '='));
    if (key == "sc" || key == "script") return script(name);
    if (key == "blk" || key == "block") return block(name);
    return key == "gc" || key == "general_category" ? category(name, ignores_case) : std::nullopt;
  }
  if (name.starts_with("In")) return block(name.substr(2));
  if (!name.starts_with("Is")) return category(name, ignores_case);
  name.remove_prefix(2);
  if (auto named = look_up(unicode_names, loose_name(name), ignores_case)) return named;
  return category(name, ignores_case).value_or(script(name));
}

}  // namespace hive
