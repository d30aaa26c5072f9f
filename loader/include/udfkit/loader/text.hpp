// Small text helpers that the loader shares with adapters. Safe on any thread.
#pragma once

#include <charconv>
#include <optional>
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

// Writes each of these characters twice, which is how SQL and CSV escape a quote.
std::string with_doubled(std::string_view text, std::string_view characters);
// Between two of this quote, with each one inside it doubled.
std::string in_quotes(std::string_view text, char quote);

// Nothing unless the whole text is a number that the type holds. An integer may be given a base.
template <class Number, class... Base>
std::optional<Number> parse_number(std::string_view text, Base... base) {
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base...);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

// Letters, digits and _, as a function's name needs.
bool is_plain_name(std::string_view text);

// Puts a * for each byte of the user, password and query of every URI in the text.
std::string mask_credentials(std::string_view text);

// "; did you mean 'x'?" for the candidate that is near enough to be a typing slip, or else "".
std::string did_you_mean(std::string_view typed, const std::vector<std::string>& candidates);

}  // namespace udfkit::loader
