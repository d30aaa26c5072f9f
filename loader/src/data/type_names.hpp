#pragma once

#include <array>
#include <string_view>

namespace udfkit::loader {

// By TypeId.
inline constexpr std::array<std::string_view, 16> type_names = {
    "void",    "boolean", "tinyint", "smallint", "int",       "bigint", "float", "double",
    "decimal", "string",  "binary",  "date",     "timestamp", "array",  "map",   "struct"};

}  // namespace udfkit::loader
