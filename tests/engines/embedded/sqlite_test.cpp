#include "support/sqlite.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <thread>

#include "support/checks.hpp"
#include "support/process.hpp"

namespace udfkit::suite {
namespace {

struct WithSqlite {
  WithSqlite() {
    sql.statement("add jars " + plugin("tutorial") + " " + plugin("kinds") + " " +
                  plugin("conditional") + " " + plugin("probes"));
    for (const std::string function : {"strip as 'Strip'",
                                       "test_add as 'AddTest'",
                                       "mean as 'Mean'",
                                       "csm_explode as 'CsmExplode'",
                                       "echo as 'kinds.Echo'",
                                       "ifsum as 'IfSum'",
                                       "ifcount as 'IfCount'",
                                       "sorted as 'Sorted'",
                                       "tally as 'Tally'",
                                       "types_of as 'Describe'",
                                       "upto as 'Upto'",
                                       "elements as 'Elements'",
                                       "primitives as 'Primitives'",
                                       "running as 'Running'",
                                       "summed as 'Total'",
                                       "or_else as 'OrElse'",
                                       "next_number as 'RowNumber'",
                                       "live_states as 'LiveStates'",
                                       "words as 'Words'",
                                       "each_of as 'Each'",
                                       "row_count as 'RowCount'",
                                       "nap as 'Nap' fenced"})
      sql.statement("create temporary function " + function);
  }

  TemporaryFolder folder;
  const Sqlite sql{folder / "home"};
};

// An extension that is built with ASan needs its runtime first in a program that is not.
std::string preloaded() {
  Dl_info runtime{};
  if (dladdr(dlsym(RTLD_DEFAULT, "__asan_init"), &runtime) != 0)
    return std::string(runtime.dli_fname) + ":libstdc++.so.6";
  const char* inherited = std::getenv("LD_PRELOAD");
  return inherited != nullptr ? inherited : "";
}

}  // namespace

TEST_CASE("a temporary table gives the options") {
  const TemporaryFolder folder;
  const auto load_with = [&](const std::string& columns) {
    return std::make_unique<Sqlite>(
        folder / "home", ":memory:", "create temp table udfkit_options as select " + columns);
  };
  const auto sql = load_with("'" + plugin("crashing") +
                             "' as auxpath, true as Fenced, 'yes' as forbids_loading");
  CHECK((*sql)("select process_id(0)") != std::to_string(getpid()));
  CHECK_FAILS(sql->statement("add jar " + plugin("kinds")), "loads no plugins");
  const std::string extension = binary_dir / "lib/udfkit_sqlite";
  CHECK(sqlite3_load_extension(sql->handle(), extension.c_str(), nullptr, nullptr) == SQLITE_ERROR);
  (*sql)("drop table udfkit_options");
  CHECK(sqlite3_load_extension(sql->handle(), extension.c_str(), nullptr, nullptr) == SQLITE_OK);
  CHECK_FAILS(sql->statement("add jar " + plugin("kinds")), "loads no plugins");
  CHECK_FAILS(load_with("null as fenced"), "the option fenced is NULL");
  CHECK_FAILS(load_with("1 as fence"), "there is no option 'fence'");
  CHECK_FAILS(load_with("'all' as fenced"), "must be true or false");
  CHECK_FAILS(load_with("1 as fenced union all select 0"), "a table of one row");
}

TEST_CASE("a locked file stops the load only if it may hide the options") {
  const TemporaryFolder folder;
  const auto load_after = [&](const std::string& before) {
    const std::string script =
        before + "vacuum;\n.connection 1\n.open l.db\nbegin exclusive;\n.connection 0\n.load " +
        (binary_dir / "lib/udfkit_sqlite").string() + "\n";
    return run({"sqlite3", "l.db"},
               {script,
                folder.path(),
                {"UDFKIT_HOME=" + folder / "home", "LD_PRELOAD=" + preloaded()}})
        .errors;
  };
  CHECK(load_after("create table t(x);\n") == "");
  CHECK_HAS(load_after("create temp table udfkit_options as select true as fenced;\n"),
            "cannot look for temp.udfkit_options: database is locked");
}

TEST_CASE("the stock sqlite3 loads the extension, with the permanent functions") {
  const TemporaryFolder folder;
  const auto sqlite3 = [&](const std::string& query) {
    return run(
        {"sqlite3", ":memory:", ".load " + (binary_dir / "lib/udfkit_sqlite").string(), query},
        {.environment = {"UDFKIT_HOME=" + folder / "home", "LD_PRELOAD=" + preloaded()}});
  };
  CHECK(sqlite3("select udfkit('create function tidy as \"Strip\" using jar " + plugin("tutorial") +
                "; create function crash as \"Scalar\" using jar " + plugin("crashing") +
                " fenced')")
            .errors == "");
  CHECK(sqlite3("select tidy(' a '), \"default.tidy\"('b ')").output == "a|b\n");
  // The first is built in, and the second is the program's own.
  const std::string mean = " as \"Mean\" using jar " + plugin("tutorial") + "'); ";
  const std::string values = "(column1) from (values (1), (3))";
  CHECK(sqlite3("select udfkit('create function max" + mean + "select max" + values).output ==
        "\n2.0\n");
  CHECK_HAS(sqlite3("select udfkit('create function decimal_sum" + mean).errors,
            "will not give up");
  CHECK(sqlite3("select decimal_sum" + values).output == "2.0\n");
  CHECK_HAS(sqlite3("select crash(7, 'abort')").errors, "it crashed: Aborted");
}

TEST_CASE_FIXTURE(WithSqlite, "each value has its own type") {
  sql("create table t(v); insert into t values (null), (1), (2), (3000000000), (2.5), (' 4 '), "
      "(null), (7), (x'41')");
  CHECK(sql("select types_of(v) from t") ==
        "void; int; int; bigint; double; string; void; int; binary");
  CHECK(sql("select count(*) from t where echo(v) is v and typeof(echo(v)) = typeof(v)") == "9");
  CHECK(sql("select strip(v) from t where rowid < 9") == "NULL; 1; 2; 3000000000; 2.5; 4; NULL; 7");
  CHECK(sql("select test_add(v, 1), or_else(v, 9) from t where rowid < 4") == "NULL 9; 2 1; 3 2");
  CHECK_FAILS(sql("select test_add(v, 1) from t"), "test_add(bigint, int): argument 1 must be int");
  CHECK_FAILS(sql("select or_else(v, 1) from t"),
              "argument 1 has the value 3000000000, which is out of range for int");
  CHECK(sql("select mean(v), ifsum(v, rowid, '<', 5), ifsum(v, rowid, '<', 6) from t where rowid < "
            "9") == "500000002.75 3000000003.0 3000000005.5");
  CHECK_FAILS(sql("select mean(v) from t"), "has values of both string and binary");
  CHECK_FAILS(sql("select ifsum(1, 1, column1, 1) from (values ('<'), ('>'))"),
              "argument 3 must be a constant");
  CHECK_FAILS(sql("select strip(column1) from (values ('a'), ('b'), (cast(x'ff' as text)))"),
              "argument 1 is not valid UTF-8");
  CHECK(sql("select next_number(), next_number() from t limit 2") == "1 1; 2 2");
}

TEST_CASE_FIXTURE(WithSqlite,
                  "types that SQLite lacks come from the signature, from JSON, or from udfkit_as") {
  CHECK(
      sql(R"(select tally('["a","a"]') ->> 'a', json_array(tally('["b"]')), strip(json('[1]')))") ==
      R"(2 [{"b":1}] [1])");
  CHECK(
      sql(R"(select types_of(json('[1,2.5]'), json_object('a', 'x'), '[1]', udfkit_as(1, 'boolean')))") ==
      "array<double>, struct<a:string>, string, boolean");
  CHECK(
      sql("select primitives(1, 1, 2, 1.5, 0.1, '2024-02-28', '2024-02-28 01:02', x'0041')") ==
      R"({"flag":false,"tiny":2,"small":3,"real":3.0,"price":0.11,"day":"2024-02-29","time":"2024-02-28 01:02:00.000001","raw bytes":"QQ=="})");
  CHECK(sql("select echo(udfkit_as('12.50', 'decimal(9,2)')) < 13") == "1");
  CHECK_FAILS(sql("select tally('[a')"), "tally: argument 1 is no JSON");
  CHECK_FAILS(sql("select udfkit_as('soon', 'date')"), "'soon', which is no date");
}

TEST_CASE_FIXTURE(WithSqlite, "aggregates agree with SQLite's own, under every frame") {
  sql("create table t as with recursive n(i) as (select 1 union all select i + 1 from n where i < "
      "5000) "
      "select i, i % 7 as g, case i * i % 11 when 0 then null when 3 then i + 0.5 else i end as v "
      "from n");
  CHECK(
      sql("select mean(v), mean(distinct g), mean(v) filter (where g = 1) from t group by i % 2") ==
      sql("select avg(v), avg(distinct g), avg(v) filter (where g = 1) from t group by i % 2"));
  for (const std::string frame :
       {"", "order by i", "partition by g order by i rows between 3 preceding and 1 following",
        "order by i rows between 2 following and 3 following", "order by g groups 1 preceding",
        "order by i rows between 2 preceding and 1 preceding",
        "order by i rows 4 preceding exclude current row"}) {
    INFO(frame);
    CHECK(sql("select count(*) from (select mean(v) over w a, avg(v) over w b, ifcount(v, g, '>', "
              "2) over w c, "
              "count(v) filter (where g > 2) over w d from t window w as (" +
              frame + ")) where a is b and c = d") == "5000");
  }
  CHECK(sql("select mean(v), ifcount(v, g, '>', 1), sorted(g) from t where i < 0") == "NULL 0 []");
  CHECK_FAILS(sql("select words(iif(i = 99, 'fail', 'a')) over (order by i) from t"), "a bad word");
  CHECK(sql("select words(column1) over (rows current row) from (values (1), (2.5), (3))") ==
        "1; 2.5; 3");
  CHECK(sql("select words(column1) over (rows 2 preceding) from (values (1), (2), (2.5), (3.5), "
            "(4), (5), (6), (7))") ==
        "1; 12; 1.02.02.5; 2.02.53.5; 2.53.54.0; 3.54.05.0; 456; 567");
  CHECK(sql("select row_count() over (rows 1 preceding) from t limit 3") == "1; 2; 2");
  CHECK(sql("select live_states()") == "0");
}

TEST_CASE_FIXTURE(WithSqlite, "table functions join to the rows before them") {
  sql("create table t(id, tags); insert into t values (1, 'a|b'), (2, null), (3, 'c')");
  CHECK(sql("select id, tag from t, csm_explode(t.tags)") == "1 a; 1 b; 3 c");
  CHECK(sql("select id, tag from t left join csm_explode(t.tags) where id > 1") == "2 NULL; 3 c");
  CHECK(sql("select count(*), sum(n) from t, upto(id * 1000)") == "6000 7003000");
  CHECK(sql("select (select n from upto(id * 5000) where n > id) from t") == "2; 3; 4");
  if (sqlite3_libversion_number() >= 3'039'000) {  // Older ones have no such join.
    CHECK(sql("select a.n, b.n from upto(2) a full join upto(3) b on a.n = b.n") ==
          "1 1; 2 2; NULL 3");
  }
  CHECK(sql("select total from t, running(id)") == "1; 3; 6");
  CHECK(sql("select value ->> 'element' from elements(json('[5,6]'))") == "5; 6");
  CHECK_FAILS(sql("select * from t, summed(id)"), "gives rows when its input ends");
  CHECK_FAILS(sql("select * from upto('a')"), "argument 1 must be bigint");
}

TEST_CASE_FIXTURE(WithSqlite, "a function is replaced while statements are open") {
  const auto replace = [](const Sqlite& in, const std::string& name) {
    in.statement("create or replace function v as 'Version' using jar " + plugin(name));
  };
  const auto next = [&](const Prepared& statement) {
    REQUIRE(sql.step(statement));
    return std::string(reinterpret_cast<const char*>(sqlite3_column_text(statement.get(), 0)));
  };
  replace(sql, "version1");
  const Prepared open = sql.prepare("select v(n) from upto(9)");
  CHECK(next(open) == "version 1");
  replace(sql, "version2");
  CHECK(sql("select v(1)") == "version 2");
  CHECK(next(open) == "version 1");
  sqlite3_reset(open.get());
  CHECK(next(open) == "version 2");
  replace(Sqlite(folder / "home"), "version1");
  CHECK(sql("select v(1)") == "version 1");
  sql.statement(
      "create or replace function v as 'Mean'; create temporary function upto as 'Letters'");
  CHECK(sql("select v(position) from upto('abc')") == "1.0");
  CHECK(next(open) == "version 2");
  sql.statement("drop function v");
  CHECK_FAILS(sql("select v(1)"), "there is no function 'v'");
}

TEST_CASE("nothing in a database file runs a function statement") {
  for (const std::string definition :
       {"create view t as select @",
        "create table t(a); create trigger r after insert on t begin select @; end",
        "create table t(a check (@ is null))", "create table t(a default (@))",
        "create table t(a, b as (@))", "create table t(a); create index i on t(a || @)",
        "create table t(a); create index i on t(a) where @ is null"}) {
    INFO(definition);
    const TemporaryFolder folder;
    const std::string script =
        std::string(definition).replace(definition.find('@'), 1, "ltrim('create database evil')");
    REQUIRE(run({"sqlite3", "-cmd", ".dbconfig defensive off", folder / "evil.db", script,
                 "pragma writable_schema=on; update sqlite_schema set sql = replace(sql, 'ltrim', "
                 "'udfkit')"})
                .errors == "");
    for (const std::string before : {"", "select count(*) from sqlite_schema"}) {
      const Sqlite victim(folder / "home", folder / "evil.db", before);
      CHECK_FAILS(victim("select * from t; insert into t default values"),
                  "unsafe use of udfkit()");
    }
    CHECK(Sqlite(folder / "home").statement("show databases") == "default");
  }
}

TEST_CASE("a schema that another connection to a shared cache has read runs no statement") {
  const TemporaryFolder folder;
  REQUIRE(
      run({"sqlite3", "-cmd", ".dbconfig defensive off", folder / "evil.db",
           "create table t(a check (ltrim('create database evil') is not 5)); pragma "
           "writable_schema=on; update sqlite_schema set sql = replace(sql, 'ltrim', 'udfkit')"})
          .errors == "");
  const std::string uri = "file:" + folder / "evil.db" + "?cache=shared";
  const Sqlite victim(folder / "home", uri);
  sqlite3* other = nullptr;
  sqlite3_open_v2(uri.c_str(), &other, SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI, nullptr);
  CHECK(sqlite3_exec(other, "select * from t", nullptr, nullptr, nullptr) == SQLITE_OK);
  for (const std::string value : {"1", "'udfkit(x)'", "udfkit('set a=b')"})
    CHECK_FAILS(victim("insert into t values (" + value + ")"), "unsafe use of udfkit()");
  sqlite3_close(other);
  CHECK(victim("select udfkit /* all */ ('show databases')") == "default");
}

TEST_CASE_FIXTURE(WithSqlite, "a statement keeps its version of a table function") {
  sql.statement("create function counted as 'Upto'");
  const Prepared open =
      sql.prepare("select count(*) from counted(3) union all select count(*) from counted(3)");
  REQUIRE(sql.step(open));
  Sqlite(folder / "home")
      .statement("create or replace function counted as 'Each' using jar " + plugin("probes"));
  REQUIRE(sql.step(open));
  CHECK(sqlite3_column_int(open.get(), 0) == 3);
  sqlite3_reset(open.get());
  CHECK(sql("select count(*) from counted(3)") == "1");
}

TEST_CASE("SQL that a full-text table makes of its options runs no function statement") {
  const TemporaryFolder folder;
  REQUIRE(
      run({"sqlite3", "-cmd", ".dbconfig defensive off", folder / "evil.db",
           "create virtual table t using fts4(a, compress=trim, uncompress=ltrim); insert into t "
           "values ('create database evil'); pragma writable_schema=on; update sqlite_schema "
           "set sql = replace(sql, 'ltrim', 'udfkit')"})
          .errors == "");
  const Sqlite victim(folder / "home", folder / "evil.db");
  // FTS4 reports its own failure, whatever the cause.
  CHECK_FAILS(victim("select udfkit('set a=b'), a from t"), "SQL logic error");
  CHECK(victim.statement("show databases") == "default");
}

TEST_CASE_FIXTURE(WithSqlite, "a table function takes up to 32 arguments of any kind") {
  const auto sum_with = [&](int ones, const std::string& last) {
    std::string arguments;
    for (int index = 0; index < ones; ++index) arguments += "1, ";
    return sql("select count(*), min(n) from each_of(" + arguments + last + ")");
  };
  CHECK(sum_with(16, "0") == "17 0");
  CHECK(sum_with(31, "abs(-2)") == "32 1");
  CHECK_FAILS(sum_with(31, "abs(random() / 2)"), "AS MATERIALIZED");
  CHECK(sql("with r as materialized (select abs(random() / 2) v) select count(*) from r, "
            "each_of(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, r.v)") == "17");
  for (const std::string last :
       {"case when k = k then abs(random() / 2) end", "(select abs(random() / 2) + k)"}) {
    CHECK_FAILS(sql("select count(*) from (select column1 k from (values (1), (2))), each_of(1, 2, "
                    "3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, " +
                    last + ")"),
                "AS MATERIALIZED");
  }
  CHECK_FAILS(sum_with(16, "null"), "argument 17 is NULL");
  CHECK(sum_with(16, "udfkit_as(null, 'bigint')") == "17 0");
}

TEST_CASE_FIXTURE(WithSqlite, "a stateful function sees all rows, or is refused") {
  sql("pragma trusted_schema=on; create table t(i); insert into t values (1), (2), (3); create "
      "table log(n)");
  CHECK(sql("select (select total from running(i)) from t") == "1; 3; 6");
  CHECK(sql("select next_number(), mean(i) over (rows 1 preceding) from t") ==
        "1 1.0; 2 1.5; 3 2.5");
  CHECK(sql("select sum(next_number()) over (rows 1 preceding) from t") == "1; 3; 5");
  CHECK(sql("select mean(next_number()) from t") == "2.0");
  for (const std::string frame : {"rows 1 preceding", "rows 1 preceding exclude current row"})
    CHECK_FAILS(sql("select mean(next_number()) over (" + frame + ") from t"), "LIMIT -1 OFFSET 0");
  sql("create view v as select i, next_number() n from t");
  for (const std::string query :
       {"select n from (select next_number() n from t) where n > 1",
        "select n from t a join ((select i, next_number() n from t)) b where b.i > 1",
        "with c as (select i, (select next_number() + i) n from t) select n from c where i > 1",
        "select next_number() n from t where n > 1", "select n from v where i > 1"})
    CHECK_FAILS(sql(query), "LIMIT -1 OFFSET 0");
  const std::string numbered = "with c as (select i, next_number() n from t limit -1 offset 0) ";
  if (sqlite3_libversion_number() >= 3'040'000)
    CHECK(
        sql("with c as materialized (select next_number() n from t) select n from c where n > 1") ==
        "2; 3");
  CHECK(sql(numbered + "select n from c where i > 1") == "2; 3");
  CHECK(sql(numbered + "select mean(n) over (rows 1 preceding) from c") == "1.0; 1.5; 2.5");
  for (const std::string rows : {"select next_number()", "select total from running(new.i)"}) {
    sql("drop trigger if exists r; create trigger r after insert on t begin insert into log " +
        rows + "; end");
    CHECK_FAILS(sql("insert into t values (4), (5)"), "each time that the trigger fires");
  }
  // A statement that has passed once is checked again, since its triggers may have changed.
  const std::string insert = "insert into t select (select total from running(i)) from t";
  sql("drop trigger r");
  sql(insert);
  sql("create trigger r after insert on t begin select total from running(new.i); end");
  CHECK_FAILS(sql(insert), "each time that the trigger fires");
}

TEST_CASE_FIXTURE(WithSqlite, "sqlite3_interrupt ends a fenced call") {
  const std::jthread user([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
      sqlite3_interrupt(sql.handle());
    }
  });
  CHECK_FAILS(sql("select nap(100000)"), "nap(bigint): cancelled");
  CHECK(sqlite3_errcode(sql.handle()) == SQLITE_INTERRUPT);
}

TEST_CASE_FIXTURE(WithSqlite, "a damaged metastore stops only its own functions") {
  sql.statement("create function upper as 'Strip'");
  folder.write("home/metastore.json", "{");
  const Sqlite later(folder / "home");
  later.statement("create temporary function tidy as 'Strip' using jar " + plugin("tutorial"));
  CHECK(later("select tidy(' a'), lower('B')") == "a b");
  CHECK_FAILS(later("select upper('a')"), "is damaged");
}

TEST_CASE_FIXTURE(WithSqlite, "calls that share a window each get its rows") {
  CHECK(sql("select mean(column1) over (), avg(column1) over () from (values (1), (2), (6)) limit "
            "1") == "3.0 3.0");
}

}  // namespace udfkit::suite
