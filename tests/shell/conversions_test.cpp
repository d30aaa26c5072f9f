// What tests/hive/answers/expressions.jsonl cannot hold: plans, tables and other statements.
#include "support/sql.hpp"

namespace udfkit::suite {

TEST_CASE_FIXTURE(WithSql, "a join of text with a number or a date is a hash join") {
  sql("create table t as select i::int n, i big, date '2020-01-01' + i::int d from range(50) r(i);"
      "create table u as select concat(n, '.0') s, concat(d, ' 10:00:00') dt from t");
  for (const std::string query :
       {"t join u on s = n", "t, u where big = s", "t join u on dt = d", "t join u on s <=> n",
        "t where n in (select s from u)", "u where s in (select big from t)",
        "u where s in (select n from t where d = dt)"}) {
    INFO(query);
    CHECK(sql("select count(*) from " + query) == "50");
    const std::string plan = sql("explain select count(*) from " + query);
    CHECK_HAS(plan, "HASH_JOIN");
    CHECK(plan.find("NESTED_LOOP") == std::string::npos);
  }
}

TEST_CASE_FIXTURE(WithSql, "long integers do not collide when they are compared with text") {
  CHECK(sql("select s, n = s, n = '9007199254740993' from (select 9007199254740993 n), "
            "(values ('9007199254740992'), ('9007199254740993')) v(s)") ==
        "9007199254740992 false true; 9007199254740993 true true");
}

TEST_CASE_FIXTURE(WithSql, "a filter with text still reaches the scan, and prunes files") {
  const std::string file = "'" + folder / "a.parquet" + "'";
  sql("copy (select i::int n, i big, date '2020-01-01' + i::int d from range(9) r(i)) to " + file);
  for (const auto& test : {std::pair{"n = '03'", "n=3"},
                           {"big >= '3'", "big>=3"},
                           {"n between '2' and 4", "n>=2 AND n<=4"},
                           {"n in ('2', '3')", "n>=2 AND n<=3"},
                           {"d > '2020-1-3'", "d>'2020-01-03'"}})
    CHECK_HAS(sql("explain select 1 from " + file + " where " + test.first), test.second);

  sql("copy (select i n, concat('2020-01-0', i) dt from range(1, 4) r(i)) to '" + folder / "p" +
      "' (format parquet, partition_by dt); create external table p(n bigint) partitioned by (dt "
      "string) stored as parquet location '" +
      folder / "p" + "'");
  const std::string query = "select n from p where dt >= date_sub('2020-01-04', 1)";
  CHECK(sql(query) == "3");
  CHECK_HAS(sql("explain " + query), "Filters:");
  CHECK_HAS(sql("explain from read_parquet('" + folder / "p/*/*" +
                "', hive_types_autocast = false) where dt >= date_sub('2020-01-04', 1)"),
            "Scanning Files: 1/3");
}

TEST_CASE_FIXTURE(WithSql, "converted operators keep groups, headers, views and parameters") {
  sql("create table t as select '1' s, 2 n union all select '1.0', 3");
  CHECK(sql("select s + 1, s > 0, count(*) from t group by s + 1, s > 0 having s + 1 = '2' order "
            "by s + 1") == "2.0 true 2");
  CHECK(collect("select s + 1, s > 0, n in (1, 2), n div 2, ~n, coalesce(s, 0) from t").header ==
        "(s + 1) | (s > 0) | (n IN (1, 2)) | (n DIV 2) | ~(n) | COALESCE(s, 0)");
  CHECK(sql("create view v as select s * 2 from t where s between 0 and n; from v") == "2.0; 2.0");
  CHECK(sql("prepare p as select n + ? from t where s = ? and n in (?, 7); execute p('1', 1, 2)") ==
        "3.0");
  CHECK(sql("update t set n = s + n where s = 1 and n > '2.5'; select sum(n) from t") == "6");
  CHECK(sql("select count(s, nullif(n, 2)), count(distinct s, 1), count(s, n) over () from t group "
            "by s, n order by n") == "0 1 2; 1 1 2");
  CHECK(sql("select 1 div, `div` div 2, div - 1 from (select 5 div)") == "1 2 4");
  folder.write("a.csv", "1\n");
  CHECK(sql("from read_csv('" + folder / "a.csv" + "', header = false)") == "1");
  CHECK(sql("select count(*) from range(3000) where concat(rand()) between 0 and 1") == "3000");
}

TEST_CASE_FIXTURE(WithSql, "unix_timestamp() is one value for a statement") {
  CHECK(sql("select count(distinct unix_timestamp()), min(unix_timestamp() = "
            "unix_timestamp(current_timestamp())) from range(300000)") == "1 true");
}

TEST_CASE_FIXTURE(WithSql, "a number and a timestamp convert in the session's zone") {
  CHECK(sql("set TimeZone=Asia/Shanghai; select cast(1500 as timestamp), cast(timestamp "
            "'1970-01-01 08:00:02' as int)") == "1970-01-01 08:00:01.5 2");
}

TEST_CASE_FIXTURE(WithSql, "a char stays one in a table, and is never cut when it is printed") {
  CHECK(sql("create table t as select cast('a' as char(3)) c; insert into t values ('long'); "
            "select c, c = 'a' from t") == "a   true; long false");
  CHECK(sql("create table u(i int); insert into u select cast('2.7' as char(4)); from u") == "2");
}

}  // namespace udfkit::suite
