#pragma once

#include "check/inputs.hpp"

namespace udfkit::suite {

using check::Array;
using check::Json;
using check::Layout;
using check::to_json;

inline Json random_values(const loader::Type& type, int count, std::mt19937& random) {
  Json values = Json::array();
  while (count-- > 0) values.push_back(check::make_value(type, true, random));
  // The tests pass values as JSON text, which cannot hold every byte of a binary.
  return Json::parse(values.dump(-1, ' ', false, Json::error_handler_t::replace));
}

}  // namespace udfkit::suite
