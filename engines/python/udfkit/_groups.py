"""Numbers the groups that key columns make, as GROUP BY does."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from udfkit._native import Error


def _type_without_views(given: pa.DataType) -> pa.DataType:
    if pa.types.is_struct(given):
        return pa.struct([field.with_type(_type_without_views(field.type)) for field in given])
    if pa.types.is_string_view(given):
        return pa.large_string()
    return pa.large_binary() if pa.types.is_binary_view(given) else given


def _without_views(column: Any) -> Any:
    """pyarrow cannot pick rows out of them."""
    plain = _type_without_views(column.type)
    return column if plain == column.type else column.cast(plain)


def _comparable_parts(column: pa.Array) -> Iterator[pa.Array]:
    """Flat columns whose bits are equal just when the keys are."""
    if pa.types.is_dictionary(column.type):
        yield from _comparable_parts(_without_views(column.dictionary).take(column.indices))
    elif pa.types.is_struct(column.type) or pa.types.is_null(column.type):
        yield column.is_valid()
        for field in column.flatten() if column.type.num_fields else ():
            yield from _comparable_parts(field)
    elif pa.types.is_nested(column.type):
        raise Error(f"cannot group by a column of type {column.type}")
    elif pa.types.is_floating(column.type):
        # There is one zero and one NaN.
        yield pc.if_else(pc.is_nan(column), float("nan"), pc.add(column, 0.0))
    else:
        yield _without_views(column)


def number_groups(keys: pa.Table) -> tuple[pa.Array, pa.Table]:
    """Each row's group, counted from 0 in order of appearance, and each group's keys."""
    columns = [_without_views(column) for column in keys.columns]
    groups = None
    for column in columns:
        parts = [list(_comparable_parts(chunk)) for chunk in column.chunks or [pa.nulls(0)]]
        for chunks in zip(*parts, strict=True):
            whole = chunks[0] if len(chunks) == 1 else pa.concat_arrays(chunks)
            own = whole.dictionary_encode(null_encoding="encode")
            if groups is not None:
                earlier = pc.multiply(groups.indices.cast(pa.int64()), len(own.dictionary))
                own = pc.add(earlier, own.indices).dictionary_encode()
            groups = own
    if groups is None:
        raise Error("there is no column to group by")
    if len(columns) == 1 and groups.dictionary.type == columns[0].type:
        group_keys = [groups.dictionary]
    else:
        # No group starts after the last one does.
        last_start = pc.index(groups.indices, len(groups.dictionary) - 1).as_py()
        starts = groups.indices[: last_start + 1]
        first_rows = pc.index_in(starts.unique(), starts)
        group_keys = [column.take(first_rows) for column in columns]
    return groups.indices, pa.Table.from_arrays(group_keys, names=keys.column_names)
