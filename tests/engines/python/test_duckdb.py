"""The extension, in a stock DuckDB."""

import duckdb
import pyarrow as pa
import pytest
from support import BUILD, each_case, plugin, shell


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


@each_case
def test_cases(db, case):
    db.register("t", case.rows)
    arguments = [
        repr(a.as_py()) if isinstance(a, pa.Scalar) else f"a{n}"
        for n, a in enumerate(case.arguments)
    ]
    call = f"{case.name}({', '.join(arguments)})"
    query = {
        "scalar": f"select {call} from t order by r",
        "table": f"select r, v.* from t, {call} v order by 1, 2",
        "aggregate": f"select {call} from t group by r order by r",
    }[case.kind]
    answer = db.execute(query).fetch_arrow_table()
    case.check(answer if case.kind == "table" else answer[0])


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


def test_names_follow_the_catalog(tmp_path, monkeypatch):
    db = connect(tmp_path, monkeypatch)
    create = "create or replace function v as 'Version' using jar {}".format
    rows(db, "select udfkit(?)", create(plugin("version1")))
    rows(db, "create view w as select v(1); prepare p as select v(1)")
    shell(tmp_path, "-e", create(plugin("version2")))
    assert rows(db, "from w") == rows(db, "execute p") == [("version 2",)]
    rows(db, "begin")
    rows(
        db,
        "select udfkit(?)",
        f"create temporary function v as 'Mean' using jar {plugin('tutorial')}",
    )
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
    db.execute("begin")
    db.execute(
        "select udfkit(?)",
        [f"create temporary function f as 'Strip' using jar {plugin('tutorial')}"],
    )
    assert db.sql("select f(' a')").fetchall() == [("a",)]
    with pytest.raises(duckdb.BinderException, match="Index keys cannot"):
        db.execute("create table t(s text); create unique index i on t((f(s)))")
