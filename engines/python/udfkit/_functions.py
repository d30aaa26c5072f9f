"""The three kinds of function. Any thread may call them, and each call is a query of its own.

An argument is a column (anything that speaks Arrow, or a list), or a single value, which is a
constant. With no column there is one row.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

import pyarrow as pa
import pyarrow.compute as pc

from udfkit._calls import Bound, Instance, takes_instants
from udfkit._columns import as_argument, as_column, as_local_time, has_zone, narrowed
from udfkit._groups import number_groups
from udfkit._native import Error, Found, Handle, pairs_of

_KINDS = {1: "scalar", 2: "table", 3: "aggregate"}
_SPARK_METHODS = {"scalar": "scalar", "table": "lateral_view", "aggregate": "aggregate"}


def _identity(argument: pa.DataType | pa.Scalar) -> object:
    """Equal just when two arguments bind alike. To pyarrow, 0.0 equals -0.0."""
    if not isinstance(argument, pa.Scalar):
        return argument
    if pa.types.is_floating(argument.type) or pa.types.is_nested(argument.type):
        return argument.type, pa.record_batch([pa.repeat(argument, 1)], [""]).serialize()
    return argument.type, argument


class Function:
    kind: ClassVar[str]

    def __init__(self, handle: Handle) -> None:
        found = Found.from_address(handle.address)
        self._handle = handle
        self._version: object = None  # It keeps the plugin's other functions at this one's.
        self._last_bind: tuple[list[object], Bound] | None = None
        self.name: str = found.name.decode()
        self.class_name: str = found.class_name.decode()
        self.digest: str = found.digest.decode()
        self.plugin_path = os.fsdecode(found.plugin_path)
        self.installed_plugin: str | None = found.installed_plugin.decode() or None
        self.summary: str = found.summary.decode()
        self.help: str = found.help.decode()
        self.libraries = pairs_of(found.libraries)
        self.files = pairs_of(found.files)
        self.settings = pairs_of(found.settings)
        self.is_deterministic = bool(found.is_deterministic)
        self.is_stateful = bool(found.is_stateful)
        self.is_fenced = bool(found.is_fenced)
        if (kind := _KINDS[found.kind]) != self.kind:
            raise Error(
                f"{self.name} is no {self.kind} function; use Session.{kind}() for it, "
                f"or Functions.{_SPARK_METHODS[kind]}() in Spark"
            )

    def _prepare(self, given: Sequence[Any]) -> tuple[list[Any], list[Any]]:
        """What to bind, and the columns."""
        arguments = []
        for position, each in enumerate(given, 1):
            try:
                arguments.append(as_argument(each))
            except (pa.ArrowException, OverflowError, TypeError, ValueError) as error:
                raise Error(f"{self.name}: argument {position}: {error}") from error
        if any(map(has_zone, arguments)):
            arguments = [
                as_local_time(each) if has_zone(each) and not is_taken else each
                for each, is_taken in zip(arguments, self._takes_instants(arguments), strict=True)
            ]
        columns = [each for each in arguments if not isinstance(each, pa.Scalar)]
        return [each if isinstance(each, pa.Scalar) else each.type for each in arguments], columns

    def _takes_instants(self, arguments: Sequence[Any]) -> list[bool]:
        return takes_instants(self._handle, arguments)

    def _bind(self, arguments: Sequence[pa.DataType | pa.Scalar]) -> Bound:
        """The last bind is kept, since a caller usually comes again with the next batch."""
        key, last = [_identity(each) for each in arguments], self._last_bind
        if last is None or last[0] != key or last[1].has_failed:
            last = self._last_bind = key, Bound(self._handle, arguments)
        return last[1]

    def _instance_of(self, bound: Bound) -> Instance:
        return Instance(bound)

    def _start(self, given: Sequence[Any], to_bind: list[Any], columns: list[Any]) -> Instance:
        """If the function refuses what was prepared, this may change the two lists."""
        try:
            return self._instance_of(self._bind(to_bind))
        except Error:
            narrow = [narrowed(each) for each in given]
            if all(new is old for new, old in zip(narrow, given, strict=True)):
                raise
        to_bind[:], columns[:] = self._prepare(narrow)
        return self._instance_of(self._bind(to_bind))


class Scalar(Function):
    kind = "scalar"

    def __init__(self, handle: Handle) -> None:
        super().__init__(handle)
        self._idle: dict[None, Instance] = {}

    def _instance_of(self, bound: Bound) -> Instance:
        idle = self._idle.pop(None, None)
        return idle if idle is not None and idle.bound is bound else Instance(bound)

    def __call__(self, *arguments: Any) -> pa.ChunkedArray:
        to_bind, columns = self._prepare(arguments)
        instance = self._start(arguments, to_bind, columns)
        result = instance.evaluate(columns, 1)
        if not self.is_stateful:
            self._idle[None] = instance
        return result


class Table(Function):
    kind = "table"

    def __call__(self, *arguments: Any) -> pa.Table:
        """The first column, `input_row`, is the row that each comes from, or null at the end."""
        return self.stream(*arguments).read_all()

    def stream(self, *arguments: Any) -> pa.RecordBatchReader:
        """The same, a part at a time."""
        to_bind, columns = self._prepare(arguments)
        instance = self._start(arguments, to_bind, columns)
        schema = pa.schema(instance.bound.result_type)
        schema = schema.set(0, schema.field(0).with_type(pa.int64()))

        def counted_from(first_row: int, part: pa.RecordBatch) -> pa.RecordBatch:
            input_rows = part.column(0).cast(pa.int64())
            if first_row > 0:
                input_rows = pc.add(input_rows, first_row)
            return part.set_column(0, schema.field(0), input_rows)

        def parts() -> Iterator[pa.RecordBatch]:
            yield from (counted_from(*each) for each in instance.process(columns, 1))
            yield from (counted_from(0, part) for part in instance.finish())

        return pa.RecordBatchReader.from_batches(schema, parts())


class Aggregate(Function):
    kind = "aggregate"

    def __call__(self, *arguments: Any) -> pa.Scalar:
        """The answer over all rows."""
        to_bind, columns = self._prepare(arguments)
        instance = self._start(arguments, to_bind, columns)
        instance.iterate(columns, 1, None)
        return instance.terminate(1)[0]

    def grouped(self, keys: Any, *arguments: Any) -> pa.Table:
        """Each group's keys and answer. `keys` is a column, a table, or a dict of columns."""
        to_bind, columns = self._prepare(arguments)
        try:
            numbers, groups = number_groups(_as_keys(keys))
        except (pa.ArrowException, TypeError, ValueError) as error:
            raise Error(f"{self.name}: cannot group by these keys: {error}") from error
        if any(len(column) != len(numbers) for column in columns):
            raise Error(f"{self.name}: the keys and the columns differ in length")
        instance = self._start(arguments, to_bind, columns)
        instance.iterate(columns, len(numbers), numbers)
        return groups.append_column(self.name, instance.terminate(groups.num_rows))


def of_any_kind(handle: Handle) -> Function:
    kinds = {each.kind: each for each in (Scalar, Table, Aggregate)}
    return kinds[_KINDS[Found.from_address(handle.address).kind]](handle)


def _as_keys(keys: Any) -> pa.Table:
    if isinstance(keys, Mapping):
        return pa.table({name: as_column(column) for name, column in keys.items()})
    if hasattr(keys, "columns"):
        # pandas would add its index to the columns.
        return pa.table(keys).select(
            [str(name) for name in getattr(keys, "column_names", keys.columns)]
        )
    return pa.table({str(getattr(keys, "name", None) or "key"): as_column(keys)})
