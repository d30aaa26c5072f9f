"""The extension, in a stock DuckDB."""

import duckdb
from protocol import serve
from support import BUILD


def literal(value):
    return "'" + value.replace("'", "''") + "'" if isinstance(value, str) else repr(value)


def sql_of(query, call):
    arguments = [a if isinstance(a, str) else literal(a.as_py()) for a in call.arguments]
    text = f"{call.name}({', '.join(arguments)})"
    if "guard" in query:
        return f"case when g = 1 then {text} end"
    if "frame" in query:
        return f"{text} over (order by r rows {query.request['frame'] - 1} preceding)"
    return text


def select_for(query):
    calls = ", ".join(sql_of(query, call) for call in query.calls)
    if query.kind == "table":
        return f"select r, v.* from t, {calls} v"
    if "groups" in query:
        return f"select {calls} from t group by g order by g"
    return f"select {calls} from t" + " order by r" * (query.kind == "scalar" or "frame" in query)


def start(home):
    db = duckdb.connect(config={"allow_unsigned_extensions": True})
    db.execute("set variable udfkit_home = ?", [home])
    db.load_extension(str(BUILD / "lib/udfkit.duckdb_extension"))

    def run(query):
        db.register("t", query.table)
        with query.cancelled_by(db.interrupt, duckdb.InterruptException):
            result = db.execute(select_for(query)).fetch_arrow_table()
        return [result] if query.kind == "table" else result.columns

    return lambda statement: db.execute("select udfkit(?)", [statement]).fetchall(), run


serve(start)
