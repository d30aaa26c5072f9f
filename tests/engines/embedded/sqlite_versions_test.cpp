// One run of a statement has one version of a plugin, whenever each of its calls first comes.
#include "support/sqlite.hpp"
#include "support/units.hpp"

namespace udfkit::suite {
namespace {

struct WithUnitInSqlite : WithUnit {
  WithUnitInSqlite() {
    sql.statement("create " + creation());
    // swap(x) has another host install the other build, and then gives x.
    sqlite3_create_function(
        sql.handle(), "swap", 1, SQLITE_UTF8, this,
        [](sqlite3_context* context, int, sqlite3_value** values) {
          static_cast<WithUnitInSqlite*>(sqlite3_user_data(context))->swap();
          sqlite3_result_value(context, values[0]);
        },
        nullptr, nullptr);
    sql("create table t(x); insert into t values (1), (2), (3); create table nothing_(x)");
  }

  void swap() {
    build(installed = 3 - installed);
    run("reload plugin p");
  }
  std::string next(const Prepared& statement) const {
    return sql.step(statement) ? std::to_string(sqlite3_column_int(statement.get(), 0)) : "end";
  }

  const Sqlite sql{home};
  int installed = 1;
};

}  // namespace

TEST_CASE_FIXTURE(WithUnitInSqlite, "calls of any two kinds have one version") {
  const std::string uses[] = {"writer(@)", "(select reader(@))",
                              "(select version from unit_rows(@))", "(select unit_total(@))",
                              "(select unit_total(x) from nothing_ where x = @)"};
  for (const std::string& first : uses) {
    for (const std::string& second : uses) {
      const auto with = [](std::string use, const std::string& argument) {
        return use.replace(use.find('@'), 1, argument);
      };
      const std::string query = "select " + with(first, "0") + ", swap(0), " + with(second, "1");
      // The second run of the same text must get the latest.
      for (int round = 0; round < 2; ++round) {
        const std::string version = std::to_string(installed);
        CHECK_MESSAGE(sql(query) == version + " 0 " + version, query);
      }
    }
  }
}

TEST_CASE_FIXTURE(WithUnitInSqlite, "so do all firings of a statement's triggers") {
  sql("create table log(v); create table u(x); create trigger g after insert on u begin "
      "insert into log values (writer(0)); select swap(0); "
      "insert into log select version from unit_rows(0); end");
  const Prepared insert = sql.prepare("insert into u select x from t");
  for (int round = 0; round < 8; ++round) {
    if (round == 4) sql("begin");
    const std::string version = std::to_string(installed);
    if (round % 4 < 2) {
      sql("insert into u select x from t");
    } else {
      sql.step(insert);
      sqlite3_reset(insert.get());
    }
    CHECK_MESSAGE(sql("select count(*), group_concat(distinct v) from log") == "6 " + version,
                  round);
    sql("delete from log");
  }
  sql("rollback");
  const std::string version = std::to_string(installed);
  CHECK(sql("insert into u values (1), (2) returning writer(0)") == version + "; " + version);
}

TEST_CASE_FIXTURE(WithUnitInSqlite, "statements that overlap each keep their own") {
  const Prepared late = sql.prepare("select iif(x = 1, writer(0), reader(0)) from t");
  const Prepared tables = sql.prepare("select (select version from unit_rows(x)) from t");
  CHECK(next(late) == "1");
  swap();
  CHECK(sql("select writer(0), version from unit_rows(0)") == "2 2");
  CHECK(sql("select iif(x = 1, 0, unit_total(x)) from t group by x") == "0; 2; 2");
  CHECK(next(tables) == "2");
  swap();
  CHECK(sql("select reader(0)") == "1");
  CHECK(next(tables) + next(late) + next(tables) == "212");
  swap();
  CHECK(next(late) == "1");
  sqlite3_reset(late.get());
  CHECK(next(late) == "2");
}

TEST_CASE_FIXTURE(WithUnitInSqlite, "where SQLite hides which statement calls, there is no guess") {
  const Prepared old = sql.prepare("select writer(0) from t");
  CHECK(next(old) == "1");
  swap();
  std::string outcome;
  const std::string error =
      error_of([&] { outcome = sql("select iif(x = 1, 0, writer(0)) from t"); });
  CHECK((outcome == "0; 2; 2" || error.ends_with("finish or reset that one first")));
}

TEST_CASE_FIXTURE(WithUnitInSqlite, "a prepared statement follows a table function's new columns") {
  sql.statement("create function f as 'unit.Rows' using jar " + source);
  const Prepared rows = sql.prepare("select * from f(3)");
  CHECK(next(rows) == "1");
  sqlite3_reset(rows.get());
  sql.statement("create or replace function f as 'kinds.Upto' using jar " + plugin("kinds"));
  next(rows);
  CHECK(std::string(sqlite3_column_name(rows.get(), 0)) == "n");
}

TEST_CASE_FIXTURE(WithUnitInSqlite,
                  "a function that forwards rows in close is refused on no rows") {
  sql.statement("create function f as 'kinds.Total' using jar " + plugin("kinds"));
  CHECK_FAILS(sql("select count(*) from nothing_, f(x)"), "gives rows when its input ends");
}

TEST_CASE_FIXTURE(WithUnitInSqlite, "a change of the catalog is refused inside a transaction") {
  for (const char* start : {"begin", "savepoint s"}) {
    sql(start);
    sql("insert into t values (4)");
    for (const char* statement : {"drop plugin p", "create temporary function f as 'Writer'",
                                  "create database d", "delete jars"})
      CHECK_FAILS(sql.statement(statement), "cannot run inside a transaction");
    CHECK(sql.statement("set a=b; show plugins") == "default.p");
    sql("commit");
  }
  CHECK(sql("select count(*), writer(0) from t") == "5 1");
}

TEST_CASE_FIXTURE(WithUnitInSqlite, "shared data is kept between statements, but is not in use") {
  sql.statement("create plugin s using jar " + plugin("sharing"));
  CHECK(sql("select shared_data('a', 10); select shared_too('a', 10)") == "a 1; a 1");
  sql.statement("set udfkit.shared.memory=15");
  CHECK(sql("select shared_data('b', 10); select shared_data('c', 10)") == "b 2; c 3");
  CHECK(sql("select live_data()") == "1");
}

}  // namespace udfkit::suite
