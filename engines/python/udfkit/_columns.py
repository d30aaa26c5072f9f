"""From what a caller passes to Arrow columns and constants of the types that functions take."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timezone
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from udfkit._native import Error

# Ctrl-C is heard between batches.
_MOST_BATCH_ROWS = 1 << 20
_WIDER = {
    pa.uint8(): pa.int16(),
    pa.uint16(): pa.int32(),
    pa.uint32(): pa.int64(),
    pa.uint64(): pa.decimal128(20, 0),
    pa.float16(): pa.float32(),
    pa.date64(): pa.date32(),
}
_COLUMNS = (pa.Array, pa.ChunkedArray)


def _as_list(views: pa.Array) -> pa.Array:
    """pyarrow's own cast of a list view gives an array that is not valid."""
    lengths = views.value_lengths().fill_null(0).cast(pa.int64())
    offsets = pa.concat_arrays([pa.array([0], pa.int64()), pc.cumulative_sum(lengths)])
    return pa.LargeListArray.from_arrays(offsets, views.flatten(), mask=views.is_null())


def _supported(given: pa.DataType) -> pa.DataType:
    if isinstance(given, pa.BaseExtensionType):
        return given  # The library says which it takes.
    if pa.types.is_timestamp(given):
        return pa.timestamp("us", given.tz)
    if pa.types.is_decimal(given) and given.precision <= 38:
        return pa.decimal128(given.precision, given.scale)
    if pa.types.is_fixed_size_binary(given):
        return pa.binary()
    if pa.types.is_dictionary(given):
        values = _supported(given.value_type)
        return values if values != given.value_type or pa.types.is_timestamp(values) else given
    is_list = (
        pa.types.is_list(given)
        or pa.types.is_large_list(given)
        or pa.types.is_fixed_size_list(given)
    )
    if not (is_list or pa.types.is_map(given) or pa.types.is_struct(given)):
        return _WIDER.get(given, given)
    if pa.types.is_map(given):
        fields = [given.key_field, given.item_field]
    else:
        fields = [given.field(index) for index in range(given.num_fields)]
    parts = [field.with_type(_supported(field.type)) for field in fields]
    if parts == fields:
        return given
    if pa.types.is_map(given):
        return pa.map_(*parts)
    return pa.struct(parts) if pa.types.is_struct(given) else pa.large_list(parts[0])


_ready_by_id: dict[int, bool] = {}


def _is_ready(given: pa.DataType) -> bool:
    """Whether the type needs no cast, and has no parameters that could change that."""
    if given.id not in _ready_by_id:
        _ready_by_id[given.id] = type(given) is pa.DataType and _supported(given) == given
    return _ready_by_id[given.id]


def _require_whole_times(value: Any, inferred: pa.DataType) -> None:
    """pyarrow cuts a Python object to the type that it has inferred, without a word."""
    if isinstance(value, datetime):
        if pa.types.is_date(inferred) or getattr(value, "nanosecond", 0) > 0:
            raise ValueError(f"{value} would lose data as {inferred}")
    elif isinstance(value, Mapping) and pa.types.is_struct(inferred):
        for field in inferred:
            _require_whole_times(value.get(field.name), field.type)
    elif isinstance(value, Iterable) and pa.types.is_list(inferred):
        for element in value:
            _require_whole_times(element, inferred.value_type)


def _has_times(given: pa.DataType) -> bool:
    children = (given.field(index).type for index in range(given.num_fields))
    return pa.types.is_temporal(given) or any(map(_has_times, children))


def as_column(given: Any) -> pa.Array | pa.ChunkedArray:
    if isinstance(given, _COLUMNS):
        return given
    own_type = str(getattr(given, "dtype", ""))
    if own_type == "Object":  # Polars would pass the objects' addresses.
        raise TypeError("a column of Python objects has no SQL type; convert it first")
    if hasattr(given, "__arrow_c_stream__") and not hasattr(given, "__arrow_c_array__"):
        column = pa.chunked_array(given)
    else:
        column = pa.array(given)
    if (own_type == "object" or isinstance(given, list | tuple)) and _has_times(column.type):
        _require_whole_times(given, pa.list_(column.type))
    return column


def as_argument(given: Any) -> pa.Array | pa.ChunkedArray | pa.Scalar:
    """A single value is a constant."""
    if isinstance(given, _COLUMNS) and _is_ready(given.type):
        return given
    is_single = isinstance(given, pa.Scalar | str | bytes | bytearray | Mapping) or not (
        hasattr(given, "__len__")
        or hasattr(given, "__arrow_c_array__")
        or hasattr(given, "__arrow_c_stream__")
    )
    if type(given) is int and -(2**31) <= given < 2**31:
        return pa.scalar(given, pa.int32())
    if is_single:
        value = given if isinstance(given, pa.Scalar) else pa.scalar(given)
        _require_whole_times(given, value.type)
    else:
        value = as_column(given)
    if not is_single and (
        pa.types.is_list_view(value.type) or pa.types.is_large_list_view(value.type)
    ):
        chunks = [_as_list(chunk) for chunk in getattr(value, "chunks", [value])]
        value = pa.chunked_array(chunks, pa.large_list(value.type.value_type))
    wanted = _supported(value.type)
    return value if wanted == value.type else value.cast(wanted)


def has_zone(argument: pa.Array | pa.ChunkedArray | pa.Scalar) -> bool:
    return bool(getattr(argument.type, "tz", None))


def as_local_time(argument: Any) -> Any:
    """A timestamp with a zone becomes its time on the wall there."""
    if isinstance(argument, pa.Scalar):
        return _on_the_wall(pa.repeat(argument, 1))[0]
    return _on_the_wall(argument)


def narrowed(given: Any) -> Any:
    """A plain list has no type of its own, so one of small whole numbers may as well be of int."""
    is_small = isinstance(given, list | tuple) and all(
        each is None or (type(each) is int and -(2**31) <= each < 2**31) for each in given
    )
    return pa.array(given, pa.int32()) if is_small else given


def _on_the_wall(instants: Any) -> Any:
    times = pc.local_timestamp(instants)
    # From here on pyarrow knows no daylight saving time, but Python does.
    is_late = pc.greater(instants, datetime(2037, 1, 1, tzinfo=timezone.utc)).fill_null(False)
    late = [each.replace(tzinfo=None) for each in instants.filter(is_late).to_pylist()]
    if not late:
        return times
    whole = [
        each.combine_chunks() if isinstance(each, pa.ChunkedArray) else each
        for each in (times, is_late)
    ]
    return pc.replace_with_mask(*whole, pa.array(late, times.type))


def batches_of(columns: Sequence[Any]) -> Iterator[list[pa.Array]]:
    """Slices that line up, none of them empty."""
    lengths = {len(column) for column in columns}
    if len(lengths) != 1:
        raise Error(f"the columns differ in length: {sorted(lengths)}")
    if 0 < max(lengths) <= _MOST_BATCH_ROWS and all(isinstance(c, pa.Array) for c in columns):
        yield list(columns)
        return
    table = pa.Table.from_arrays(list(columns), names=[""] * len(columns))
    yield from (batch.columns for batch in table.to_batches(_MOST_BATCH_ROWS) if batch.num_rows)
