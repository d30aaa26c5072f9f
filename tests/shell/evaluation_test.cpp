// How often, and for which rows, the shell evaluates a call.
#include "support/sql.hpp"

namespace udfkit::suite {

TEST_CASE_FIXTURE(WithSql, "an operand is evaluated once") {
  for (const std::string coin : {"cast(rand() * 2 as int)", "ticket(i) % 2",
                                 "sequence_number() % 2", "(select ticket(i) % 2)"}) {
    for (const std::string test :
         {"case @ when 0 then true when 1 then true end", "@ in (0, 1)", "@ not in (2, 3)",
          "@ between 0 and 1", "nullif(@, 0) is distinct from 0"}) {
      const std::string filled = std::string(test).replace(test.find('@'), 1, coin);
      INFO(filled);
      CHECK(sql("select count(*) from range(3000) t(i) where " + filled) == "3000");
      CHECK(sql("select count(*) filter (where b) from (select " + filled +
                " b from range(3000) t(i))") == "3000");
    }
  }
  CHECK(sql("select count(*) from range(100) where sequence_number() between 11 and 30") == "20");
}

TEST_CASE_FIXTURE(WithSql, "two draws of a random number are two") {
  const std::string share = "select round(count(*) / 25000) from range(100000) t(i) where ";
  CHECK(sql(share + "rand() < 0.5 and rand() < 0.5") == "1.0");
  CHECK(sql(share + "(rand() < 0.5 and i >= 0) or (rand() < 0.5 and i >= -1)") == "3.0");
  CHECK_FAILS(sql("select cast(rand() * 2 as int) k, count(*) from range(9) group by all"),
              "would leave out k");
}

TEST_CASE_FIXTURE(WithSql, "a stateful call in WHERE sees the joined rows") {
  const std::string joined = "select count(*) from range(50000) a(i), range(50000) b(j) where ";
  CHECK(sql(joined + "sequence_number() <= 2 and i = j") == "2");
  CHECK(sql(joined + "i = j and rand(1) < 2") == "50000");
  // The first number of this seed is 0.73, and the second 0.41.
  CHECK(sql("from range(3) t(i) where i > 0 and rand(1) > 0.5") == "1");
}

TEST_CASE_FIXTURE(WithSql,
                  "a join does not shuffle a sorted subquery for a call that sees its order") {
  const std::string sorted = "(from range(4) t(i) order by i desc)";
  for (const std::string& rows :
       {sorted + " where i in (from range(100))", sorted + " left join (select 2 j) on i = j",
        "range(100) u(j) join " + sorted + " on i = j",
        sorted + " where exists (from range(9) u(j) where j = i)",
        "(select i, rank() over (order by i) r from " + sorted + ") where r > 0"}) {
    INFO(rows);
    CHECK(sql("select collect_list(i) from " + rows) == "[3,2,1,0]");
    CHECK(sql("select i, sequence_number() from " + rows + " order by 2") == "3 1; 2 2; 1 3; 0 4");
    CHECK(sql("select t from (select i from " + rows + ") lateral view running(i) v as t") ==
          "3; 5; 6; 6");
  }
  CHECK(sql("with c as (from range(600000) t(i) order by i desc) select a = list_reverse_sort(a) "
            "from "
            "(select collect_list(i) a from c) where (select count(*) from c) > 0") == "true");
}

TEST_CASE_FIXTURE(WithSql, "a call that Hive would skip is skipped") {
  sql("create table t as from (values ('error', 1), ('fine', null)) v(s, n)");
  for (const std::string value :
       {"nvl(n, throw(s) + 1)", "coalesce(n, throw(s) + 1, throw(s))", "if(n = 1, 1, throw(s) + 1)",
        "cast(s = 'error' or throw(s) = 0 as int)",
        "cast(not (s != 'error' and throw(s) = 1) as int)"}) {
    INFO(value);
    CHECK(sql("select " + value + " from t") == "1; 1");
  }
  CHECK(sql("select s from t where s like '%n%' and throw(s) = 0") == "fine");
  CHECK(sql("select count(*) from t where s like '%rr%' or throw(s) in (0, 1, 2, 3, 4, 5, 6)") ==
        "2");
  CHECK(sql("select null and throw('fine') = 1, null or throw('fine') = 1") == "false NULL");
  CHECK_FAILS(sql("select s from t where n = 1 and throw(s) = 0"), "as asked");
}

TEST_CASE_FIXTURE(WithSql, "a stateful call sees every row in order, wherever it stands") {
  sql("create table t as from range(300000) t(i)");
  const std::string numbered = "(select i, sequence_number() n from t)";
  CHECK(sql("select count(*) from " + numbered + " where n = i + 1") == "300000");
  CHECK(sql("select n from " + numbered + " where i = 250000") == "250001");
  CHECK(sql("select n from " + numbered + " join (select 7 i) using (i)") == "8");
  CHECK(sql("select i from t where i % 2 = 1 and sequence_number() = 4") == "3");
  CHECK(sql("select max(case when i = 9 then sequence_number() end) from t") == "10");
  CHECK(sql("select count(distinct n) from (select sequence_number() n from (from t union all from "
            "t))") == "600000");
  CHECK(sql("select max(sequence_number()), sum(sequence_number()) filter (where i < 2) from t") ==
        "300000 3");
  CHECK(sql("update t set i = sequence_number(); select min(i), count(distinct i) from t")
            .ends_with("1 300000"));
}

TEST_CASE_FIXTURE(WithSql, "where a stateful call could miss rows, it is refused") {
  for (const std::string query :
       {"from range(3) a(i) left join range(3) b(j) on i + j < sequence_number()",
        "select list_transform([1, 2], x -> x + sequence_number())",
        "select (select max(sequence_number()) from range(3) b(j) where j < i) from range(3) a(i)",
        "create table d(a bigint check (a < sequence_number())); insert into d values (0)",
        "with recursive r(n) as (select 1::bigint union all select total from r lateral view "
        "running(n) v as total where n < 9) from r"}) {
    INFO(query);
    CHECK_FAILS(sql(query), "keeps state between rows");
  }
}

TEST_CASE_FIXTURE(WithSql, "collect_list keeps the order of a sorted subquery at any size") {
  CHECK(sql("select count(*) from (select collect_list(i) = list(i order by i desc) same from "
            "(from range(600000) t(i) order by i desc) group by i % 3) where same") == "3");
}

TEST_CASE_FIXTURE(WithSql, "Hive's casts hold on every path into a table") {
  const std::string csv = folder.write("n.csv", "2.7\n");
  const std::string json = folder.write("n.json", R"({"a": 2.7})");
  for (const std::string& path : std::vector<std::string>{
           "insert into t values (2.7)", "insert into t select 2.7d",
           "insert into t values ('2.7')", "insert into t default values",
           "insert into t values (0); update t set a = 2.7",
           "prepare p as insert into t values (?); execute p(2.7)",
           "merge into t using (select 2.7 v) on false when not matched then insert values (v)",
           "copy t from '" + csv + "'", "copy t from '" + folder.write("h.csv", "n\n2.7\n") + "'",
           "copy t from '" + folder.write("b.csv", "2.7\nx\n") + "' (ignore_errors, header false)",
           "copy t(a) from '" + json + "'",
           "create or replace table t as select 2.7 a; alter table t alter a type int",
           "create or replace table t as select '2.7' a; alter table t alter a type int"}) {
    INFO(path);
    sql("create or replace table t(a int default 2.7);" + path);
    CHECK(sql("from t") == "2");
  }
  sql("create table n(a array<int>, m map<string,int>, s array<string>, d double); insert into n "
      "select array('-2.7'), map('k', 2.7), array(1e7, null), 1e7; alter table n alter d type "
      "string");
  CHECK(sql("from n") == R"([-2] {"k":2} ["1.0E7",null] 1.0E7)");
  CHECK_FAILS(sql("create table words(word string); copy words from '" + csv + "'"),
              "HEADER true or false");
  CHECK_FAILS(sql("insert into t values ('1e3')"), "the text '1e3' is no INTEGER");
}

TEST_CASE_FIXTURE(WithSql, "a qualified call never takes a column as its first argument") {
  CHECK_FAILS(sql("select t.strip() from (select ' a' t)"), "there is no function 't.strip'");
  CHECK_FAILS(sql("select t.concat('b') from (select 'a' t)"), "there is no function 't.concat'");
}

TEST_CASE_FIXTURE(WithSql, "a view follows a function whose result type has changed") {
  sql("create temporary function f as 'Strip'; create view v as select f('a') c; create view w as "
      "from v");
  sql("create temporary function f as 'kinds.Throw'");
  CHECK(sql("select c, typeof(c) from w") == "0 INTEGER");
}

}  // namespace udfkit::suite
