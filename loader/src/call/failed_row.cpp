#include "call/failed_row.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "udfkit/loader/format.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::loader {
namespace {

constexpr std::size_t longest_value = 60;
constexpr std::size_t longest_uri = 8192;
constexpr std::size_t most_values = 10;

// Between two characters.
std::string cut_short(std::string_view text) {
  if (text.size() <= longest_value) return std::string(text);
  std::size_t size = longest_value;
  while (size > 0 && (text[size] & 0xC0) == 0x80) --size;
  return std::string(text.substr(0, size)) + "...";
}

// The mask comes first, since the cut may take away the @ that marks a secret.
std::string masked_and_cut(std::string_view text) {
  return cut_short(mask_credentials(text.substr(0, longest_uri)));
}

std::string shown_value(const ColumnView& column, std::int64_t row) {
  if (column.is_null(row)) return "NULL";
  std::string text;
  if (column.type().id() == TypeId::String) {
    append_json_string(text, masked_and_cut(column.bytes(row)));
    return text;
  }
  if (column.type().id() == TypeId::Binary) {
    for (const char byte : column.bytes(row).substr(0, longest_value))
      text += fmt::format("{:02X}", static_cast<unsigned char>(byte));
    return "X'" + cut_short(text) + "'";
  }
  if (column.type().is_nested()) {
    append_json(text, column, row);
  } else {
    append_value(text, column, row);
  }
  return masked_and_cut(text);
}

}  // namespace

Error with_failed_row(const Error& error, const UdfkitBatch& batch,
                      std::span<const BoundArgument> arguments, bool uses_views) {
  const bool is_about_values = error.status() != UDFKIT_CANCELLED &&
                               error.status() != UDFKIT_OUT_OF_MEMORY &&
                               error.status() != UDFKIT_TOO_LARGE;
  if (!is_about_values || !error.row() || *error.row() >= batch.row_count || arguments.empty())
    return error;
  std::vector<std::string> values;
  for (std::size_t index = 0; index < std::min(arguments.size(), most_values); ++index) {
    const Type& type = arguments[index].target;
    const ColumnView column(
        *batch.arguments[index], type,
        uses_views && type.has_bytes() ? ColumnView::Strings::Views : ColumnView::Strings::Offsets);
    values.push_back(shown_value(column, column.size() == 1 ? 0 : *error.row()));
  }
  if (arguments.size() > most_values) values.emplace_back("...");
  return Error(fmt::format("{}; the row has ({})", error.what(),
                           as_valid_text(fmt::to_string(fmt::join(values, ", ")))),
               error.status(), error.row());
}

}  // namespace udfkit::loader
