// The reverse of format.hpp. Each gives nothing for text that is not wholly such a value.
// Safe on any thread.
#pragma once

#include <optional>
#include <string>

#include "udfkit/loader/column.hpp"

namespace udfkit::loader {

// As Java's Double.parseDouble reads decimal notation, which allows spaces around it.
std::optional<double> parse_double(std::string_view text);
// Unscaled, and rounded half away from zero as Hive does.
std::optional<Int128> parse_decimal(std::string_view text, const Type& type);
std::optional<std::int32_t> parse_date(std::string_view text);
// The time of day, or its seconds, may be left out.
std::optional<std::int64_t> parse_timestamp(std::string_view text);
// The same, and then Z or an offset such as +08:00. With neither it is in UTC.
std::optional<std::int64_t> parse_instant(std::string_view text);
std::optional<std::string> parse_base64(std::string_view text);

}  // namespace udfkit::loader
