// Small text helpers that the loader shares with adapters. Safe on any thread.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace udfkit::loader {

// Names ignore the case of ASCII letters only, whatever the locale.
std::string to_lower(std::string_view text);
bool equals_ignoring_case(std::string_view left, std::string_view right);

std::string_view trim(std::string_view text);
bool is_ascii(std::string_view text);
bool is_valid_utf8(std::string_view text);
// For a plugin's message, which may be cut short inside a character, or be no text at all.
std::string as_valid_text(std::string_view message);
// The columns that it takes on a terminal: two for a Chinese character.
std::size_t display_width(std::string_view text);

// Letters, digits and _, as a function's name needs.
bool is_plain_name(std::string_view text);

// Puts a * for each byte of the user, password and query of every URI in the text.
std::string mask_credentials(std::string_view text);

// "; did you mean 'x'?" for the candidate that is near enough to be a typing slip, or else "".
std::string did_you_mean(std::string_view typed, const std::vector<std::string>& candidates);

}  // namespace udfkit::loader
