import shutil
from datetime import datetime, timezone

import pytest
import udfkit
from pyspark.sql import functions as sql
from pyspark.sql.types import IntegerType, StringType, TimestampType
from support import plugin, start_spark
from udfkit.spark import Functions


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    with start_spark(tmp_path_factory.mktemp("spark")) as made:
        yield made


@pytest.fixture
def functions(spark, session):
    return Functions(spark, session)


def test_executors_need_neither_the_file_nor_the_home(spark, tmp_path):
    session = udfkit.Session(udfkit.Host(tmp_path / "home"))
    shutil.copy(plugin("dictionary"), tmp_path / "d.so")
    (tmp_path / "names.tsv").write_text("1\tone\n")
    session.create_function(
        "f", "Lookup", tmp_path / "d.so", files=tmp_path / "names.tsv", permanent=True
    )
    frame = spark.range(0, 2, 1, 2)
    query = frame.select(Functions(spark, session).scalar(frame, "f", frame.id, "names.tsv"))
    shutil.rmtree(tmp_path)
    assert [row[0] for row in query.collect()] == [None, "one"]


def test_a_function_that_asks_for_an_instant_gets_the_true_moment(spark, functions):
    frame = spark.sql("SELECT timestamp '2024-07-01 04:00:00Z' AS z")
    row = frame.select(
        functions.scalar(frame, "hours_ahead", frame.z, frame.z),
        functions.scalar(frame, "hour_later", frame.z).cast("long") - frame.z.cast("long"),
    ).first()
    assert tuple(row) == (8, 3600)


def test_spark_sql_with_constants_and_the_sessions_zone(spark, functions):
    functions.register("test_add", IntegerType(), 10, alias="plus_ten")
    functions.register("join_all", "+", StringType(), StringType())
    functions.register("echo", TimestampType())
    functions.register("types_of", 1)
    instant = "timestamp '2024-07-01 04:00:00Z'"
    query = f"select plus_ten(id), join_all('a', 'b'), echo({instant}), types_of() from range(1, 2)"
    assert tuple(spark.sql(query).first()) == (11, "a+b", datetime(2024, 7, 1, 12), "constant int")
    frame = spark.sql("select array(timestamp '2124-07-01 04:00:00Z') t")
    assert frame.select(functions.scalar(frame, "echo", frame.t)).first()[0] == [
        datetime(2124, 7, 1, 12)
    ]
    constant = functions.scalar(frame, "echo", datetime(2024, 7, 1, 4, tzinfo=timezone.utc))
    assert frame.select(constant).first()[0] == datetime(2024, 7, 1, 12)
    functions.register("strip", StringType(), alias="soundex")
    with pytest.raises(Exception, match="registered for string, but got double"):
        spark.sql("select soundex(1.0d)").collect()
    with pytest.raises(udfkit.Error, match="argument 1 must be int"):
        functions.register("test_add", StringType(), 1)


def test_outer_keeps_rows(spark, functions):
    frame = spark.range(0, 300, 1, 2)
    rows = functions.lateral_view(frame, "upto", frame.id % 3, outer=True)
    assert tuple(rows.agg(sql.count("*"), sql.count("n"), sql.count_distinct("id")).first()) == (
        400,
        300,
        300,
    )


def test_aggregates_shuffle_only_partials(spark, functions):
    frame = spark.range(0, 20000, 1, 4).withColumn("k", sql.nullif(sql.col("id") % 500, sql.lit(7)))
    keys = ["k", (frame.id % 2).cast("string").alias("odd")]
    ours = functions.aggregate(frame, "mean", frame.id, by=keys)
    assert sorted(map(tuple, ours.collect()), key=str) == sorted(
        map(tuple, frame.groupBy(*keys).avg("id").collect()), key=str
    )
    plan = ours._jdf.queryExecution().executedPlan().toString()
    assert plan.index("MapInArrow") < plan.index("Exchange") < plan.rindex("MapInArrow")
    hours = sql.window(sql.timestamp_seconds("id"), "1 hour")
    assert (
        sorted(row[1] for row in functions.aggregate(frame, "row_count", by=hours).collect())
        == [2000] + [3600] * 5
    )
    assert functions.aggregate(frame, "row_count").first()[0] == 20000
    assert functions.aggregate(frame.limit(0), "row_count").first()[0] == 0


def test_calls_that_are_made_around_an_upgrade_have_one_version(spark, session, functions):
    session.create_plugin("p", plugin("unit1"))
    frame = spark.range(1)
    writer = functions.scalar(frame, "writer", frame.id)
    session.create_plugin("p", plugin("unit2"), replace=True)
    reader = functions.scalar(frame, "reader", frame.id)
    latest = Functions(spark, session).scalar(frame, "reader", frame.id)
    removed = functions.scalar(frame, "older", frame.id)
    assert tuple(frame.select(writer, reader, removed, latest).first()) == (1, 1, 1, 2)
    with pytest.raises(udfkit.Error, match="make new ones"):
        functions.scalar(frame, "newer", frame.id)
