"""From what a caller passes to Arrow columns and constants of the types that functions take."""

from collections.abc import Iterator, Sequence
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


def _supported(given: pa.DataType) -> pa.DataType:
    if pa.types.is_timestamp(given):
        return pa.timestamp("us", given.tz)
    if pa.types.is_decimal(given) and given.precision <= 38:
        return pa.decimal128(given.precision, given.scale)
    if pa.types.is_fixed_size_binary(given):
        return pa.binary()
    if pa.types.is_dictionary(given):
        values = _supported(given.value_type)
        return given if values == given.value_type else values
    if not pa.types.is_nested(given) or pa.types.is_union(given):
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


def as_column(given: Any) -> pa.Array | pa.ChunkedArray:
    if isinstance(given, pa.Array | pa.ChunkedArray):
        return given
    if hasattr(given, "__arrow_c_stream__") and not hasattr(given, "__arrow_c_array__"):
        return pa.chunked_array(given)
    return pa.array(given)


def as_argument(given: Any) -> pa.Array | pa.ChunkedArray | pa.Scalar:
    """A single value is a constant. A timestamp with a zone becomes its time on the wall there."""
    is_single = isinstance(given, pa.Scalar | str | bytes) or not (
        hasattr(given, "__len__")
        or hasattr(given, "__arrow_c_array__")
        or hasattr(given, "__arrow_c_stream__")
    )
    if type(given) is int and -(2**31) <= given < 2**31:
        return pa.scalar(given, pa.int32())
    if is_single:
        value = given if isinstance(given, pa.Scalar) else pa.scalar(given)
    else:
        value = as_column(given)
    if (wanted := _supported(value.type)) != value.type:
        value = value.cast(wanted)
    return pc.local_timestamp(value) if getattr(wanted, "tz", None) else value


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


def _encode(column: pa.ChunkedArray) -> tuple[pa.Array, pa.Array]:
    """Each row's number among the different values, and those values."""
    if pa.types.is_nested(column.type):
        raise Error(f"cannot group by a column of type {column.type}")
    if pa.types.is_dictionary(column.type):
        values = column.type.value_type
        chunks = [_plain(chunk.dictionary).take(chunk.indices) for chunk in column.chunks]
        column = pa.chunked_array(chunks, None if chunks else values)
    if pa.types.is_floating(column.type):
        column = pc.add(column, pa.scalar(0, column.type))  # As in SQL, -0.0 is 0.0.
    encoded = _plain(column).combine_chunks().dictionary_encode(null_encoding="encode")
    if pa.types.is_null(column.type):
        return pa.repeat(pa.scalar(0, pa.int32()), len(column)), pa.nulls(min(len(column), 1))
    return encoded.indices, encoded.dictionary


def _plain(column: Any) -> Any:
    """pyarrow cannot pick rows out of views."""
    plain = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
    return column.cast(plain[column.type]) if column.type in plain else column


def number_groups(keys: pa.Table) -> tuple[pa.Array, pa.Table]:
    """Each row's group, counted from 0 in order of appearance, and each group's keys."""
    if not keys.num_columns:
        raise Error("there is no column to group by")
    numbers, values = _encode(keys.column(0))
    groups = [values]
    for column in keys.columns[1:]:
        codes, values = _encode(column)
        count = max(len(values), 1)
        both = pc.add(pc.multiply(numbers.cast(pa.int64()), count), codes).dictionary_encode()
        earlier = pc.divide(both.dictionary, count)
        own = pc.subtract(both.dictionary, pc.multiply(earlier, count))
        numbers, groups = both.indices, [*(key.take(earlier) for key in groups), values.take(own)]
    return numbers, pa.Table.from_arrays(groups, names=keys.column_names)
