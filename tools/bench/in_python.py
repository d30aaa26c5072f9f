"""Times the Python package beside the C API, and Spark's calls beside UDFs in Python."""

import ctypes
import os
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote_plus

import pandas as pd
import pyarrow as pa
import pyspark
import udfkit
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as sql
from pyspark.sql.pandas.functions import pandas_udf
from udfkit import _calls, _native
from udfkit.spark import Functions

BUILD = Path(__file__).parents[2] / "build"
BATCH_ROWS = 1_000_000
SPARK_ROWS = 4_000_000
Side = Callable[[], object]


def compare(work: str, ours: Side, theirs: Side, rounds: int) -> None:
    if ours() != theirs():
        sys.exit(f"{work}: the answers differ")
    times: list[list[float]] = [[], []]
    for _ in range(rounds):
        for side, taken in zip((ours, theirs), times, strict=True):
            start = time.perf_counter()
            side()
            taken.append((time.perf_counter() - start) * 1000)
    ratios = sorted(one / other for one, other in zip(*times, strict=True))
    medians = "".join(f"{statistics.median(each):9.2f} ms" for each in times)
    print(
        f"{work:44}{medians} {statistics.median(ratios):5.2f}x ({ratios[0]:.2f}-{ratios[-1]:.2f})"
    )


def time_package(function: udfkit.Scalar, columns: list[pa.Array]) -> None:
    instance = _calls.Instance(function._bind([column.type for column in columns]))
    arguments, result = _calls._lend(columns), _calls._ArrowArray()

    def through_c_api() -> object:
        _native.call("evaluate", instance._handle, arguments, BATCH_ROWS, 0, result)
        return pa.Array._import_from_c(ctypes.addressof(result), instance.bound.result_type)[
            -1
        ].as_py()

    compare(
        f"Python, {function.name}, beside the C API",
        lambda: function(*columns)[-1].as_py(),
        through_c_api,
        101,
    )


def total_length(frame: DataFrame, column: Column) -> object:
    return frame.select(sql.sum(sql.length(column))).collect()[0][0]


def time_spark(session: udfkit.Session) -> None:
    os.environ.update(
        SPARK_HOME=str(Path(pyspark.__file__).parent),
        SPARK_LOCAL_IP="127.0.0.1",
        PYSPARK_PYTHON=sys.executable,
    )
    builder = SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false")
    with builder.config("spark.ui.showConsoleProgress", "false").getOrCreate() as spark:
        frame = (
            spark.range(0, SPARK_ROWS, 1, 2)
            .selectExpr("concat('  a%20line%20of+', id, ' ') s")
            .cache()
        )

        def strip_all(texts: pd.Series) -> pd.Series:
            return texts.str.strip()

        def decode_all(texts: pd.Series) -> pd.Series:
            return texts.map(unquote_plus)

        rivals: list[tuple[str, Any, Any]] = [
            ("strip", lambda text: text.strip(), strip_all),
            ("urldecode", lambda text: unquote_plus(text), decode_all),
        ]
        for name, on_row, on_series in rivals:
            ours = partial(
                total_length, frame, Functions(spark, session).scalar(frame, name, frame.s)
            )
            series_udf = pandas_udf(on_series, "string")  # type: ignore[call-overload]
            for kind, udf in (
                ("Python", sql.udf(on_row)),
                ("pandas", series_udf),
            ):
                compare(
                    f"Spark, {name}, beside a {kind} UDF",
                    ours,
                    partial(total_length, frame, udf(frame.s)),
                    3,
                )


def main() -> None:
    plugins = [BUILD / "plugins/tutorial.so", BUILD / "plugins/conditional.so"]
    session = udfkit.Session(udfkit.Host(BUILD / "bench/home", auxpath=plugins))
    numbers = pa.array(range(BATCH_ROWS), pa.int32())
    time_package(session.scalar("test_add"), [numbers, numbers])
    time_package(
        session.scalar("strip"), [pa.array(f" a line of text {n} " for n in range(BATCH_ROWS))]
    )
    time_spark(session)


if __name__ == "__main__":
    main()
