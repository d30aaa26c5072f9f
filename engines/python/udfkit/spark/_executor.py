"""What a task does. A batch has the columns that it keeps or groups by, and then the arguments."""

import functools
import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyspark import Broadcast, SparkFiles
from pyspark.sql.pandas.types import from_arrow_type

from udfkit._calls import Bound, Instance
from udfkit._catalog import Host, Session
from udfkit._groups import number_groups
from udfkit._native import Error, Handle

Batches = Iterable[pa.RecordBatch]
_MOST_HELD_BYTES = 32 << 20


@functools.cache
def _host(folder: Path) -> Host:
    return Host(folder / "home", auxpath=())


@functools.lru_cache(maxsize=64)
def _find(
    folder: Path,
    name: str,
    class_name: str,
    jars: tuple[str, ...],
    files: tuple[str, ...],
    settings: tuple[tuple[str, str], ...],
    is_fenced: bool,
) -> Handle:
    """Later tasks need not read and hash the files again, since each source has its digest."""
    session = Session(_host(folder))
    for key, value in settings:
        session.set(key, value)
    session.create_function(name, class_name, jars, files=files, fenced=is_fenced)
    return session._find(name)


def _casts_as_in_spark(given: pa.DataType, wanted: pa.DataType) -> bool:
    is_widened = pa.types.is_integer(given) and (
        pa.types.is_integer(wanted) or pa.types.is_floating(wanted)
    )
    spellings = {from_arrow_type(each).simpleString() for each in (given, wanted)}
    return is_widened or pa.types.is_null(given) or len(spellings) == 1


@dataclass(frozen=True)
class File:
    name: str
    digest: str
    content: Broadcast[bytes]

    def source_in(self, folder: Path) -> str:
        path = folder / self.digest / self.name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
                draft.write(self.content.value)
            os.replace(draft.name, path)
        return f"{path}#sha256={self.digest}"


@dataclass(frozen=True)
class Call:
    """A call as the driver bound it."""

    name: str
    class_name: str
    jars: list[File]
    files: list[File]
    settings: dict[str, str]
    is_fenced: bool
    arguments: list[pa.DataType | pa.Scalar]

    def bind(self) -> Bound:
        folder = Path(SparkFiles.getRootDirectory()) / "udfkit"
        found = _find(
            folder,
            self.name,
            self.class_name,
            tuple(jar.source_in(folder) for jar in self.jars),
            tuple(file.source_in(folder) for file in self.files),
            tuple(self.settings.items()),
            self.is_fenced,
        )
        return Bound(found, self.arguments)

    def columns_in(self, given: Sequence[Any]) -> list[Any]:
        """In the layouts that were bound. A call with no column gets one that only counts rows."""
        types = [each for each in self.arguments if isinstance(each, pa.DataType)]
        if types and len(given) != len(types):
            raise Error(f"{self.name} takes {len(types)} columns, but got {len(given)}")
        for column, wanted in zip(given, types, strict=False):
            if column.type != wanted and not _casts_as_in_spark(column.type, wanted):
                raise Error(
                    f"{self.name} was registered for {wanted}, but got {column.type}; cast it"
                )
        return [c if c.type == t else c.cast(t) for c, t in zip(given, types, strict=False)]


def evaluate(call: Call, batches: Iterable[Any]) -> Iterator[pa.Array]:
    instance = Instance(call.bind())
    for batch in batches:
        given = batch if isinstance(batch, tuple) else (batch,)
        yield from instance.evaluate(call.columns_in(given), len(given[0])).chunks


def lateral_view(call: Call, kept: int, outer: bool, batches: Batches) -> Iterator[pa.RecordBatch]:
    instance = Instance(call.bind())
    own_types = [field.type for field in instance.bound.result_type][1:]

    def joined(batch: pa.RecordBatch, rows: pa.Array, own: list[pa.Array]) -> pa.RecordBatch:
        columns = [column.take(rows) for column in batch.columns[:kept]] + own
        return pa.RecordBatch.from_arrays(columns, [f"_{n}" for n in range(len(columns))])

    last = None
    for batch in batches:
        unmatched = pa.array(range(batch.num_rows if outer else 0), pa.int64())
        for first, part in instance.process(call.columns_in(batch.columns[kept:]), batch.num_rows):
            rows = pc.add(part.column(0).cast(pa.int64()), first)
            if outer:
                unmatched = unmatched.filter(pc.invert(pc.is_in(unmatched, rows)))
            yield joined(batch, rows, part.columns[1:])
        yield joined(batch, unmatched, [pa.nulls(len(unmatched), each) for each in own_types])
        last = batch if batch.num_rows else last
    # As in Hive, these stand beside the last input row. A partition without rows gives none.
    for part in instance.finish():
        if last is not None:
            yield joined(last, pa.repeat(last.num_rows - 1, part.num_rows), part.columns[1:])


def _merged(bound: Bound, partials: pa.Table) -> tuple[pa.Table, Instance]:
    numbers, keys = number_groups(partials.drop_columns("state"))
    instance = Instance(bound)
    instance.merge(partials["state"], numbers)
    return keys, instance


def _with_states(keys: pa.Table, instance: Instance) -> pa.Table:
    return keys.append_column("state", instance.terminate(keys.num_rows, partial=True))


def make_partials(call: Call, key_count: int, batches: Batches) -> Iterator[pa.RecordBatch]:
    """One for each group of the partition, or several if they would not fit in memory."""
    bound = call.bind()
    held: list[pa.Table] = []
    held_bytes = 0
    for batch in batches:
        numbers, keys = number_groups(pa.table(batch.select(range(key_count))))
        instance = Instance(bound)
        instance.iterate(call.columns_in(batch.columns[key_count:]), batch.num_rows, numbers)
        held.append(_with_states(keys, instance))
        held_bytes += held[-1].nbytes
        if held_bytes > _MOST_HELD_BYTES:
            yield from _with_states(*_merged(bound, pa.concat_tables(held))).to_batches()
            held, held_bytes = [], 0
    if held:
        yield from _with_states(*_merged(bound, pa.concat_tables(held))).to_batches()


def merge_partials(call: Call, batches: Batches) -> Iterator[pa.RecordBatch]:
    """They come sorted by their keys, so only a batch's last group may go on in the next."""
    bound = call.bind()
    unfinished: list[pa.Table] = []

    def answers(keys: pa.Table, instance: Instance, count: int) -> list[pa.RecordBatch]:
        table = keys.slice(0, count).append_column("answer", instance.terminate(count))
        return list(table.to_batches())

    for batch in batches:
        partials = pa.table(batch)
        keys, instance = _merged(
            bound,
            pa.concat_tables([*(each.cast(partials.schema) for each in unfinished), partials]),
        )
        yield from answers(keys, instance, keys.num_rows - 1)
        unfinished = [_with_states(keys, instance).slice(keys.num_rows - 1)]
    for rest in unfinished:
        yield from answers(*_merged(bound, rest), 1)
