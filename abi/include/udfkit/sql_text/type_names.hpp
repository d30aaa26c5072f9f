// C++20, like all of this folder: the text of types and values, on which a plugin and its host must
// agree. None of it is part of the ABI, or an interface for users.
#pragma once

#include <cstdint>
#include <string_view>

#include "udfkit/abi.h"

namespace udfkit::sql_text {

inline constexpr std::int32_t type_count = UDFKIT_TYPE_INSTANT + 1;

// A table would be built at each call at compile time, where clang allows only so many steps.
constexpr std::string_view type_name(std::int32_t id) {
  switch (id) {
    case UDFKIT_TYPE_BOOLEAN: return "boolean";
    case UDFKIT_TYPE_TINYINT: return "tinyint";
    case UDFKIT_TYPE_SMALLINT: return "smallint";
    case UDFKIT_TYPE_INT: return "int";
    case UDFKIT_TYPE_BIGINT: return "bigint";
    case UDFKIT_TYPE_FLOAT: return "float";
    case UDFKIT_TYPE_DOUBLE: return "double";
    case UDFKIT_TYPE_DECIMAL: return "decimal";
    case UDFKIT_TYPE_STRING: return "string";
    case UDFKIT_TYPE_BINARY: return "binary";
    case UDFKIT_TYPE_DATE: return "date";
    case UDFKIT_TYPE_TIMESTAMP: return "timestamp";
    case UDFKIT_TYPE_ARRAY: return "array";
    case UDFKIT_TYPE_MAP: return "map";
    case UDFKIT_TYPE_STRUCT: return "struct";
    case UDFKIT_TYPE_INSTANT: return "timestamp with local time zone";
    default: return "void";
  }
}

// type_count if no type has that name.
constexpr std::int32_t type_id(std::string_view name) {
  std::int32_t id = 0;
  while (id < type_count && type_name(id) != name) ++id;
  return id;
}

}  // namespace udfkit::sql_text
