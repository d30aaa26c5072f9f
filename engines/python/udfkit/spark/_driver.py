"""Binds calls on the driver, and builds the plans that run them."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as sql
from pyspark.sql import types as spark_types
from pyspark.sql.pandas.functions import arrow_udf
from pyspark.sql.pandas.types import from_arrow_type, to_arrow_type
from pyspark.sql.types import DataType, StructField, StructType

from udfkit._calls import Bound, Instance
from udfkit._catalog import Session
from udfkit._columns import as_argument
from udfkit._functions import Function, Scalar
from udfkit._native import Error
from udfkit.spark import _executor

_Kind = TypeVar("_Kind", bound=Function)


def _with_timestamps(given: DataType, wanted: DataType) -> DataType:
    """Spark's cast to this type converts between instants and the session's local times."""
    if isinstance(given, spark_types.ArrayType):
        return spark_types.ArrayType(_with_timestamps(given.elementType, wanted))
    if isinstance(given, spark_types.MapType):
        parts = (_with_timestamps(each, wanted) for each in (given.keyType, given.valueType))
        return spark_types.MapType(next(parts), next(parts))
    if isinstance(given, StructType):
        fields = [StructField(f.name, _with_timestamps(f.dataType, wanted)) for f in given]
        return StructType(fields)
    is_moment = isinstance(given, spark_types.TimestampType | spark_types.TimestampNTZType)
    return wanted if is_moment else given


def _to_arrow(argument: Any) -> Any:
    return to_arrow_type(argument) if isinstance(argument, DataType) else as_argument(argument)


def _spark_type(given: pa.DataType) -> DataType:
    return from_arrow_type(given, prefer_timestamp_ntz=True)


def _numbered(types: Sequence[DataType]) -> list[StructField]:
    return [StructField(f"_{index}", each) for index, each in enumerate(types)]


def _quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def _ddl(given: DataType) -> str:
    return StructType([StructField("a", given)]).toDDL().removeprefix("a ")


class Functions:
    """A session's functions in one Spark session. A call keeps the version that it was made with.

    Spark runs a query long after its calls are made, so an installed plugin keeps the version that
    it had at its first use here. After an upgrade, make new Functions.

    An argument is a Column, or any other value, which is a constant.
    """

    def __init__(self, spark: SparkSession, session: Session | None = None) -> None:
        self._spark = spark
        self._session = session or Session()
        self._shipped: dict[str, Any] = {}
        self._in_sql: set[str] = set()
        self._first_uses: dict[str, Session] = {}  # By plugin.

    def scalar(self, frame: DataFrame, name: str, *arguments: Any) -> Column:
        """A call on columns of `frame`, which gives their types."""
        function = self._find(Session.scalar, name)
        columns, typed = self._typed(frame, function, arguments)
        result: Column = self._udf(function, typed)(*columns)
        return result

    def register(self, name: str, *arguments: Any, alias: str | None = None) -> None:
        """Makes a scalar callable in Spark SQL. Give a DataType for each column that it takes."""
        alias = alias or name.rpartition(".")[2]
        function = self._find(Session.scalar, name)
        typed = self._in_zone(function, arguments)
        types = [each for each in typed if isinstance(each, DataType)]
        udf = self._udf(function, typed)
        if alias in self._in_sql:
            self._in_sql.remove(alias)
            self._spark.sql(f"DROP TEMPORARY FUNCTION IF EXISTS {_quoted(alias)}")
        if types and not any("Timestamp" in repr(each) for each in types):
            self._spark.udf.register(alias, udf)
            return
        self._in_sql.add(alias)
        # A function in SQL converts its arguments, and can take none.
        self._spark.udf.register(f"udfkit_{alias}", udf)
        parameters = ", ".join(f"_{index} {_ddl(each)}" for index, each in enumerate(types))
        passed = ", ".join(f"_{index}" for index in range(len(types))) or "0"
        self._spark.sql(
            f"CREATE OR REPLACE TEMPORARY FUNCTION {_quoted(alias)}({parameters}) "
            f"RETURN {_quoted('udfkit_' + alias)}({passed})"
        )

    def lateral_view(
        self, frame: DataFrame, name: str, *arguments: Any, outer: bool = False
    ) -> DataFrame:
        """The frame's columns and then the function's. `outer` keeps a row that gives none."""
        frame_types = [field.dataType for field in frame.schema]
        function = self._find(Session.table, name)
        columns, typed = self._typed(frame, function, arguments)
        call, bound = self._ship(function, typed)
        own = list(bound.result_type)[1:]
        given = frame.select("*", *columns)
        given = given.toDF(*(f"_{index}" for index in range(len(given.columns))))
        schema = StructType(_numbered(frame_types + [_spark_type(field.type) for field in own]))
        rows = given.mapInArrow(
            partial(_executor.lateral_view, call, len(frame_types), outer), schema
        )
        return rows.toDF(*frame.columns, *(field.name for field in own))

    def aggregate(
        self,
        frame: DataFrame,
        name: str,
        *arguments: Any,
        by: Sequence[Column | str] | Column | str = (),
    ) -> DataFrame:
        """Each group's keys and answer. Only partials are shuffled, never the rows."""
        by = [by] if isinstance(by, Column | str) else list(by)
        keys = frame.select(*(by or [sql.lit(0)])).schema
        if re.search(r"(Array|Map)Type\(|StringType\('", repr([key.dataType for key in keys])):
            raise Error(f"{name}: cannot group by an array, a map, or a string with a collation")
        function = self._find(Session.aggregate, name)
        columns, typed = self._typed(frame, function, arguments)
        call, bound = self._ship(function, typed)
        key_fields = _numbered([key.dataType for key in keys])
        key_names = [field.name for field in key_fields]
        given = frame.select(*(by or [sql.lit(0)]), *columns)
        given = given.toDF(*(f"_{index}" for index in range(len(given.columns))))
        partials = given.mapInArrow(
            partial(_executor.make_partials, call, len(keys)),
            StructType([*key_fields, StructField("state", _spark_type(bound.partial_type))]),
        )
        if not by:  # Without keys there is one answer even for no rows.
            empty = pa.table(
                {
                    "_0": pa.array([0], pa.int32()),
                    "state": Instance(bound).terminate(1, partial=True),
                }
            )
            partials = partials.union(self._spark.createDataFrame(empty, partials.schema))
        shuffled = partials.repartition(*key_names).sortWithinPartitions(*key_names)
        answers = shuffled.mapInArrow(
            partial(_executor.merge_partials, call),
            StructType([*key_fields, StructField("answer", _spark_type(bound.result_type))]),
        )
        return (
            answers.toDF(*keys.names, function.name)
            if by
            else answers.select(answers.answer.alias(function.name))
        )

    def _find(self, look_up: Callable[[Session, str], _Kind], name: str) -> _Kind:
        now = self._session.snapshot()
        try:
            function = look_up(now, name)
        except Error:
            # An upgrade may have removed it.
            for plugin, first in self._first_uses.items():
                with suppress(Error):
                    if (function := look_up(first, name)).installed_plugin == plugin:
                        return function
            raise
        if function.installed_plugin is None:
            return function
        first = self._first_uses.setdefault(function.installed_plugin, now)
        try:
            return look_up(first, name)
        except Error as error:
            raise Error(
                f"{name} came with an upgrade of the plugin {function.installed_plugin}, but these "
                "Functions keep the version before; make new ones"
            ) from error

    def _typed(
        self, frame: DataFrame, function: Function, arguments: Sequence[Any]
    ) -> tuple[list[Column], list[Any]]:
        """The columns to pass, and the arguments with a type in place of each column."""
        given = [
            frame.select(a).schema[0].dataType if isinstance(a, Column) else a for a in arguments
        ]
        typed = self._in_zone(function, given)
        columns = [
            a.cast(t) for a, t in zip(arguments, typed, strict=True) if isinstance(a, Column)
        ]
        return columns or [sql.lit(0)], typed

    def _in_zone(self, function: Function, given: Sequence[Any]) -> list[Any]:
        """Types and constants, with each timestamp of the kind that the function takes."""
        converted = []
        takes = function._takes_instants([_to_arrow(each) for each in given])
        for each, is_instant in zip(given, takes, strict=True):
            wanted = spark_types.TimestampType() if is_instant else spark_types.TimestampNTZType()
            if isinstance(each, DataType):
                converted.append(_with_timestamps(each, wanted))
            else:
                converted.append(each if is_instant else self._local_constant(each))
        return converted

    def _udf(self, function: Scalar, typed: Sequence[Any]) -> Any:
        call, bound = self._ship(function, typed)

        def run(batches: Iterator[pa.Array]) -> Iterator[pa.Array]:
            return _executor.evaluate(call, batches)

        run.__name__ = function.name
        udf = arrow_udf(run, _spark_type(bound.result_type))  # type: ignore[call-overload]
        return (
            udf
            if function.is_deterministic and not function.is_stateful
            else udf.asNondeterministic()
        )

    def _ship(self, function: Function, typed: Sequence[Any]) -> tuple[_executor.Call, Bound]:
        arguments = [_to_arrow(each) for each in typed]
        if not all(isinstance(each, pa.DataType | pa.Scalar) for each in arguments):
            raise Error(f"{function.name}: pass a nested constant as a pyarrow scalar")
        bound = function._bind(arguments)
        jars = {"plugin.so": function.plugin_path, **function.libraries}
        call = _executor.Call(
            function.name.rpartition(".")[2],
            function.class_name,
            [self._file(name, path) for name, path in jars.items()],
            [self._file(name, path) for name, path in function.files.items()],
            function.settings,
            function.is_fenced,
            arguments,
        )
        return call, bound

    def _local_constant(self, given: Any) -> Any:
        instant = given.as_py() if isinstance(given, pa.TimestampScalar) else given
        if not isinstance(instant, datetime) or instant.tzinfo is None:
            return given
        return self._spark.range(1).select(sql.lit(instant).cast("timestamp_ntz")).collect()[0][0]

    def _file(self, name: str, path: str) -> _executor.File:
        digest = Path(path).stem  # A stored file is named so.
        if digest not in self._shipped:
            self._shipped[digest] = self._spark.sparkContext.broadcast(Path(path).read_bytes())
        return _executor.File(name, digest, self._shipped[digest])
