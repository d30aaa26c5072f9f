// Reading JSON that others wrote, with errors that name the key.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "support/fail.hpp"

namespace udfkit::loader {

// The parser adds members through operator[], and would keep only the last of two equal keys. They
// lie side by side, since a node for each makes a large metastore slow to open.
template <class Key, class Value, class... Rest>
struct UniqueMembers : nlohmann::ordered_map<Key, Value, Rest...> {
  using nlohmann::ordered_map<Key, Value, Rest...>::ordered_map;
  Value& operator[](const Key& key) {
    constexpr std::size_t most = 1000;
    if (this->find(key) != this->end()) fail("the key \"{}\" stands twice in one object", key);
    if (this->size() == most) fail("an object has more than {} keys", most);
    if (this->size() == this->capacity()) grow();
    return this->emplace_back(key, Value()).second;
  }

  // A vector would copy each value, and all inside it, since the keys cannot be moved.
  void grow() {
    UniqueMembers larger;
    larger.reserve(std::max<std::size_t>(this->size() * 4, 2));
    for (auto& [key, value] : *this) larger.emplace_back(key, std::move(value));
    this->swap(larger);
  }
};

using Json = nlohmann::basic_json<UniqueMembers>;

// Without the library's own prefix.
inline std::string_view reason_of(const Json::exception& error) {
  const std::string_view message = error.what();
  return message.substr(message.find("] ") + 2);
}

inline Json parse_json_object(std::string_view text,
                              const Json::parser_callback_t& filter = nullptr) {
  try {
    Json parsed = Json::parse(text, filter);
    if (!parsed.is_object()) fail("it holds a JSON {}, not an object", parsed.type_name());
    return parsed;
  } catch (const Json::exception& error) {
    fail("{}", reason_of(error));
  }
}

// A T of Json::array_t or Json::object_t is borrowed, since copying deep JSON recurses.
template <class T>
decltype(auto) required(const Json& object, std::string_view key) {
  const auto found = object.find(key);
  if (found == object.end()) fail("\"{}\" is missing", key);
  try {
    if constexpr (std::is_same_v<T, Json::array_t> || std::is_same_v<T, Json::object_t>) {
      return found->get_ref<const T&>();
    } else {
      return found->get<T>();
    }
  } catch (const Json::exception&) {
    fail("\"{}\" has a value of the wrong type", key);
  }
}

template <class T>
T optional(const Json& object, std::string_view key, T fallback = {}) {
  return object.contains(key) ? required<T>(object, key) : fallback;
}

inline const Json::array_t& optional_list(const Json& object, std::string_view key) {
  static const Json::array_t none;
  return object.contains(key) ? required<Json::array_t>(object, key) : none;
}

}  // namespace udfkit::loader
