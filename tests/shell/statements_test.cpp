#include "support/sql.hpp"

namespace udfkit::suite {

TEST_CASE_FIXTURE(WithSql, "what the shell lacks of Hive's is refused by name") {
  sql("create table t as select 1 a");
  const std::pair<std::string, std::string> cases[] = {
      {"select 1 from t distribute by a sort by a", "DISTRIBUTE BY"},
      {"insert overwrite table t select 1", "INSERT OVERWRITE"},
      {"insert into table t partition (p = 1) select 1", "PARTITION (...)"},
      {"select transform(a) using 'cat' from t", "TRANSFORM"},
      {"from t map a using 'cat' as b", "MAP or REDUCE ... USING"},
      {"select a from t group by a with rollup", "WITH ROLLUP"},
      {"from t insert into u select a", "FROM ... INSERT"},
      {"select 1 limit 1, 2", "LIMIT offset, count"},
      {"select a from t minus select 1", "MINUS"},
      {"select current_date + 2 days", "interval without INTERVAL"},
      {"select interval '1-2' year to month", "INTERVAL ... YEAR TO MONTH"},
      {"select a from noop(on t partition by a)", "partitioned table function"},
      {"select input__file__name from t", "INPUT__FILE__NAME"},
      {"select grouping__id from t group by rollup (a)", "GROUPING__ID"},
      {"select a from t tablesample (50 percent)", "TABLESAMPLE by percent or size"},
      {"select a from t tablesample (1M) s", "TABLESAMPLE by percent or size"},
      {"select a from t tablesample (bucket 1 out of 2 on a)", "TABLESAMPLE (BUCKET ...)"},
      {"create table u like t", "CREATE TABLE LIKE"},
      {"create external table if not exists default.u like t location '/x'", "CREATE TABLE LIKE"},
      {"create table u stored as orc as select 1", "STORED AS"},
      {"create table u(a int) stored as orc", "ORC"},
      {"create table u(a int) skewed by (a) on (1)", "SKEWED BY"},
      {"create table u(a int, primary key (a) disable novalidate)", "DISABLE NOVALIDATE"},
      {"create external table u location '/x'", "CREATE EXTERNAL TABLE without columns"},
      {"create view v comment 'x' as select 1", "COMMENT on a view, or on a table without columns"},
      {"create materialized view v as select 1", "CREATE MATERIALIZED VIEW"},
      {"create index i on table t(a) as 'compact'", "CREATE INDEX ... ON TABLE"},
      {"create database d location '/x'", "CREATE DATABASE with COMMENT, LOCATION or DBPROPERTIES"},
      {"drop index i on t", "DROP INDEX ... ON"},
      {"drop table if exists t purge", "DROP ... PURGE"},
      {"truncate table t partition (p = 1)", "PARTITION (...)"},
      {"alter table t add columns (b int)", "ALTER TABLE ... ADD COLUMNS"},
      {"alter table t change a b int", "ALTER TABLE ... CHANGE"},
      {"alter table t add partition (p = 1)", "ALTER TABLE ... ADD PARTITION"},
      {"alter table t drop if exists partition (p = 1)", "ALTER TABLE ... DROP PARTITION"},
      {"alter table default.t set tblproperties ('a' = 'b')", "ALTER TABLE ... SET TBLPROPERTIES"},
      {"alter table t set location '/x'", "ALTER TABLE ... SET LOCATION"},
      {"alter table t concatenate", "ALTER TABLE ... CONCATENATE"},
      {"alter view v as select 1", "ALTER VIEW ... AS"},
      {"alter database d set owner user u", "ALTER DATABASE"},
      {"load data inpath '/x' into table t", "LOAD DATA without LOCAL INPATH"},
      {"analyze table t compute statistics", "ANALYZE TABLE"},
      {"describe formatted t", "DESCRIBE FORMATTED"},
      {"describe t a", "DESCRIBE of one column"},
      {"explain dependency select 1", "EXPLAIN DEPENDENCY"},
      {"show tables like 't*'", "SHOW TABLES with IN or a pattern"},
      {"show locks", "SHOW LOCKS"},
      {"show partitions t", "SHOW PARTITIONS"},
      {"lock table t shared", "LOCK TABLE"},
      {"grant select on table t to user u", "GRANT"},
      {"set role admin", "SET ROLE"},
      {"add archive a.zip", "ADD ARCHIVE"},
      {"reset", "RESET without a name"},
      {"dfs -ls /", "DFS"}};
  for (const auto& test : cases) {
    const std::string error = error_of([&] { sql(test.first); });
    CHECK_HAS(error, "Hive's " + test.second + " is not supported");
    CHECK_HAS(error, "`udfkit jar`");
  }
}

TEST_CASE_FIXTURE(WithSql, "TABLESAMPLE (n ROWS) takes the first rows") {
  sql("create table t stored as textfile as select i from range(500000) r(i)");
  CHECK(sql("select t.i from default.t tablesample (2 rows)") == "0; 1");
  CHECK(sql("select i from t tablesample (3 rows) where i > 1") == "2");
  CHECK(sql("select a.i, b.i from t tablesample (1 rows) a, t tablesample (2 rows) as b order by "
            "2") == "0 0; 0 1");
  CHECK(sql("select i, c from t tablesample (1 rows) lateral view explode(array(7)) v as c") ==
        "0 7");
}

TEST_CASE_FIXTURE(WithSql, "dropping a missing table or view succeeds") {
  CHECK(sql("drop table t; drop view v; drop table nowhere.t").empty());
  CHECK_FAILS(sql("create table t(a int); drop view t"), "Table");
}

TEST_CASE_FIXTURE(WithSql, "an alias needs no AS, and the keywords of types stay what they are") {
  CHECK(collect("select 1 value, upper('a') year, key name from (select 2 key)").header ==
        "value | year | name");
  CHECK(sql("select interval (1) day, 1::double precision, null is unknown, x like name, "
            "timestamp '2020-01-01'::timestamp without time zone from (select 'a' x, 'a' name)") ==
        "1 day 1.0 true true 2020-01-01 00:00:00");
  CHECK(sql("create table t(value timestamp(3), name float(10)); select distinct on (value) name "
            "from t")
            .empty());
}

}  // namespace udfkit::suite
