#include "json_document.hpp"

#include <charconv>
#include <cmath>

#include "characters.hpp"
#include "number_text.hpp"

namespace hive {
namespace {

// An integer of more than 18 digits becomes a string that starts with this.
constexpr Text long_integer_mark = "\uFDD0";

// Of an escape such as \uD83D at the start of the text: 0xD8 for the first half of a pair, 0xDC for
// the second, and otherwise something else.
unsigned surrogate_kind(Text text) {
  unsigned unit = 0;
  if (text.starts_with("\\u") && text.size() >= 6)
    std::from_chars(&text[2], &text[2] + 4, unit, 16);
  return unit >> 8 & 0xFC;
}

// Takes a character or an escape. Hive allows control characters and a backslash before anything,
// and gives a ? for half of an emoji.
void take_from_string(Text& text, std::string& strict) {
  const auto take = [&](std::size_t count) {
    const Text taken = text.substr(0, count);
    text.remove_prefix(taken.size());
    return taken;
  };
  if (const unsigned kind = surrogate_kind(text); kind == 0xD8 || kind == 0xDC) {
    const bool is_pair = kind == 0xD8 && surrogate_kind(text.substr(6)) == 0xDC;
    const Text taken = take(is_pair ? 12 : 6);
    strict += is_pair ? taken : "?";
  } else if (text[0] == '\\') {
    const bool is_known = text.size() > 1 && Text("\"\\/bfnrtu").find(text[1]) != Text::npos;
    const Text taken = take(is_known ? 2 : 1);
    strict += is_known ? taken : "";
  } else if (const char c = take(1)[0]; 0 <= c && c < ' ') {
    strict += {'\\', 'u', '0', '0', c < 16 ? '0' : '1', "0123456789abcdef"[c % 16]};
  } else {
    strict += c;
  }
}

// Hive keeps every digit of an integer, and has a word for what is too large for a double.
std::string strict_number(Text number) {
  if (number.find_first_of(".eE") == Text::npos && number.size() > 18)
    return '"' + std::string(long_integer_mark) + std::string(number) + '"';
  const double value = parse_float<double>(number).value_or(0);
  return std::isinf(value) ? '"' + udfkit::text_of(value) + '"' : std::string(number);
}

// From JSON that Hive takes to JSON that any parser does. Hive ignores text after the end.
std::string made_strict(Text text) {
  std::string strict;
  for (int depth = 0; !text.empty();) {
    const Text number = text.substr(0, text.find_first_not_of("+-.0123456789eE"));
    if (!number.empty()) {
      strict += strict_number(number);
      text.remove_prefix(number.size());
      continue;
    }
    const char c = text[0];
    strict += c;
    text.remove_prefix(1);
    if (c == '[' || c == '{') ++depth;
    if ((c == ']' || c == '}') && --depth == 0) break;
    if (c != '"') continue;
    while (!text.empty() && text[0] != '"') take_from_string(text, strict);
    strict += take_characters(text);
  }
  return strict;
}

// Hive writes the digits of an escape in upper case.
void append_string(std::string& out, Text string) {
  const std::size_t start = out.size();
  append_json_string(out, string);
  for (std::size_t at = start; (at = out.find('\\', at)) != std::string::npos; at += 2) {
    if (out[at + 1] == 'u' && out[at + 5] >= 'a') out[at + 5] ^= 0x20;
  }
}

}  // namespace

std::optional<Json> JsonDocument::parse(Text text) {
  if (padded_.size() < text.size() + simdjson::SIMDJSON_PADDING)
    padded_.resize(text.size() + simdjson::SIMDJSON_PADDING);
  copy_text(padded_.data(), text);
  Json root;
  simdjson::error_code error = parser_.parse(padded_.data(), text.size(), false).get(root);
  has_long_integers_ = error != simdjson::SUCCESS;
  if (error != simdjson::SUCCESS) error = parser_.parse(made_strict(text)).get(root);
  if (error == simdjson::MEMALLOC) throw std::bad_alloc();
  if (error == simdjson::DEPTH_ERROR)
    throw Error("the JSON is nested " + std::to_string(parser_.max_depth()) + " deep or more");
  if (error != simdjson::SUCCESS || !(root.is_object() || root.is_array())) return std::nullopt;
  return root;
}

bool JsonDocument::is_long_integer(Text string) const {
  return has_long_integers_ && string.starts_with(long_integer_mark);
}

void JsonDocument::append_array(const auto& values) {
  written_ += '[';
  for (const Json value : values) {
    if (written_.back() != '[') written_ += ',';
    append_json(value);
  }
  written_ += ']';
}

// A repeated key keeps its first place and its last value.
void JsonDocument::append_object(simdjson::dom::object object) {
  HashSet<Text> keys;
  std::vector<Json> values;
  for (const auto [key, value] : object) {
    const std::size_t position = keys.insert(key).position;
    values.resize(keys.size());
    values[position] = value;
  }
  written_ += '{';
  for (std::size_t position = 0; position < keys.size(); ++position) {
    if (position > 0) written_ += ',';
    append_string(written_, keys[position]);
    written_ += ':';
    append_json(values[position]);
  }
  written_ += '}';
}

void JsonDocument::append_json(Json value) {
  using enum simdjson::dom::element_type;
  switch (value.type()) {
    case ARRAY: return append_array(simdjson::dom::array(value));
    case OBJECT: return append_object(value);
    case INT64: return append_text(written_, std::int64_t(value));
    case UINT64: return append_text(written_, std::uint64_t(value));
    case DOUBLE: return append_text(written_, double(value));
    case BOOL: return append_text(written_, bool(value));
    case NULL_VALUE: written_ += "null"; return;
    case STRING: break;
  }
  const Text string = value;
  if (!is_long_integer(string)) return append_string(written_, string);
  written_ += string.substr(long_integer_mark.size());
}

std::optional<Text> JsonDocument::text_of(Json value) {
  if (value.is_null()) return std::nullopt;
  if (value.is_string() && !is_long_integer(value)) return Text(value);
  written_.clear();
  append_json(value);
  return written_;
}

Text JsonDocument::text_of(std::span<const Json> values) {
  written_.clear();
  append_array(values);
  return written_;
}

std::optional<Json> member_of(Json object, Text key) {
  std::optional<Json> found;
  if (!object.is_object()) return found;
  const simdjson::dom::object members = object;
  for (auto member = members.begin(); member != members.end(); ++member) {
    if (member.key_equals(key)) found = member.value();
  }
  if (found && found->is_null()) found.reset();
  return found;
}

}  // namespace hive
