#include "support/sql.hpp"

namespace udfkit::suite {
namespace {

struct WithDatabase : WithSql {
  WithDatabase() {
    const std::string jar = " using jar " + plugin("tutorial") + ";";
    elsewhere("create database d; create function d.s as 'Strip'" + jar +
              "create function d.m as 'Mean'" + jar + "create function d.x as 'CsmExplode'" + jar);
  }
  void elsewhere(const std::string& script) const {
    const auto other = loader::Host({.home = folder / "home"}).start_session();
    for (const std::string_view statement : loader::split_script(script).statements)
      other->execute(loader::parse_statement(statement).value());
  }
  std::string build(const std::string& name) const {
    return folder.write("v.so", read_file(plugin(name)));
  }
};

}  // namespace

TEST_CASE_FIXTURE(WithDatabase, "another host's function works in every position") {
  CHECK(sql("select D.S(' a ') where d.s(' b') = 'b'") == "a");
  CHECK(sql("select d.m(distinct i % 2) from range(5) t(i) having d.m(i) = 2") == "0.5");
  CHECK(sql("select d.m(i) over (order by i) from range(2) t(i)") == "0.0; 0.5");
  CHECK(sql("select d.x('a|b') as (c)") == "a; b");
  CHECK(sql("select * from d.x('a|b')") == "a; b");
  CHECK(sql("select c from (select 'a|b' t) lateral view d.x(t) v as c") == "a; b");
  CHECK_FAILS(sql("select s(' a')"), "did you mean 'd.s'");
  CHECK(sql("use d; select s(' a')") == "a");
}

TEST_CASE_FIXTURE(WithDatabase, "views and prepared statements follow a replace") {
  elsewhere("create function d.v as 'Version' using jar " + build("version1"));
  sql("use d; create view default.w as select v(1); use default; prepare p as select d.v(1)");
  CHECK(sql("from w; execute p") == "version 1; version 1");
  build("version2");
  elsewhere("reload function d.v");
  CHECK(sql("from w; execute p") == "version 2; version 2");
  elsewhere("drop function d.v");
  CHECK_FAILS(sql("from w"), "d.v");
}

TEST_CASE_FIXTURE(WithDatabase, "a permanent function hides a built-in") {
  elsewhere("create function upper as 'Strip' using jar " + plugin("tutorial"));
  CHECK(sql("select upper(' a'), default.upper(' a'), duckdb.upper('a')") == "a a A");
}

TEST_CASE_FIXTURE(WithDatabase, "a database is a schema for tables") {
  sql("create table d.t as select 1; create table t as select 2");
  CHECK(sql("use d; from t; from default.t; use default; from t") == "1; 2; 2");
  sql("create database e; create table e.t(i int)");
  CHECK_FAILS(sql("drop database e"), "has tables or views");
  sql("drop table d.t");
  CHECK_FAILS(sql("drop database d"), "has 3 function(s)");
  CHECK(sql("use e; drop database e cascade; show databases; from t") == "d; default; 2");
  CHECK_FAILS(sql("from e.t"), "does not exist");
  CHECK_FAILS(sql("create database temp"), "choose another");
}

TEST_CASE_FIXTURE(WithDatabase, "a bare name never reaches another database's table") {
  sql("create table t as select 1 i; use d; drop table if exists t");
  for (const char* statement :
       {"from t", "insert into t values (2)", "delete from t", "alter table t add j int"})
    CHECK_FAILS(sql(statement), "does not exist");
  CHECK(
      sql("with t as (select 3) from t; from default.t; create temp table t as select 4; from t") ==
      "3; 1; 4");
}

TEST_CASE_FIXTURE(WithDatabase, "an index cannot hold what a replace would change") {
  CHECK_FAILS(sql("create table t(k string); create unique index i on t(d.s(k))"),
              "an index cannot call");
}

TEST_CASE_FIXTURE(WithDatabase, "beside a damaged metastore the rest still runs") {
  folder.write("home/metastore.json", "{");
  CHECK(sql("select upper(strip(' a'))") == "A");
  CHECK_FAILS(sql("select d.s(' a')"), "metastore.json is damaged");
}

TEST_CASE_FIXTURE(WithDatabase, "views and prepared statements follow a plugin as a whole") {
  for (const std::string scope : {"", "temporary "}) {
    sql("create " + scope + "plugin p using jar " + build("unit1"));
    sql("create or replace view v as select writer(i) w, unit_total(i) over () t from range(1) "
        "r(i);"
        "prepare q as select w, t, reader(0), version from v, unit_rows(0)");
    CHECK(sql("execute q") == "1 1 1 1");
    build("unit2");
    CHECK_HAS(sql("reload plugin p"), "newer: scalar (bigint) -> int; removed ");
    CHECK(sql("execute q") == "2 2 2 2");
    CHECK_FAILS(sql("select older(1)"), "there is no function 'older'");
    sql("drop plugin p");
  }
  CHECK(sql("create table plugin(a int); describe plugin").starts_with("a INTEGER"));
}

TEST_CASE_FIXTURE(WithDatabase, "a change of the catalog is refused inside a transaction") {
  sql("create table t(i int); begin; insert into t values (1)");
  for (const std::string& statement :
       {"create plugin p using jar " + plugin("unit1"), std::string("drop function d.s"),
        std::string("create database e"), "add jar " + plugin("unit1")})
    CHECK_FAILS(sql(statement),
                "cannot run inside a transaction, since ROLLBACK would not undo it");
  CHECK(sql("set a=b; show plugins; show databases; commit; select i, d.s(' a') from t") ==
        "d; default; 1 a");
}

TEST_CASE_FIXTURE(WithDatabase, "shared data is built once for a view and all its queries") {
  sql("set threads=1; create plugin s using jar " + plugin("sharing") +
      ";"
      "create view v as select shared_data('a', 1) from range(1) where shared_too('a', 1) != ''");
  CHECK(sql("from v; from v; select shared_data('b', 1)") == "a 1; a 1; b 2");
}

TEST_CASE_FIXTURE(WithDatabase, "what is stored follows a temporary build of its plugin") {
  sql("create plugin p using jar " + plugin("unit1") +
      ";"
      "create view v as select reader(1) r, (select unit_total(1)) t, version from unit_rows(1);"
      "create view gone as select older(1); create table t(a int, b int default reader(1));"
      "create temporary plugin trial using jar " +
      plugin("unit2"));
  CHECK(sql("insert into t(a) values (writer(1)); from t, v") == "2 2 2 2 2");
  CHECK_FAILS(sql("from gone"), "the temporary plugin trial has no function older");
  CHECK(sql("select reader(1), `default`.Reader(1)") == "2 1");
  CHECK(sql("drop plugin trial; from v") == "1 1 1");
}

}  // namespace udfkit::suite
