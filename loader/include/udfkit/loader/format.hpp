// Values as text, the way Hive writes them. Safe on any thread.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "udfkit/loader/column.hpp"

namespace udfkit::loader {

// As `hive -e` prints a cell: NULL, doubles as Java does, and nested values as Hive's JSON.
void append_value(std::string& out, const ColumnView& column, std::int64_t row);

// As Hive converts a value to a string: the same, but a decimal has no zeros at its end.
void append_text(std::string& out, const ColumnView& column, std::int64_t row);

// As JSON that any parser accepts. Unlike Hive's, it quotes map keys, NaN and the infinities, keeps
// the case of field names, and has a binary in Base64.
void append_json(std::string& out, const ColumnView& column, std::int64_t row);

void append_json_string(std::string& out, std::string_view text);

}  // namespace udfkit::loader
