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

void time_sqlite(Report& report) {
  const Sqlite query(scratch / "home");
  sqlite3* const database = query.handle();
  sqlite3_create_function(database, "add_by_hand", 2, SQLITE_UTF8, nullptr, add_by_hand, nullptr,
                          nullptr);
  sqlite3_create_function(database, "strip_by_hand", 1, SQLITE_UTF8, nullptr, strip_by_hand,
                          nullptr, nullptr);
  query(fmt::format(
      R"(SELECT udfkit('ADD JAR "{}"; CREATE TEMPORARY FUNCTION test_add AS "AddTest"; CREATE TEMPORARY FUNCTION strip AS "Strip";
      CREATE TEMPORARY FUNCTION mean AS "Mean"');
    CREATE TABLE t AS WITH RECURSIVE r(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i < {})
    SELECT i * 7919 % 1000003 AS a, i * 31 % 1000 AS b,
      substr('   ', 1, i % 4) || 'a line of text ' || (i * 7919 % 100000007) || substr('  ', 1, i % 3) AS s FROM r)",
      tutorial_plugin, report.rows));
  const auto summing = [&](const std::string& term) {
    return [&query, term] { return query("SELECT sum(" + term + ") FROM t"); };
  };
  report.compare({"SQLite, test_add", "a C function", 1.3}, summing("test_add(a, b)"),
                 summing("add_by_hand(a, b)"));
  report.compare({"SQLite, strip", "a C function", 1.3}, summing("length(strip(s))"),
                 summing("length(strip_by_hand(s))"));
  const auto over = [&](const std::string& function, const std::string& rest) {
    return [&query, sql = "SELECT round(sum(m)) FROM (SELECT " + function + "(b) " + rest + ")"] {
      return query(sql);
    };
  };
  const std::string frame =
      fmt::format("OVER (ROWS 999 PRECEDING) AS m FROM t LIMIT {}", report.rows / 10 + 1);
  report.compare({"SQLite, mean", "avg"}, over("mean", "AS m FROM t"), over("avg", "AS m FROM t"));
  report.compare({"SQLite, mean in a frame of 1,000 rows", "avg"}, over("mean", frame),
                 over("avg", frame));
}

}  // namespace udfkit::bench
