// Cuts text into tokens without ever refusing it.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "udfkit/loader/tokens.hpp"

namespace udfkit::loader {

// All tokens of a script, semicolons included.
std::vector<Token> scan(std::string_view text);

// The bytes of the curly quote that the text starts with, or 0.
std::size_t curly_quote_length(std::string_view text);

}  // namespace udfkit::loader
