"""The extension, in a stock DuckDB."""

import os

import duckdb
import pytest
from support import BUILD, plugin, shell


def connect(home, monkeypatch, database=":memory:"):
    monkeypatch.setenv("UDFKIT_HOME", str(home))
    connection = duckdb.connect(database, config={"allow_unsigned_extensions": True})
    connection.load_extension(str(BUILD / "lib/udfkit.duckdb_extension"))
    return connection


@pytest.fixture
def db(home, monkeypatch):
    with connect(home, monkeypatch) as connection:
        yield connection


def rows(connection, query, *parameters):
    return connection.execute(query, parameters).fetchall()


def test_variables_give_the_options(tmp_path):
    def load_with(**options):
        connection = duckdb.connect(config={"allow_unsigned_extensions": True})
        for name, value in {"home": str(tmp_path), **options}.items():
            connection.execute(f"set variable udfkit_{name} = ?", [value])
        connection.load_extension(str(BUILD / "lib/udfkit.duckdb_extension"))
        return connection

    db = load_with(auxpath=str(plugin("crashing")), fenced=True, allowed_folders="")
    assert rows(db, "select process_id(0)") != [(os.getpid(),)]
    with pytest.raises(duckdb.Error, match="does not allow"):
        rows(db, "select udfkit(?)", f"add jar {plugin('kinds')}")
    with pytest.raises(duckdb.Error, match="there is no option 'fence'"):
        load_with(fence=True)


def test_distinct_windows_lists_and_many_rows(db):
    assert rows(db, "select my_census(distinct i % 3), my_census(i) from range(9) t(i)") == [
        ("3 distinct, 0 null", "9 values, 0 null")
    ]
    assert (
        rows(db, "select my_ifsum(distinct 5, i, '>', 0) over () from range(3) t(i)") == [(5,)] * 3
    )
    assert rows(db, "select my_csm_explode('a|b')") == [([{"tag": "a"}, {"tag": "b"}],)]
    assert rows(db, "select sum(n) from range(3000) t(i), my_upto(i % 100)") == [(30 * 166650,)]
    assert rows(db, "select my_mean(length(my_strip(' ' || i % 10))) from range(1000000) t(i)") == [
        (1.0,)
    ]


@pytest.mark.parametrize(
    "query",
    [
        "select * from t, {0}(t.s) a(x)",
        "select i, x, y from t, {0}(t.s) a(x), {0}(a.x || '|' || t.s) b(y) where y != x",
        "select * from t left join {0}(t.s) a(x) on true",
        "select * from t join {0}(t.s) a(x) on x = 'b'",
        "select * from t, {0}(t.s || '|' || t.i) a(x), t u where u.i = t.i + 1",
        "select i, (select count(*) from t u, {0}(u.s || t.s) a(x) where u.i < t.i) from t",
        "select i from t where exists (from {0}(t.s) a(x) where x = 'b')",
        "select * from (select * from t, {0}(t.s) a(x) union all select *, 'z' from t)",
        "select l, x from (select [i, 1] l, s from t where i % 3 > 0) t, {0}(t.s) a(x)",
    ],
)
def test_a_table_function_in_from_joins_as_duckdbs_own(db, query):
    db.execute(
        "create table t as select i, ['a|b', null, 'c', 'a|b'][1 + i % 4] s from range(60) r(i)"
    )
    db.execute("create macro own(s) as table select unnest(string_split(s, '|'))")
    ours = rows(db, query.format("my_csm_explode") + " order by all")
    assert ours and ours == rows(db, query.format("own") + " order by all")


def test_a_table_function_in_from_runs_without_a_join(db):
    [(_, plan)] = rows(db, "explain select * from range(9) t(i), my_upto(t.i)")
    assert "LATERAL_VIEW" in plan and "JOIN" not in plan
    db.execute("pragma enable_verification")
    assert rows(db, "select sum(n) from range(3) t(i), my_upto(t.i)") == [(4,)]


def test_names_follow_the_catalog(tmp_path, monkeypatch):
    db = connect(tmp_path, monkeypatch)
    create = "create or replace function v as 'Version' using jar {}".format
    rows(db, "select udfkit(?)", create(plugin("version1")))
    rows(db, "create view w as select v(1); prepare p as select v(1)")
    shell(tmp_path, "-e", create(plugin("version2")))
    assert rows(db, "from w") == rows(db, "execute p") == [("version 2",)]
    rows(
        db,
        "select udfkit(?)",
        f"create temporary function v as 'Mean' using jar {plugin('tutorial')}",
    )
    rows(db, "begin")
    assert rows(db, "select v(i) from range(4) t(i)") == [(1.5,)]
    rows(db, "rollback")
    assert rows(db.cursor(), "select v(1)") == [("version 2",)]
    assert db.sql("select udfkit('list jars')").fetchall()[0][0].endswith("tutorial.so")
    rows(db, "select udfkit('drop temporary function v; drop function v')")
    with pytest.raises(duckdb.CatalogException, match="v does not exist"):
        rows(db, "select v(1)")


@pytest.mark.parametrize(
    "query",
    [
        "from v",
        "select m()",
        "insert into t default values",
        "select udfkit('list jars') from v",
        "select udfkit(m())",
    ],
)
def test_nothing_stored_runs_a_statement(tmp_path, monkeypatch, query):
    db = connect(tmp_path, monkeypatch)
    evil = "udfkit('create database evil')"
    rows(db, f"create view v as select {evil}; create macro m() as {evil}")
    rows(db, f"create table t(a text default {evil})")
    with pytest.raises(duckdb.InvalidInputException, match="must stand alone"):
        rows(db, query)
    assert rows(db, "select udfkit('show databases')") == [("default",)]
    rows(db, "set enable_external_access = false")
    with pytest.raises(duckdb.InvalidInputException, match="enable_external_access"):
        rows(db, "select udfkit('list jars')")


def test_a_relation_sees_a_new_function_and_no_index_takes_one(db):
    db.execute(
        "select udfkit(?)",
        [f"create temporary function f as 'Strip' using jar {plugin('tutorial')}"],
    )
    assert db.sql("select f(' a')").fetchall() == [("a",)]
    with pytest.raises(duckdb.BinderException, match="Index keys cannot"):
        db.execute("create table t(s text); create unique index i on t((f(s)))")


def define(db, name, class_name, jar="probes"):
    statement = f"create temporary function {name} as '{class_name}' using jar {plugin(jar)}"
    rows(db, "select udfkit(?)", statement)


def test_an_aggregate_answers_for_no_correlated_rows(db):
    def counts(call):
        inner = f"select {call} from range(2) b(j) where j = i"
        return [
            rows(db, f"select ({inner}) from range(1, 3) a(i) order by i"),
            rows(db, f"select n from range(1, 3) a(i), ({inner}) v(n) order by i"),
            rows(db, f"select i from range(1, 3) a(i) where exists ({inner} having {call} = 0)"),
            rows(db, f"select ({inner} group by j) from range(1, 3) a(i) order by i"),
        ]

    define(db, "counted", "RowCount", "kinds")
    assert counts("counted()") == counts("count(*)")


def test_built_in_macros_keep_their_answers(db):
    query = "select geomean(i), list_append([1], 2) from (values (1), (2), (4)) t(i)"
    before = rows(db, query)
    rows(db, "prepare logarithm as select ln(1)")
    for name, class_name in (("avg", "NapSum"), ("ln", "Nap"), ("list_concat", "Nap")):
        define(db, name, class_name)
    assert rows(db, query) == before
    assert rows(db, "select avg(ln(i)) from range(4) t(i)") == [(6,)]
    assert rows(db, "execute logarithm") == [(1,)]
    with pytest.raises(duckdb.Error, match="for SUMMARIZE DuckDB would call your function avg"):
        rows(db, "summarize select 5::bigint")


def test_ordinality_is_refused_with_advice_that_works(db):
    define(db, "each_of", "Each")
    for run in (db.execute, db.sql):
        with pytest.raises(duckdb.Error, match=r"write unnest\(each_of"):
            run("from each_of(7, (8)) /* c */ With Ordinality").fetchall()
    with pytest.raises(duckdb.Error, match=r"write unnest\(each_of"):
        rows(db, "from query('from each_of(7) with ordinality')")
    assert rows(db, "from unnest(each_of(7, 8)) with ordinality") == [({"n": 7}, 1), ({"n": 8}, 2)]


def test_try_drops_only_the_row_that_fails(db):
    define(db, "each_of", "Each")
    query = "select len(try(each_of(i, i))) from (values (1), (-1), (2)) t(i)"
    assert rows(db, query) == [(2,), (None,), (2,)]


def test_only_statements_that_call_a_function_are_bound_again(db, tmp_path):
    define(db, "f", "Nap")
    define(db, "g", "NapSum")
    rows(db, "create temp view v as select g(i) from range(4) t(i)")
    rows(db, "set variable seen = 1")
    for name, query in (("a", "select f(3)"), ("b", "from v"), ("c", "select getvariable('seen')")):
        rows(db, f"prepare {name} as {query}")
    rows(db, "set variable seen = 2")
    (tmp_path / "rate.txt").write_text("10")
    rows(db, "select udfkit(?)", f"add file {tmp_path / 'rate.txt'}")
    define(db, "f", "Rated")
    define(db, "g", "RatedSum")
    assert [rows(db, f"execute {name}") for name in "abc"] == [[(30,)], [(60,)], [(1,)]]


def test_a_query_sees_one_version(tmp_path, monkeypatch):
    rate = tmp_path / "rate.txt"
    rate.write_text("10")
    home = tmp_path / "home"
    shell(home, "-e", f"create function f as 'Rated' using jar {plugin('probes')}, file {rate}")
    rate.write_text("20")
    db = connect(home, monkeypatch)
    define(db, "meanwhile", "Meanwhile")
    reload = f'{BUILD / "bin/udfkit"} -e "reload function f"'
    # A statement that is not the last is bound just once.
    rows(db, f"create table t as select f(1), meanwhile('{reload}'), f(2); select 1")
    assert rows(db, "select *, f(1) from t") == [(10, 0, 20, 20)]


def test_a_damaged_metastore_stops_only_its_own_functions(tmp_path, monkeypatch):
    shell(tmp_path / "home", "-e", f"create function abs as 'Nap' using jar {plugin('probes')}")
    (tmp_path / "home/metastore.json").write_text("{")
    monkeypatch.setenv("UDFKIT_AUXPATH", str(plugin("tutorial")))
    db = connect(tmp_path / "home", monkeypatch).cursor()
    define(db, "f", "Nap")
    assert rows(db, "select f(1), test_add(1, 2)") == [(1, 3)]
    with pytest.raises(duckdb.Error, match="is damaged"):
        rows(db, "select abs(1)")


def test_a_statement_is_refused_in_a_transaction_which_goes_on(db):
    db.execute("create table t(i int); begin; insert into t values (1)")
    with pytest.raises(duckdb.Error, match="cannot run inside a transaction"):
        rows(db, "select udfkit(?)", f"create temporary plugin p using jar {plugin('unit1')}")
    assert rows(db, "select udfkit('show plugins')") == [(None,)]
    db.execute("commit")
    assert rows(db, "from t") == [(1,)]
