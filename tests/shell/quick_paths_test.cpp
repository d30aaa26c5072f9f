// What is done a word at a time, or in bulk, beside the plain way to the same answer.
#include <duckdb/main/connection.hpp>

#include "support/sql.hpp"

namespace udfkit::suite {
namespace {

// Strings of 0 to 150 characters, most of them short, from a few alphabets.
struct WithRandomText : WithSql {
  WithRandomText() {
    run_own(R"(
      CREATE MACRO pick(i, j, n) AS (hash(hash(i) // 2 + j::ubigint) % n::ubigint)::int;
      CREATE MACRO text(i, j, letters) AS coalesce(array_to_string(list_transform(
        range(pick(i, j, [5, 20, 150][1 + i % 3])),
        k -> letters[1 + pick(i, 1000 * j + k, length(letters))]), ''), '');
      CREATE TABLE t AS SELECT i, pick(i, 3, 40) - 20 AS k, hash(i)::hugeint // (1::hugeint << pick(i, 4, 64) + 1) AS n,
        text(i, 1, letters) AS a, text(i, 2, letters) AS b
      FROM (SELECT i, ['ab', 'aZ@[`{z ,', '中文，a b', 'aéÉ😀中Ａж'][1 + i // 3 % 4] AS letters FROM range(6000) r(i)))");
  }

  void run_own(const std::string& statements) {
    const auto result = engine.connection().Query(statements);
    for (auto* each = static_cast<duckdb::QueryResult*>(result.get()); each != nullptr;
         each = each->next.get())
      REQUIRE_MESSAGE(!each->HasError(), each->GetError());
  }

  std::string differing(const std::string& ours, const std::string& duckdbs) {
    run_own("CREATE OR REPLACE TABLE wanted AS SELECT *, " + duckdbs + " AS answer FROM t");
    return sql("select count(*) from wanted where " + ours + " is distinct from answer");
  }
};

}  // namespace

TEST_CASE_FIXTURE(WithRandomText, "string functions agree with DuckDB's at every length") {
  const std::pair<std::string, std::string> twins[] = {
      {"upper(a)", "upper(a)"},
      {"lower(a)", "lower(a)"},
      {"reverse(a)", "reverse(a)"},
      {"substr(a, abs(k) + 1, 9)", "substr(a, abs(k) + 1, 9)"},
      {"substr(a, -abs(k) - 1)", "if(length(a) > abs(k), right(a, abs(k) + 1), '')"},
      {"lpad(a, abs(k), '.')", "lpad(a, abs(k), '.')"},
      {"rpad(a, abs(k), '中.')", "rpad(a, abs(k), '中.')"},
      {"replace(a, 'aba', b)", "replace(a, 'aba', b)"},
      {"split(a, 'a')", "string_split(a, 'a')"},
      {"split(a, '中')", "string_split(a, '中')"},
      {"translate(a, 'a中é😀', '文b😀')", "translate(a, 'a中é😀', '文b😀')"},
      {"concat_ws('-', a, b)", "a || '-' || b"},
      {"hex(a)", "hex(a)"},
      {"unhex(lower(hex(a)))", "encode(a)"},
      {"hex(n::bigint)", "hex(n::bigint)"},
      {"bin(n::bigint)", "bin(n::bigint)"},
      {"greatest(a, b, 'a long constant string')", "greatest(a, b, 'a long constant string')"},
      {"array(a, b, 'short')", "[a, b, 'short']"},
      // DuckDB counts bytes, so each character becomes one.
      {"levenshtein(a, b)",
       "levenshtein(translate(a, '中文，éÉ😀Ａж', '12345678'), translate(b, '中文，éÉ😀Ａж', "
       "'12345678'))"}};
  for (const auto& twin : twins) {
    INFO(twin.first);
    CHECK(differing(twin.first, twin.second) == "0");
  }
}

TEST_CASE_FIXTURE(WithRandomText, "decimals round as DuckDB's do, below 64 bits and above") {
  run_own(
      "CREATE OR REPLACE TABLE t AS SELECT (n * k)::decimal(25,0) * 0.0001 AS m FROM t UNION ALL "
      "SELECT (9223372036854775805 + i::hugeint)::decimal(25,0) * s FROM range(6) r(i), "
      "(VALUES (0.0001), (-0.0001)) v(s)");
  for (const std::string call : {"round(m, 3)", "round(m)", "round(m, -2)", "round(m, -15)",
                                 "floor(m)", "ceil(m)", "trunc(m, 1)"}) {
    INFO(call);
    CHECK(differing(call, call) == "0");
  }
}

TEST_CASE_FIXTURE(WithRandomText, "a constant list is searched as any other") {
  for (const std::string list : {"", "a,,b,a,ab", "b,c,d,e,f,g,h,i,j,b,,a"}) {
    CHECK(differing("find_in_set(left(a, i % 3), '" + list + "')",
                    "coalesce(list_position(string_split('" + list +
                        "', ','), left(a, i % 3)), 0)") == "0");
  }
}

TEST_CASE_FIXTURE(WithRandomText, "rows copied in bulk are those of unnest") {
  run_own(
      "CREATE TABLE u AS SELECT i, list_transform(string_split(a, 'a'), s -> nullif(s, 'b')) AS l, "
      "list_transform(l, s -> if(s = 'bb', NULL, {s: s, k: [k]})) AS structs FROM t");
  CHECK(difference("select i, e from u lateral view explode(l) v as e",
                   "select i, unnest(l) from u") == "0");
  CHECK(difference("select i, s, k from u lateral view inline(structs) v as s, k",
                   "select i, e.s, e.k from (select i, unnest(structs) e from u)") == "0");
}

TEST_CASE_FIXTURE(WithRandomText, "DuckDB's operators answer as the functions that they replace") {
  sql("add jar " + plugin("hive"));
  for (const std::string call :
       {"struct(k, a, null)", "named_struct('A', struct(b), 'n', array(k))",
        "nvl(nullif(a, ''), b)", "nvl(nullif(k, 1), 0.5)", "isnull(nullif(k, 1))",
        "isnotnull(nullif(a, ''))"}) {
    INFO(call);
    const std::string name = call.substr(0, call.find('('));
    sql("create or replace temporary function own_" + name + " as 'hive." + name + "'");
    CHECK(sql("select " + call + ", typeof(" + call + ") from t order by i limit 200") ==
          sql("select own_" + call + ", typeof(own_" + call + ") from t order by i limit 200"));
  }
  CHECK_HAS(sql("explain select i from t where isnull(nullif(k, 1))"), "IS NULL");
}

TEST_CASE_FIXTURE(WithSql, "one zone serves Hive's functions and DuckDB's types") {
  const std::string both = "; select from_unixtime(0), hour(timestamptz '1970-01-01 00:00:00Z')";
  CHECK(sql("set hive.local.time.zone=Asia/Shanghai" + both) == "1970-01-01 08:00:00 8");
  CHECK(sql("set TimeZone=Asia/Tokyo" + both) == "1970-01-01 09:00:00 9");
  CHECK(sql("set hive.local.time.zone=GMT+8" + both) == "1970-01-01 08:00:00 8");
  CHECK(sql("set hive.local.time.zone=GMT-03:00" + both) == "1969-12-31 21:00:00 21");
  CHECK(sql("set TimeZone='UTC+10'" + both) == "1970-01-01 10:00:00 10");
  CHECK_FAILS(sql("set TimeZone=GMT+530"), "name a region");
  CHECK(sql("set TimeZone=America/New_York; select hash(timestamp '1970-01-01 00:00:00')") ==
        "4500");
}

TEST_CASE_FIXTURE(WithSql, "max and ORDER BY put a NULL inside a value first, over many batches") {
  sql("create table t as select i, nullif(i % 3, 0) k, [nullif(i % 5, 0), i] a from range(9000) "
      "r(i)");
  CHECK(sql("select max(struct(k, i)).col2, max(a), max(named_struct('a', a)).a from t where i % 7 "
            "> 0") == "8999 [4,8999] [4,8999]");
  CHECK(sql("select list(i order by struct(k, a)) = list(i order by k, a[0], i) from t") == "true");
  CHECK(sql("select i from t order by struct(k, a) limit 2") == "0; 15");
  CHECK(sql("select max(struct(sequence_number())).col1 from t") == "9000");
}

TEST_CASE_FIXTURE(WithSql, "an array beside its own elements reaches a function once") {
  sql("set threads=1; create table t as select range(i, 30000) l from range(3) r(i)");
  CHECK(sql("select count(distinct call_number(l)), sum(size(l)) from t lateral view explode(l) v "
            "as e") == "3 2699820005");
}

}  // namespace udfkit::suite
