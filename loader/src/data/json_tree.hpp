// JSON with each number as it is written, so that a decimal keeps all its digits.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace udfkit::loader {

struct JsonTree {
  enum class Kind { Null, Boolean, Integer, Real, String, List, Object };

  static JsonTree parse(std::string_view text);

  Kind kind = Kind::Null;
  std::string text = {};
  std::vector<std::string> keys = {};
  std::vector<JsonTree> parts = {};
};

}  // namespace udfkit::loader
