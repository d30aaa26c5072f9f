"""The package beside what else a Python process does: forks, signals and pandas."""

import fcntl
import multiprocessing
import os
import signal
import threading

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import udfkit
from support import plugin


@pytest.fixture
def fenced(tmp_path):
    auxpath = [plugin(name) for name in ("probes", "crashing", "kinds")]
    return udfkit.Session(udfkit.Host(tmp_path, auxpath=auxpath, fenced=True))


def after(seconds, number):
    threading.Timer(seconds, os.kill, [os.getpid(), number]).start()


inherited = {}


def echo_many(start):
    return [inherited["echo"]([n] * 10)[9].as_py() for n in range(start, start + 200)]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_each_child_of_a_pool_gets_its_own_answers(fenced):
    inherited["echo"] = fenced.scalar("echo")
    assert echo_many(0) == list(range(200))
    with multiprocessing.get_context("fork").Pool(3) as pool:
        answers = pool.map_async(echo_many, [200, 400, 600], 1).get(60)
    assert [n for part in answers for n in part] + echo_many(800) == list(range(200, 1000))


def test_ctrl_c_ends_a_stuck_call(fenced):
    after(0.5, signal.SIGINT)
    with pytest.raises(KeyboardInterrupt) as caught:
        fenced.aggregate("crash_sum")([7], "loop")
    assert caught.value.__context__ is None
    assert fenced.scalar("nap")([1]).to_pylist() == [1]


def test_only_a_signal_that_raises_ends_the_wait_for_the_lock(fenced, tmp_path):
    earlier = signal.signal(signal.SIGUSR1, lambda *_: None)
    with (tmp_path / "lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        after(0.1, signal.SIGUSR1)
        after(0.4, signal.SIGINT)
        with pytest.raises(KeyboardInterrupt):
            fenced.execute("create database a")
    signal.signal(signal.SIGUSR1, earlier)
    assert fenced.execute("show databases") == ["default"]


def test_allow_lists_and_the_auxpath_variable(tmp_path, monkeypatch):
    monkeypatch.setenv("UDFKIT_AUXPATH", str(plugin("tutorial")))
    assert udfkit.Session(udfkit.Host(tmp_path)).scalar("test_add")([1], [2]).to_pylist() == [3]
    for limit in ("allowed_folders", "allowed_digests"):
        with pytest.raises(udfkit.Error, match="does not allow"):
            udfkit.Session(udfkit.Host(tmp_path, **{limit: []})).add_jar(plugin("kinds"))


def test_a_log_file_gets_the_messages_of_its_level(tmp_path):
    for level in ("error", "info"):
        host = udfkit.Host(tmp_path, log=tmp_path / "udfkit.log", log_level=level)
        udfkit.Session(host).add_jar(plugin("tutorial"))
    assert (tmp_path / "udfkit.log").read_text().count("info: loaded tutorial") == 1


def test_the_documented_way_back_to_pandas_keeps_rows_and_values(session):
    frame = pd.DataFrame({"n": pd.array([2**60 + 1, None, 1], "Int64")}).sort_values("n")
    frame["same"] = pd.arrays.ArrowExtensionArray(session.scalar("echo")(frame.n))
    assert frame.same.tolist() == frame.n.tolist()


def test_types_whose_storage_would_mislead(session):
    echo = session.scalar("echo")
    months = pa.array(pd.period_range("2020-01", periods=2, freq="M"))
    for column in (months, pa.ListArray.from_arrays([0, 2], months)):
        with pytest.raises(udfkit.Error, match=r"extension type pandas\.period"):
            echo(column)
    views = pa.ListViewArray.from_arrays(
        [2, 0, 0], [1, 2, 2], [1, 2, 3], mask=pa.array([False, True, False])
    )
    assert echo(views).to_pylist() == [[3], None, [1, 2]]
    keys = pl.Series([{"a": "x"}, {"a": "y"}, {"a": "x"}])
    assert session.aggregate("mean").grouped(keys, [1.0, 5.0, 2.0])["mean"].to_pylist() == [1.5, 5]
    assert [str(echo(zero)[0]) for zero in (0.0, -0.0)] == ["0.0", "-0.0"]
