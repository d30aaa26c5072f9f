#include "support/sql.hpp"

namespace udfkit::suite {

TEST_CASE_FIXTURE(WithSql, "functions work in every kind of statement") {
  sql("create table t (k int primary key, s string default strip(' d ') check (strip(s) = s))");
  sql("insert into t (k) values (test_add(0, 1)); insert into t select 2, strip(' b ')");
  CHECK(
      sql("update t set s = strip(s || '  ') || '!' where k = test_add(1, 1) returning strip(s)") ==
      "b!");
  CHECK(sql("insert into t values (1, 'x') on conflict do update set s = strip(' c '); delete from "
            "t where strip(s) = 'b!'; from t") == "1 c");
  CHECK_FAILS(sql("insert into t values (5, ' padded')"), "CHECK constraint");
  CHECK(sql("copy (select strip(' a ') as c) to '" + folder / "out.csv" + "'; select c from '" +
            folder / "out.csv" + "'") == "a");
  CHECK(sql("create macro m(x) as strip(x); select m(' a '), list_transform([' b'], x -> "
            "strip(x))") == "a [\"b\"]");
  CHECK(sql("prepare p as select strip(?), test_add(?, 1); execute p(' a ', 2)") == "a 3");
  CHECK(sql("select (select strip(' a ')) where exists (select 1 where strip(' ') = '') order by "
            "strip('x') limit test_add(1, 1)") == "a");
  CHECK(sql("create table g (a int, b as (a + 1), c string as (strip(a, '1'))); insert into g "
            "values (12); from g") == "12 13 2");
  CHECK(sql("unpivot (select 121 a, 3 b) on strip(a, '1'), strip(b)") == "a 2; b 3");
  CHECK(sql("pivot (select 'x' k, 2 v) on k using mean(v)") == "2.0");
  CHECK_HAS(sql("describe select test_add_struct(1, 2) as c"), "STRUCT(result VARCHAR)");
}

TEST_CASE_FIXTURE(
    WithSql, "a user's function hides a built-in, but not from DuckDB's own macros and syntax") {
  for (const std::string name : {"string_split", "upper", "trim", "coalesce", "if", "array",
                                 "date_part", "count", "row_number"}) {
    CHECK(sql("create temporary function " + name + " as 'kinds.Describe'; select " + name +
              "(1)") == "constant int");
  }
  CHECK(sql("select split_part('a,b', ',', 2), duckdb.upper('a'), extract(year from date "
            "'2020-01-01')") == "b A 2020");
  CHECK(collect("select trim(' a '), upper('a')").header == "trim(' a ') | upper('a')");
  CHECK(sql("drop temporary function upper; select upper('a')") == "A");
}

TEST_CASE_FIXTURE(WithSql, "views and prepared statements follow new code") {
  const std::string path = folder.write("v.so", read_file(plugin("version1")));
  sql("create temporary function v as 'Version' using jar " + path +
      "; create view w as select v(1); prepare p as select v(1)");
  CHECK(sql("from w; execute p") == "version 1; version 1");
  folder.write("v.so", read_file(plugin("version2")));
  CHECK(sql("add jar " + path + "; from w; execute p") == "version 2; version 2");
  CHECK_FAILS(sql("drop temporary function v; from w"), "there is no function 'v'");
}

TEST_CASE_FIXTURE(WithSql, "headers, plans and errors show what the user typed") {
  CHECK(collect("select strip(s), mean(1) + 1 from (select 'a' s) group by 1").header ==
        "strip(s) | (mean(1) + 1)");
  const std::string plan =
      sql("explain select test_add(a, 1), mean(n) from (select i::int a from range(9) r(i)) "
          "lateral view upto(a) v group by 1");
  CHECK_HAS(plan, "LATERAL_VIEW");
  CHECK_HAS(plan, "Functions:;   upto(a);   test_add(a + 1);   mean(n)");
  CHECK(plan.find("udfkit") == std::string::npos);
  CHECK(error_of([&] { sql("select \"x\", `y`\n  frum t"); }) ==
        "syntax error at or near \"t\"\nLINE 2:   frum t\n               ^");
  CHECK_HAS(error_of([&] { sql("select strip(\"x\"), missing"); }),
            "LINE 1: select strip(\"x\"), missing\n                           ^");
  CHECK_FAILS(sql("select strip(distinct 'a')"), "strip is a scalar function");
}

TEST_CASE_FIXTURE(WithSql, "text in quotes stays text") {
  CHECK(
      sql(R"(select "it's", 'a' 'b', strlen('a\0b'), e'\\', '/* -- */', `a"b` from (select 1 as `a"b`))") ==
      R"(it's ab 3 \ /* -- */ 1)");
  CHECK(sql("select 1<=2, 1<>2, 2-/**/-1, 1.5e-1, .5, [1,2]::int[]") ==
        "true true 3 0.15 0.5 [1,2]");
}

TEST_CASE_FIXTURE(WithSql, "SET reaches DuckDB for its own settings, and functions for the rest") {
  CHECK(sql("set threads = 3; set threads; set my.key=v; select setting('my.key')") ==
        "threads=3; v");
  CHECK(sql("set hivevar:n=2; select ${n} + 1") == "3");
}

TEST_CASE_FIXTURE(WithSql, "DuckDB's functions are listed and described") {
  CHECK(sql("show functions like 'strip*|udfkit*'") == "strip; strip_accents");
  CHECK(sql("describe function strlen") == "strlen(string) - Number of bytes in `string`.");
  CHECK(sql("show functions like 'if|coalesce'") == "coalesce; if");
}

TEST_CASE_FIXTURE(WithSql, "a missing function's error says what would make it exist") {
  CHECK_FAILS(sql("describe function ngrams"), "the shell lacks Hive's function 'ngrams'");
  CHECK_FAILS(sql("select SENTENCES('a')"), "the shell lacks Hive's function 'sentences'");
  CHECK_FAILS(sql("select 1 from (select 1) lateral view sentences('a') v as a"),
              "the shell lacks Hive's function 'sentences'");
  CHECK(error_of([&] { sql("select v(1)"); }) == "there is no function 'v'");
  sql("add jar " + plugin("dictionary"));
  CHECK_FAILS(sql("select dict_lookup('a', 'b')"),
              "run CREATE TEMPORARY FUNCTION dict_lookup AS 'dictionary.Lookup'");
}

TEST_CASE_FIXTURE(WithSql, "types that the ABI lacks still print") {
  CHECK(sql("select 170141183460469231731687303715884105727, interval 1 day, [time '10:00'], "
            "date 'infinity', sum(1)") ==
        "170141183460469231731687303715884105727 1 day [\"10:00:00\"] infinity 1");
}

TEST_CASE_FIXTURE(WithSql, "CSV, TSV, JSON and Parquet files are read directly") {
  folder.write("a.csv", "id,s\n1, x \n");
  folder.write("a.tsv", "id\ts\n1\t x \n");
  folder.write("a.json", R"({"id": 1, "s": " x "})");
  sql("copy (select 1 id, ' x ' s) to '" + folder / "a.parquet" + "'");
  for (const std::string kind : {"csv", "tsv", "json", "parquet"})
    CHECK(sql("select add_numbers(id, 1), strip(s) from '" + folder / "a." + kind + "'") == "2 x");
}

TEST_CASE_FIXTURE(WithSql, "DuckDB downloads nothing by itself") {
  CHECK(sql("select current_setting('autoinstall_known_extensions'), "
            "current_setting('autoload_known_extensions')") == "false false");
}

}  // namespace udfkit::suite
