import gc
import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from zoneinfo import ZoneInfo

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import udfkit
from support import plugin


def test_polars_and_pandas_go_in_and_take_the_result(session):
    strip, texts = session.scalar("strip"), [" a", None, "a text that is not short "]
    expected = ["a", None, "a text that is not short"]
    for series in (
        pl.Series(texts),
        pl.Series(texts, dtype=pl.Categorical),
        pd.Series(texts),
        pd.Series(texts, dtype="category"),
        texts,
    ):
        assert pl.Series(strip(series)).to_list() == expected
        assert strip(series[1:]).to_pylist() == expected[1:]
    assert pl.DataFrame(session.table("csm_explode")(pl.Series(["a|b"]))).rows() == [
        (0, "a"),
        (0, "b"),
    ]
    assert session.scalar("tally")(pl.Series([["x", "x"]])).to_pylist() == [[("x", 2)]]
    assert strip(pa.array([], pa.string())).type == pa.string()


def test_types_that_the_abi_lacks_are_mapped_or_refused(session):
    echo = session.scalar("echo")
    noon = pd.Series(pd.to_datetime(["2024-07-01 04:00"], utc=True)).dt.tz_convert("Asia/Shanghai")
    assert echo(noon).to_pylist() == [datetime(2024, 7, 1, 12)]
    assert echo(pa.array([[2**64 - 1]], pa.list_(pa.uint64()))).to_pylist() == [[2**64 - 1]]
    assert session.scalar("types_of")(1, 2**40, "a", None, [1.5])[0].as_py() == (
        "constant int, constant bigint, constant string, constant void, double"
    )
    with pytest.raises(udfkit.Error, match=r"echo: argument 1 .* cast it to string"):
        echo(pa.array([1], pa.duration("s")))
    with pytest.raises(udfkit.Error, match="would lose data"):
        echo(pa.array([1], pa.timestamp("ns")))
    late = pd.Timestamp("2020-01-01 00:00:00.000000001")
    for times in (late, [late], [{"a": [late]}], [late.date(), late.floor("s")]):
        with pytest.raises(udfkit.Error, match="would lose data"):
            echo(times)
    with pytest.raises(udfkit.Error, match="Python objects"):
        echo(pl.Series([object()]))


def test_grouping_by_several_keys(session):
    frame = pl.DataFrame(
        {"k": ["x", None, "x", None, "y"], "n": [0.0, 1.0, -0.0, 2.0, 1.0], "v": [1, 2, 3, 4, None]}
    )
    mean = session.aggregate("mean")
    expected = [("x", 0.0, 2.0), (None, 1.0, 2.0), (None, 2.0, 4.0), ("y", 1.0, None)]
    pandas_keys = frame["k", "n"].to_pandas().set_axis(list("abcde"))
    categories = frame["k"].cast(pl.Categorical)
    for keys in (frame["k", "n"], pandas_keys, {"k": categories, "n": frame["n"]}):
        assert pl.DataFrame(mean.grouped(keys, frame["v"])).rows() == expected
    assert mean(frame["v"]).as_py() == 2.5
    assert mean(frame["v"][:0]).as_py() is None
    assert mean.grouped(frame["k"][:0], frame["v"][:0]).num_rows == 0
    with pytest.raises(udfkit.Error, match="differ in length"):
        mean.grouped(frame["k"], frame["v"][:1])


def test_state_spans_chunks_and_ends_with_the_call(session):
    numbers = pa.chunked_array([[1, 2], [3]])
    assert session.table("running")(numbers).to_pydict() == {
        "input_row": [0, 1, 2],
        "total": [1, 3, 6],
    }
    assert session.table("total")(numbers).to_pydict() == {"input_row": [None], "total": [6]}
    counter = session.scalar("sequence_number")
    assert [counter()[0].as_py(), counter()[0].as_py()] == [1, 1]
    assert session.table("upto").stream(2**40).read_next_batch().num_rows == 65536


def test_errors_name_the_cause_and_the_row(session):
    add = session.scalar("test_add")
    with pytest.raises(udfkit.Error, match="overflows int") as caught:
        add(pa.chunked_array([[1], [2, 2**31 - 1]], pa.int32()), 1)
    assert caught.value.row == 2
    for bad_row in range(20):
        numbers = pa.array([2**30 if row == bad_row else row for row in range(20)], pa.int32())
        with pytest.raises(udfkit.Error, match="overflows int") as caught:
            add(numbers, numbers)
        assert caught.value.row == bad_row
    with pytest.raises(udfkit.Error, match="differ in length"):
        add(pa.array([1], pa.int32()), pa.array([1, 2], pa.int32()))
    with pytest.raises(udfkit.Error, match=r"use Session.aggregate\(\)"):
        session.scalar("mean")
    with pytest.raises(udfkit.Error, match="NUL"):
        session.execute("list jars\0; drop function my_mean")
    session.create_function("crash", "Scalar", plugin("crashing"), fenced=True)
    with pytest.raises(udfkit.Error, match="Segmentation fault"):
        session.scalar("crash")([7], "segfault")


def test_results_outlive_everything_and_the_log_reaches_logging(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    session = udfkit.Session(udfkit.Host(tmp_path, allowed_folders=plugin("tutorial").parent))
    session.create_function("f", "Strip", plugin("tutorial"), permanent=True)
    with pytest.raises(udfkit.Error, match="does not allow"):
        session.add_jar(plugin("kinds"))
    assert session.function_names() == ["default.f", "f"]
    assert "loaded tutorial" in caplog.text
    function = session.scalar("f")
    results = [function([" a"]), function(["b "])]
    del session, function
    gc.collect()
    assert [result.to_pylist() for result in results] == [["a"], ["b"]]


def test_a_call_releases_the_gil(session):
    session.create_function("crash", "Scalar", plugin("crashing"), fenced=True)
    session.set("udfkit.fence.timeout", "1")
    stuck, never, wakes = session.scalar("crash"), threading.Event(), 0
    with ThreadPoolExecutor() as pool:
        call = pool.submit(stuck, [7], "loop")
        while not call.done():
            wakes += not never.wait(0.001)
    assert "took more than" in str(call.exception())
    assert wakes > 50


def test_threads_share_a_function(session):
    strip = session.scalar("strip")
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda n: strip([f" {n}"] * 999)[-1].as_py(), range(200))
    assert list(results) == [str(n) for n in range(200)]


def test_many_rows_in_groups_that_start_late(session):
    numbers = pa.array(range(100_000), pa.int32())
    keys = {"a": [n // 30_000 for n in range(100_000)], "b": [n % 2 == 0 for n in range(100_000)]}
    mean = session.aggregate("mean")
    wanted = pa.table({**keys, "x": numbers}).group_by(["a", "b"], use_threads=False)
    assert mean.grouped(keys, numbers).columns == wanted.aggregate([("x", "mean")]).columns
    assert mean(numbers[3:]).as_py() == 50_001


def test_keys_group_as_in_sql(session):
    count = session.aggregate("row_count")
    nan = float("nan")
    assert count.grouped([nan, -nan, None]).column(1).to_pylist() == [2, 1]
    structs = pa.chunked_array([[{"a": 1}, None], [{"a": None}, {"a": 1}]])
    assert pl.DataFrame(count.grouped(structs)).rows() == [
        ({"a": 1}, 2),
        (None, 1),
        ({"a": None}, 1),
    ]


def test_constants_and_late_instants(session):
    echo = session.scalar("echo")
    noon = datetime(2050, 7, 1, 12, tzinfo=ZoneInfo("Europe/Berlin"))
    assert echo([None, noon]).to_pylist() == [None, noon.replace(tzinfo=None)]
    assert [echo(each)[0].as_py() for each in (noon, {"a": 1}, bytearray(b"ab"))] == [
        noon.replace(tzinfo=None),
        {"a": 1},
        b"ab",
    ]
    for lossy in (pd.Timestamp("2024-01-01 00:00:00.000000001"), pd.NaT):
        with pytest.raises(udfkit.Error, match="argument 1"):
            echo(lossy)


def test_a_function_that_asks_for_an_instant_gets_the_true_moment(session):
    noon = datetime(2024, 7, 1, 12, tzinfo=ZoneInfo("Europe/Berlin"))
    later = session.scalar("hour_later")([noon, None])
    assert later.type == pa.timestamp("us", "UTC")
    assert later.to_pylist() == [noon.replace(hour=13), None]
    assert session.scalar("hours_ahead")([noon], noon).to_pylist() == [2]
    with pytest.raises(udfkit.Error, match="must be timestamp with local time zone"):
        session.scalar("hour_later")([noon.replace(tzinfo=None)])
