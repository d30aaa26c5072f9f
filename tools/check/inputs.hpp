// Values to try a function on, and how to compare and show them. They are JSON, as arrays.hpp
// describes.
#pragma once

#include "check/arrays.hpp"

namespace udfkit::check {

using Random = std::mt19937;
using Rows = std::vector<Json>;  // Each is an array with a value an argument, NULL for a constant.

// Tame values have no extremes, so that sums of them barely depend on their order.
Json make_value(const loader::Type& type, bool is_tame, Random& random);

Json make_extreme(const loader::Type& type, Random& random);

// Each is a step nearer to nothing.
std::vector<Json> simpler_values(const loader::Type& type, const Json& value);

bool has_large_number(const Json& value);

struct Leeway {
  bool in_floats = false;
  bool in_order = false;  // Of the elements of arrays and maps.
};
bool are_alike(const Json& left, const Json& right, Leeway leeway = {});

std::string shown(const loader::Type& type, const Json& value);

}  // namespace udfkit::check
