#include <thread>

#include "support/sql.hpp"

namespace udfkit::suite {

TEST_CASE_FIXTURE(WithSql,
                  "every type crosses both ways, as a column, after a filter and as a constant") {
  for (const std::string value :
       {"i % 2 = 0",
        "(i % 100)::tinyint",
        "i::smallint",
        "i::int",
        "i * 4000000000",
        "i::float / 4",
        "i / 8",
        "(i % 90 / 4)::decimal(4,2)",
        "(i / 4)::decimal(9,2)",
        "(-i / 4)::decimal(18,3)",
        "(-i)::decimal(38,10)",
        "duckdb.repeat('é', i % 20)",
        "duckdb.encode(i::string)",
        "date '2020-01-01' + i::int",
        "timestamp '2020-01-01' + to_microseconds(i)",
        "range(i % 4)",
        "[[i::string, null], null, []]",
        "map {i: [i::string || ' is a long string']}",
        "{'a': i, 'b': {'c': [i % 2 = 0], 'd': nullif(i % 3, 0)::string}}",
        "list_slice(list_reverse(range(i % 5)), 2, 9)"}) {
    INFO(value);
    sql("create or replace table t as select i, case when i % 7 != 3 then " + value +
        " end as v from range(5000) r(i)");
    CHECK(sql("select count(*) from t where echo(v) is distinct from v") == "0");
    CHECK(sql("select count(*) from t where i % 3 = 1 and echo(v) is distinct from v") == "0");
    CHECK(difference("select echo(v) from t join range(3) r(n) on i % 3 >= n",
                     "select v from t join range(3) r(n) on i % 3 >= n") == "0");
    sql("create or replace macro m(i) as " + value);
    CHECK(sql("select echo(m(5::bigint)) from range(2)") ==
          sql("select m(5::bigint) from range(2)"));
  }
}

TEST_CASE_FIXTURE(WithSql,
                  "DuckDB's other types map to the ABI's, or are refused with the cast to use") {
  CHECK(sql("select types_of(1::utinyint, 1::uinteger, 1::ubigint, 1::hugeint, 'a'::enum('a'), "
            "[1]::int[1], row(1, 'a'), now(), null, 1.5)") ==
        "constant smallint, constant bigint, constant decimal(20,0), constant bigint, constant "
        "string, constant array<int>, "
        "constant struct<col1:int,col2:string>, constant timestamp, constant void, constant "
        "decimal(2,1)");
  CHECK(sql("select add_numbers(sum(i), 1) from range(4) r(i)") == "7");
  CHECK(sql("set TimeZone='Asia/Tokyo'; select echo(timestamptz '2020-01-01 00:00:00+00')") ==
        "2020-01-01 09:00:00");
  CHECK_FAILS(sql("select echo(9223372036854775807::hugeint + 1)"), "out of range");
  CHECK_FAILS(sql("select echo([interval 1 day])"),
              "echo: argument 1 has the type INTERVAL, which functions cannot take; use cast(... "
              "as string)");
}

TEST_CASE_FIXTURE(WithSql, "constant expressions are folded before initialize") {
  CHECK(sql("select types_of(-1, cast(null as int), 'a' || 'b', test_add(1, 2), i, random()) from "
            "range(1) r(i)") ==
        "constant int, constant int, constant string, constant int, bigint, double");
  CHECK(sql("select case when i < 0 then test_add(2147483647, 1) else 0 end from range(2) r(i)") ==
        "0; 0");
}

TEST_CASE_FIXTURE(WithSql, "a function that handles NULL sees NULL literals and NULL cells") {
  CHECK(sql("select or_else(null, 1), or_else(cast(null as int), 2), or_else(x, 3) from (values "
            "(null), (9)) t(x)") == "1 2 3; 1 2 9");
}

TEST_CASE_FIXTURE(WithSql, "results that point into arguments stay whole through sorts and joins") {
  sql("create table t as select i, '  a long enough string ' || i || ' ' as s from range(300000) "
      "r(i)");
  CHECK(difference("select strip(s) from t order by i desc", "select duckdb.trim(s) from t") ==
        "0");
  CHECK(difference("select strip(strip(s || 'x', 'x')) from t", "select duckdb.trim(s) from t") ==
        "0");
  CHECK(difference("select strip(i * 1000000000000, '0') from t",
                   "select duckdb.trim((i * 1000000000000)::string, '0') from t") == "0");
  CHECK(sql("select sum(strlen(filler(1000000, s))) from (from t limit 300)") == "300000000");
}

TEST_CASE_FIXTURE(WithSql, "a stateful function has one instance a call site, fed in order") {
  sql("create table t as select i from range(1, 500001) r(i)");
  CHECK(sql("select count(*) from (select i, sequence_number() a, sequence_number() b from t) "
            "where a = i and b = i") == "500000");
  CHECK(sql("select count(*) from (select i, sequence_number() a from (from t union all select i + "
            "500000 from t)) where a = i") == "1000000");
  CHECK(sql("select sequence_number() from range(3); select sequence_number()") == "1; 2; 3; 1");
  CHECK_FAILS(sql("select (select max(sequence_number()) from range(4) r(j) where j <= i) from t"),
              "uses columns of an outer query");
}

TEST_CASE_FIXTURE(WithSql, "a function that is not deterministic is neither folded nor merged") {
  CHECK(sql("select count(distinct a), count(*) filter (a = b) from (select ticket(1) a, ticket(1) "
            "b from range(5000))") == "5000 0");
}

TEST_CASE_FIXTURE(WithSql, "a plugin's fault fails one statement, and the session goes on") {
  CHECK_FAILS(sql("select test_add(i::int, 2147000000) from range(1000000) r(i)"),
              "test_add(int, int): ");
  CHECK_FAILS(sql("select faulty('invalid text', i) from range(9) r(i)"),
              "faulty(string, bigint): the plugin returned a malformed result");
  CHECK_FAILS(sql("select faulty('repeated key')"),
              "faulty(string): returned a map that has one key twice");
  CHECK_FAILS(sql("select faulty_rows('input row outside')"),
              "faulty_rows(string): the plugin returned a malformed result");
  CHECK_FAILS(sql("select words(w) from (values ('a'), ('fail')) t(w)"),
              "words(string): a bad word");
  CHECK(sql("select try(throw(w)) from (values ('ok'), ('error'), ('ok')) t(w)") == "0; NULL; 0");
}

TEST_CASE_FIXTURE(WithSql, "a function that checks for cancellation is cancelled") {
  {
    const std::jthread canceller([this](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(50)))
        engine.cancel();
    });
    CHECK_FAILS(sql("select spin()"), "cancelled");
  }
  CHECK(sql("select test_add(1, 2)") == "3");
}

TEST_CASE_FIXTURE(WithSql, "a dictionary costs one call for each value that a row has") {
  const std::string file = "'" + folder / "few.parquet" + "'";
  sql("create table t as select i, nullif(i % 5, 3)::int n, ['error', ' a ', null, ' "
      "很长的一行中文字 '][i % 4] s "
      "from range(9000) r(i); copy t to " +
      file + "; create view p as from " + file);
  CHECK(sql("select count(distinct call_number(n, 20)) from p") == "4");
  // More values than a batch has rows, in two dictionaries.
  const std::string many = "'" + folder / "many.parquet" + "'";
  sql("copy (select nullif(i % 3001, 2500) || ' is a longer text ' s from range(140000) r(i)) to " +
      many);
  CHECK(sql("select count(*) from " + many +
            " where strip(s) is distinct from duckdb.trim(s) or split(s, ' ') is distinct from "
            "string_split(s, ' ')") == "0");
  // New values keep coming while DuckDB groups and joins by the results.
  const std::string rising = "'" + folder / "rising.parquet" + "'";
  sql("copy (select ' ' || cast(i / 30 as bigint) s from range(90000) r(i)) to " + rising);
  CHECK(sql("select count(*), min(c), max(c) from (select count(*) c from " + rising +
            " group by strip(s))") == "3000 30 30");
  CHECK(sql("select count(*) from " + rising + " join range(3000) r(k) on strip(s) = k::string") ==
        "90000");
  CHECK(sql("select count(distinct ticket(n)) from p") == "7200");
  CHECK(sql("select sum(throw(s)) from p where i % 4 > 0") == "0");
  CHECK_FAILS(sql("select sum(throw(s)) from p"), "as asked");
  for (const std::string query : {"select i, strip(s), echo(strip(s)), or_else(n, 9), test_add(n, "
                                  "1), split(s, ' '), test_add_struct(n, 1) from ",
                                  "select i, case when i % 2 = 1 then strip(s) end, "
                                  "map('k', s), echo(s) = strip(s) from ",
                                  "select strip(s), count(*), max(concat(s, '!')) from "}) {
    const std::string end = query.starts_with("select i") ? " where i % 7 > 0" : " group by 1";
    CHECK(difference(query + "p" + end, query + "t" + end) == "0");
  }
}

TEST_CASE_FIXTURE(WithSql,
                  "a dictionary's kept results reach no other row, and are dropped when large") {
  const std::string file = "'" + folder / "kept.parquet" + "'";
  sql("copy (select case when i = 5 then null else 4 end n, (i % 3000)::int k from range(9000) "
      "r(i)) to " +
      file + " (dictionary_size_limit 4000)");
  CHECK(sql("select count(try(list_distance(array(3, n), [0, 0]))) from " + file) == "8999");
  CHECK(sql("select count(list_distance(v, [0, 0])) from (select array(3, n) v from " + file +
            " offset 4096)") == "4904");
  const auto calls_for = [&](const std::string& length) {
    return sql("select count(distinct call_number(k, " + length + ")) from " + file);
  };
  CHECK(calls_for("100") == "3000");
  CHECK(calls_for("9000") != "3000");
}

}  // namespace udfkit::suite
