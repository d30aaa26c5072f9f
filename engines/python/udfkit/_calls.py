"""Binds and instances of the C API, on pyarrow arrays."""

import ctypes
from collections.abc import Iterator, Sequence
from ctypes import c_int32, c_void_p
from typing import Any

import pyarrow as pa

from udfkit._columns import batches_of
from udfkit._native import Error, Handle, call

_WANTED_ROWS = 1 << 16
_ArrowSchema = c_void_p * 9
_ArrowArray = c_void_p * 10
_pointer_in = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _Lent:
    """Arrow structs as a C array of pointers, valid while this object lives."""

    def __init__(self, capsules: list[object], name: bytes) -> None:
        self.capsules = capsules
        self.pointers: list[Any] = [capsule and _pointer_in(capsule, name) for capsule in capsules]
        self._as_parameter_ = (c_void_p * len(capsules))(*self.pointers)


def _lend(arrays: Sequence[pa.Array | None]) -> _Lent:
    return _Lent([None if a is None else a.__arrow_c_array__()[1] for a in arrays], b"arrow_array")


def _lend_types(arguments: Sequence[Any]) -> _Lent:
    types = [getattr(argument, "type", argument) for argument in arguments]
    return _Lent([each.__arrow_c_schema__() for each in types], b"arrow_schema")


def takes_instants(found: Handle, arguments: Sequence[Any]) -> list[bool]:
    """For each type or value, whether its timestamps are to come with a zone."""
    takes = (c_int32 * len(arguments))()
    call("takes_instants", found, len(arguments), _lend_types(arguments), takes)
    return [each != 0 for each in takes]


def _address_of(groups: pa.Array | None) -> int | None:
    return None if groups is None else int(groups.buffers()[1].address + 4 * groups.offset)


class Bound:
    """One call site. An argument is a column's type, or a constant."""

    def __init__(self, found: Handle, arguments: Sequence[pa.DataType | pa.Scalar]) -> None:
        constants = [pa.repeat(a, 1) if isinstance(a, pa.Scalar) else None for a in arguments]
        schemas = _lend_types(arguments)
        self.handle = Handle(
            "bind", found, len(arguments), schemas, _lend(constants), False, free="free_bound"
        )
        self.is_constant = [constant is not None for constant in constants]
        self.has_failed = False  # A fenced one may then have lost its workers.
        schema = _ArrowSchema()
        call("result_type", self.handle, schema)
        self.result_type = pa.DataType._import_from_c(ctypes.addressof(schema))


class Instance:
    """For one thread at a time. `columns` are the arguments that are no constants."""

    def __init__(self, bound: Bound) -> None:
        self.bound = bound
        self._handle = Handle("make_instance", bound.handle, free="free_instance")

    def _batches(self, columns: Sequence[Any], rows: int) -> Iterator[tuple[_Lent, int, int]]:
        """Each batch's arguments, its first row and its number of rows."""
        first = 0
        for batch in batches_of(columns or [pa.nulls(rows)]):
            arrays = iter(batch)
            lent = _lend([None if skip else next(arrays) for skip in self.bound.is_constant])
            yield lent, first, len(batch[0])
            first += len(batch[0])

    def _call(self, first_row: int, name: str, *arguments: object) -> None:
        try:
            call(name, self._handle, *arguments)
        except BaseException as error:
            self.bound.has_failed = True
            if isinstance(error, Error) and error.row is not None:
                error.row += first_row
            raise

    def evaluate(self, columns: Sequence[Any], rows: int) -> pa.ChunkedArray:
        parts, result_type, result = [], self.bound.result_type, _ArrowArray()
        for arguments, first, count in self._batches(columns, rows):
            done = 0
            while done < count:
                self._call(first, "evaluate", arguments, count, done, result)
                parts.append(pa.Array._import_from_c(ctypes.addressof(result), result_type))
                done += len(parts[-1])
        return pa.chunked_array(parts, result_type)

    def process(self, columns: Sequence[Any], rows: int) -> Iterator[tuple[int, pa.RecordBatch]]:
        """Each part of the result, after the row that its `input_row` counts from."""
        for arguments, first, count in self._batches(columns, rows):
            for part in self._rows(first, "process", arguments, count):
                yield first, part

    def finish(self) -> Iterator[pa.RecordBatch]:
        return self._rows(0, "finish")

    def _rows(self, first_row: int, name: str, *arguments: object) -> Iterator[pa.RecordBatch]:
        has_more, result, schema = c_int32(1), _ArrowArray(), pa.schema(self.bound.result_type)
        while has_more:
            self._call(first_row, name, *arguments, _WANTED_ROWS, result, ctypes.byref(has_more))
            yield pa.RecordBatch._import_from_c(ctypes.addressof(result), schema)

    def iterate(self, columns: Sequence[Any], rows: int, groups: pa.Array | None) -> None:
        for arguments, first, count in self._batches(columns, rows):
            numbers = None if groups is None else groups.slice(first)
            self._call(first, "iterate", arguments, count, _address_of(numbers))

    def terminate(self, count: int) -> pa.ChunkedArray:
        result_type = self.bound.result_type
        parts, done, result = [], 0, _ArrowArray()
        while done < count:
            self._call(0, "terminate", done, count - done, result)
            parts.append(pa.Array._import_from_c(ctypes.addressof(result), result_type))
            done += len(parts[-1])
        return pa.chunked_array(parts, result_type)
