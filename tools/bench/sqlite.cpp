#include "sqlite.hpp"

#include "tutorial/strip.hpp"

namespace udfkit::bench {
namespace {

void add_by_hand(sqlite3_context* context, int, sqlite3_value** values) {
  std::int64_t terms[2] = {};
  for (const int index : {0, 1}) {
    const int type = sqlite3_value_type(values[index]);
    if (type == SQLITE_NULL) return;
    terms[index] = sqlite3_value_int64(values[index]);
    if (type != SQLITE_INTEGER || !std::in_range<int>(terms[index]))
      return sqlite3_result_error(context, "no int", -1);
  }
  if (!std::in_range<int>(terms[0] + terms[1]))
    return sqlite3_result_error(context, "the sum overflows int", -1);
  sqlite3_result_int64(context, terms[0] + terms[1]);
}

void strip_by_hand(sqlite3_context* context, int, sqlite3_value** values) {
  const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(values[0]));
  if (text == nullptr) return;
  const std::string_view kept =
      tutorial::strip_whitespace({text, static_cast<std::size_t>(sqlite3_value_bytes(values[0]))});
  sqlite3_result_text(context, kept.data(), static_cast<int>(kept.size()), SQLITE_TRANSIENT);
}

}  // namespace

void add_functions_by_hand(sqlite3* database) {
  sqlite3_create_function(database, "add_by_hand", 2, SQLITE_UTF8, nullptr, add_by_hand, nullptr,
                          nullptr);
  sqlite3_create_function(database, "strip_by_hand", 1, SQLITE_UTF8, nullptr, strip_by_hand,
                          nullptr, nullptr);
}

}  // namespace udfkit::bench
