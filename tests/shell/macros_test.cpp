#include "support/sql.hpp"

namespace udfkit::suite {

TEST_CASE_FIXTURE(WithSql, "a macro converts its arguments as a cast does") {
  sql("create temporary macro m(x int) x + 1");
  CHECK(sql("select m(1), M(null), m(2.7), m('3.9'), m('x'), m(true)") == "2 NULL 3 4 NULL 2");
  CHECK(collect("select m(1)").header == "m(1)");
  CHECK_FAILS(sql("select m(array(1))"), "a macro's parameter is INTEGER");
  const std::array<std::string, 4> cases[] = {
      {"string", "concat(x, '|', x)", "1e7", "1.0E7|1.0E7"},
      {"decimal(5,2)", "x", "1.239", "1.24"},
      {"decimal(5,2)", "x", "12345", "NULL"},
      {"varchar(2)", "x", "'abc'", "ab"},
      {"char(4)", "concat(x, '|')", "'ab '", "ab|"},
      {"date", "x < current_date", "'2020-01-02'", "true"},
      {"array<string>", "x[0]", "array(1.5, 2)", "1.5"},
      {"map<string,int>", "x['a']", "map('a', 1)", "1"},
      {"struct<a:int,b:string>", "x.a + 1", "named_struct('b', 1, 'a', 'x')", "2"},
      {"array<struct<a:int>>", "x[0].a", "array(named_struct('c', '7'))", "7"}};
  for (const auto& test : cases) {
    CHECK(sql("create temporary macro u(x " + test[0] + ") " + test[1] + "; select u(" + test[2] +
              ")") == test[3]);
  }
}

TEST_CASE_FIXTURE(WithSql, "a macro's argument is evaluated once") {
  sql("create temporary macro zero(x double) x - x;"
      "create temporary macro pair(x double, y double) zero(x) + zero(y) + x - x;"
      "create temporary macro one(x double) case when x < 0.5 then x < 0.5 else x >= 0.5 end");
  CHECK(sql("select max(abs(zero(rand()))), max(abs(pair(rand(), rand(1)))), min(one(rand())), "
            "max(zero((select i + 1))) from range(5000) r(i)") == "0.0 0.0 true 0.0");
  sql("create temporary macro twice(x double) array(x, x);"
      "create temporary macro noisy(x double) x + x + rand(1)");
  CHECK(difference("select twice(rand(7))[1] from range(3000)",
                   "select rand(7) from range(3000)") == "0");
  CHECK(difference("select noisy(i * 2) from range(9) r(i)",
                   "select i * 4 + rand(1) from range(9) r(i)") == "0");
  CHECK_FAILS(sql("select noisy(rand())"), "argument twice");
}

TEST_CASE_FIXTURE(WithSql, "a macro captures no name, and works wherever an expression does") {
  sql("create temporary macro minus(x int, y int) x - y;"
      "create temporary macro swapped(x int, y int) minus(y, x) * minus(x + y, x + y - 1);"
      "create temporary macro same(a string, b string) a = b;"
      "create table t as select 1 x, 10 y union all select 2, 10");
  CHECK(sql("select minus(y, x), swapped(x, y), minus(minus(y, x), x) from t order by x") ==
        "9 9 8; 8 8 6");
  CHECK(sql("select minus(y, 1), swapped(sum(x), count(*)) from t group by minus(y, 1)") == "9 -1");
  CHECK(sql("select list_transform([1, 2], x -> swapped(x + 1, y)) from t limit 1") == "[8,7]");
  CHECK(sql("select (select swapped(t.x + 1, u.y) from t u limit 1) from t order by 1") == "7; 8");
  CHECK_HAS(sql("explain select 1 from t join t u on same(t.x, u.x)"), "HASH_JOIN");
  CHECK(sql("prepare p as select swapped(?, 5); execute p('2')") == "3");
}

TEST_CASE_FIXTURE(WithSql, "macros and views keep the macros that they were made with") {
  sql("create temporary macro m(x string) upper(strip(x));"
      "create temporary macro n(x string) m(x) || '!';"
      "create view v as select n(' a ');"
      "create temporary macro m(x string) x");
  CHECK(sql("select m('a'), n(' a ')") == "a A!");
  CHECK(sql("create temporary function upper as 'kinds.Describe'; select n('a')") == "A!");
  sql("drop temporary macro m; drop temporary macro if exists n; drop temporary macro n");
  CHECK(sql("from v") == "A!");
  CHECK_FAILS(sql("select m('a')"), "there is no function 'm'");
}

TEST_CASE_FIXTURE(WithSql, "a macro shares its name with functions") {
  for (const std::string name : {"lower", "trim", "if", "count", "explode", "strip", "string"}) {
    CHECK(sql("create temporary macro " + name + "(x string) x || '!'; select " + name +
              "('A'); drop temporary macro " + name) == "A!");
  }
  CHECK(sql("create temporary macro lower(x string) lower(x) || '!'; select lower('A'), "
            "duckdb.lower('A')") == "a! a");
  CHECK(sql("drop temporary function lower; select lower('A')") == "a");
  sql("create temporary macro f(x string) x");
  CHECK(sql("show functions like 'f'") == "f");
  CHECK(sql("describe function extended f") ==
        "There is no documentation for function 'f'; Macro:f(x string) x; Function type:TEMPORARY");
  CHECK_FAILS(sql("drop function f"), "use DROP TEMPORARY MACRO");
  CHECK(sql("create temporary function f as 'tutorial.Strip'; select f(' a ')") == "a");
  CHECK(sql("create temporary macro f(x string) f(x) || '!'; select f(' a ')") == "a!");
  CHECK_FAILS(sql("drop temporary macro f; select f('a')"), "there is no function 'f'");
  CHECK(sql("create temporary macro d(x) as x + 1; select d(1), d('2')") == "2 3.0");
  CHECK_FAILS(sql("drop temporary macro d; select d(1)"), "there is no function 'd'");
}

TEST_CASE_FIXTURE(WithSql, "a bad macro is refused when it is made") {
  for (const auto& test : {std::pair{"(x int) x + y", "has no parameter y"},
                           {"(x int, y int) x", "does not use its parameter y"},
                           {"(x int, X int) x", "two parameters named x"},
                           {"(x) x", "expected a type"},
                           {"(x nosuch) x", "nosuch"},
                           {"(x int)", "expected the macro's expression"},
                           {"(x int) x) or (x", "was not opened"},
                           {"(x int) x from t", "syntax error"},
                           {"(x int) sum(x)", "aggregates"},
                           {"(x int) (select x)", "no subquery"},
                           {"(x array<int>) explode(x)", "is a table function"},
                           {"(x int) size(x)", "size(int)"},
                           {"(x int) u(x)", "there is no function 'u'"}})
    CHECK_FAILS(sql(std::string("create temporary macro u") + test.first), test.second);
  sql("create temporary macro m(x int) x");
  CHECK_FAILS(sql("select m(1, 2)"), "takes 1 argument(s), but got 2");
  CHECK_FAILS(sql("select m(distinct 1)"), "m is a macro");
  CHECK_FAILS(sql("select m(1) over ()"), "m is a macro");
  CHECK_FAILS(sql("create temporary macro r() rand(); select r(), count(*) group by all"),
              "GROUP BY ALL");
  const auto double_it = [&] {
    for (int count = 0; count < 30; ++count) sql("create temporary macro m(x int) m(x) + m(x)");
  };
  CHECK_FAILS(double_it(), "too large");
}

}  // namespace udfkit::suite
