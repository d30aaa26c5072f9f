// JSON as Hive reads and writes it.
#pragma once

#include <simdjson.h>

#include <span>

#include "declare.hpp"

namespace hive {

using Json = simdjson::dom::element;

class JsonDocument {
 public:
  // Nothing unless it is an object or an array. Its parts are valid until the next call.
  std::optional<Json> parse(Text text);

  // A string without its quotes, and any other value as JSON. Valid until the next call.
  std::optional<Text> text_of(Json value);
  // As a JSON array.
  Text text_of(std::span<const Json> values);

 private:
  bool is_long_integer(Text string) const;
  void append_array(const auto& values);
  void append_object(simdjson::dom::object object);
  void append_json(Json value);

  simdjson::dom::parser parser_;
  std::string padded_;
  std::string written_;
  bool has_long_integers_ = false;
};

// Of a key that is repeated, the last value counts. Nothing for a null, or outside an object.
std::optional<Json> member_of(Json object, Text key);

}  // namespace hive
