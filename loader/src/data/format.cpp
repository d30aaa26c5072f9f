#include "udfkit/loader/format.hpp"

#include <openssl/evp.h>

#include "udfkit/sql_text/columns.hpp"

namespace udfkit::loader {
namespace {

std::string base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                  reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  return text;
}

}  // namespace

void append_value(std::string& out, const ColumnView& column, std::int64_t row) {
  sql_text::append_value(out, column, row);
}

void append_text(std::string& out, const ColumnView& column, std::int64_t row) {
  sql_text::append_text(out, column, row);
}

void append_json(std::string& out, const ColumnView& column, std::int64_t row) {
  sql_text::JsonWriter<ColumnView>(out, base64).write(column, row);
}

void append_json_string(std::string& out, std::string_view text) {
  sql_text::append_json_string(out, text);
}

}  // namespace udfkit::loader
