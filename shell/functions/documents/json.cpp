#include <nlohmann/json.hpp>
#include <utility>

#include "characters.hpp"
#include "number_text.hpp"

namespace hive {
namespace {

using Json = nlohmann::ordered_json;

// Hive allows control characters in strings and text after the end, and keeps every digit of an
// integer. Such an integer becomes a string that starts with this.
constexpr Text long_integer_mark = "\uFDD0";

std::string made_strict(Text text) {
  constexpr int deepest = 1000;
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
    if ((c == '[' || c == '{') && ++depth > deepest)
      throw Error("the JSON is nested more than 1000 deep");
    if ((c == ']' || c == '}') && --depth == 0) break;
  }
  return strict;
}

void append_json(std::string& out, const Json& json) {
  if (json.is_number_float()) {
    append_text(out, json.get<double>());
  } else if (json.is_string() &&
             json.get_ref<const std::string&>().starts_with(long_integer_mark)) {
    out += json.get_ref<const std::string&>().substr(long_integer_mark.size());
  } else if (!json.is_structured() || json.empty()) {
    out += json.dump();
  } else {
    for (auto part = json.begin(); part != json.end(); ++part) {
      out += part != json.begin() ? ',' : json.is_array() ? '[' : '{';
      if (json.is_object()) out += Json(part.key()).dump() + ':';
      append_json(out, *part);
    }
    out += json.is_array() ? ']' : '}';
  }
}

// In an array, the key is looked up in each element.
Json member_of(Json json, const std::string& key) {
  if (json.is_object()) return std::move(json[key]);
  Json found;
  for (Json& element : json) {
    if (!element.is_object()) continue;
    if (Json& value = element[key]; value.is_array()) {
      for (Json& part : value) found.push_back(std::move(part));
    } else if (!value.is_null()) {
      found.push_back(std::move(value));
    }
  }
  return found;
}

// `subscripts` is like [0][*].
Json elements_of(Json json, Text subscripts) {
  std::vector<Json> found;
  found.push_back(std::move(json));
  while (take_until(subscripts, '['), !subscripts.empty()) {
    const Text subscript = take_until(subscripts, ']');
    const std::int64_t wanted = parse_integer(subscript).value_or(-1);
    if (subscript != "*" && wanted < 0) continue;
    for (Json& array : std::exchange(found, {})) {
      for (std::size_t index = 0; array.is_array() && index < array.size(); ++index) {
        if (wanted < 0 || std::cmp_equal(index, wanted)) found.push_back(std::move(array[index]));
      }
    }
  }
  return found.empty() ? Json() : found.size() == 1 ? std::move(found[0]) : Json(std::move(found));
}

struct GetJsonObject {
  std::optional<Text> evaluate(Text text, Text path) {
    if (take_characters(path) != "$" || (!path.empty() && path[0] != '.' && path[0] != '['))
      return std::nullopt;
    if (path.starts_with('.')) path.remove_prefix(1);
    Json json = Json::parse(made_strict(text), nullptr, false);
    if (!json.is_structured() || (!path.empty() && json.is_array() != path.starts_with('[')))
      return std::nullopt;
    for (bool is_first = true; !path.empty(); is_first = false) {
      const Text step = take_until(path, '.');
      if (!is_first || !step.starts_with('[')) {
        const Text key = step.substr(0, step.find_first_not_of(key_characters));
        if (key.empty()) return std::nullopt;
        json = member_of(std::move(json), std::string(key));
      }
      json = elements_of(std::move(json), step);
    }
    if (json.is_null()) return std::nullopt;
    result.clear();
    if (json.is_string() && !json.get_ref<std::string&>().starts_with(long_integer_mark)) {
      result = std::move(json.get_ref<std::string&>());
    } else {
      append_json(result, json);
    }
    return result;
  }

  static constexpr Text key_characters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-: \t";
  std::string result;
};

}  // namespace

HIVE_FUNCTION("get_json_object", GetJsonObject,
              "(json, path) - the value at a path of .key, [n] and [*] after $; or NULL",
              R"(('{"a":[7,8]}', '$.a[1]'))", "8");

}  // namespace hive
