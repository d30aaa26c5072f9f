// The reverse of format.hpp. Each gives nothing for text that is not wholly such a value.
#pragma once

#include <charconv>
#include <optional>
#include <string>

#include "udfkit/loader/column.hpp"

namespace udfkit::loader {

template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

// Unscaled, and rounded half away from zero as Hive does.
std::optional<Int128> parse_decimal(std::string_view text, const Type& type);
std::optional<std::int32_t> parse_date(std::string_view text);
// The time of day, or its seconds, may be left out.
std::optional<std::int64_t> parse_timestamp(std::string_view text);
std::optional<std::string> parse_base64(std::string_view text);

}  // namespace udfkit::loader
