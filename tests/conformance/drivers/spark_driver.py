from pathlib import Path

import udfkit
from protocol import UnsupportedError, serve
from pyspark.sql import functions as sql
from pyspark.sql.pandas.types import from_arrow_schema
from support import start_spark
from udfkit.spark import Functions


def answer(functions, frame, query):
    calls = [
        (call.name, *(frame[a] if isinstance(a, str) else a for a in call.arguments))
        for call in query.calls
    ]
    if query.kind == "table":
        return [functions.lateral_view(frame, *calls[0]).drop(*frame.columns[1:]).toArrow()]
    if "groups" in query:
        return [
            functions.aggregate(frame, *call, by="g").toArrow().sort_by("g")[1] for call in calls
        ]
    if query.kind == "aggregate":
        return [functions.aggregate(frame, *call).toArrow()[0] for call in calls]
    columns = [functions.scalar(frame, *call) for call in calls]
    if "guard" in query:
        columns = [sql.when(frame.g == 1, column) for column in columns]
    return (
        frame.select(*(column.alias(f"c{n}") for n, column in enumerate(columns))).toArrow().columns
    )


def start(home):
    spark = start_spark(Path(home).parent / "spark")
    spark.sparkContext.setLogLevel("OFF")
    session = udfkit.Session(udfkit.Host(home))

    def run(query):
        if "frame" in query:
            raise UnsupportedError
        schema = from_arrow_schema(query.table.schema, prefer_timestamp_ntz=True)
        frame = spark.createDataFrame(query.table, schema)
        if query.kind != "aggregate":
            frame = frame.coalesce(1)  # Each partition has a state of its own.
        with query.cancelled_by(spark.sparkContext.cancelAllJobs, Exception):
            return answer(Functions(spark, session), frame, query)

    return session.execute, run


serve(start)
