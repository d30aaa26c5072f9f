// C++20, like all of this folder: the text of types and values, on which a plugin and its host must
// agree. None of it is part of the ABI, or an interface for users.
#pragma once

#include <cstdint>
#include <string_view>

#include "udfkit/abi.h"

namespace udfkit::sql_text {

inline constexpr std::int32_t type_count = UDFKIT_TYPE_INSTANT + 1;

constexpr std::string_view type_name(std::int32_t id) {
  constexpr std::string_view names[type_count] = {"void",
                                                  "boolean",
                                                  "tinyint",
                                                  "smallint",
                                                  "int",
                                                  "bigint",
                                                  "float",
                                                  "double",
                                                  "decimal",
                                                  "string",
                                                  "binary",
                                                  "date",
                                                  "timestamp",
                                                  "array",
                                                  "map",
                                                  "struct",
                                                  "timestamp with local time zone"};
  return names[id];
}

// type_count if no type has that name.
constexpr std::int32_t type_id(std::string_view name) {
  std::int32_t id = 0;
  while (id < type_count && type_name(id) != name) ++id;
  return id;
}

}  // namespace udfkit::sql_text
