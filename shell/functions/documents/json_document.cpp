#include "json_document.hpp"

#include "words.hpp"

namespace hive {
namespace {

// An integer of more than 18 digits becomes a string that starts with this.
constexpr Text long_integer_mark = "\uFDD0";

// Hive allows control characters in strings and text after the end, and keeps every digit of an
// integer.
std::string made_strict(Text text) {
  std::string strict;
  bool is_in_string = false;
  int depth = 0;
  for (std::size_t length = 1; !text.empty(); text.remove_prefix(length)) {
    const char c = text[0];
    length = is_in_string ? (c == '\\' ? std::min<std::size_t>(2, text.size()) : 1)
                          : std::clamp<std::size_t>(text.find_first_not_of("+-.0123456789eE"), 1,
                                                    text.size());
    const Text piece = text.substr(0, length);
    if (is_in_string && 0 <= c && c < ' ') {
      strict += {'\\', 'u', '0', '0', c < 16 ? '0' : '1', "0123456789abcdef"[c % 16]};
    } else if (length > 18 && piece.find_first_of(".eE") == Text::npos) {
      strict.append("\"").append(long_integer_mark).append(piece).append("\"");
    } else {
      strict += piece;
    }
    if (c == '"') is_in_string = !is_in_string;
    if (is_in_string) continue;
    if (c == '[' || c == '{') ++depth;
    if ((c == ']' || c == '}') && --depth == 0) break;
  }
  return strict;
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
    append_json_string(written_, keys[position]);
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
  if (!is_long_integer(string)) return append_json_string(written_, string);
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
