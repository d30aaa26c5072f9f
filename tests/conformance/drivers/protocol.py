"""What the drivers in Python share: the suite's requests as Arrow data, and the replies."""

import base64
import json
import os
import re
import sys
import threading
from contextlib import contextmanager
from dataclasses import dataclass

import pyarrow as pa

PLAIN_TYPES = {
    "void": pa.null(),
    "boolean": pa.bool_(),
    "tinyint": pa.int8(),
    "smallint": pa.int16(),
    "int": pa.int32(),
    "bigint": pa.int64(),
    "float": pa.float32(),
    "double": pa.float64(),
    "string": pa.string(),
    "binary": pa.binary(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us"),
}


def take_type(words):
    name = next(words)
    if name == "decimal":
        precision, scale, _ = int(next(words)), int(next(words)), next(words)
        return pa.decimal128(precision, scale)
    if name == "struct":
        return pa.struct([(field, take_type(words)) for field in iter(words.__next__, ">")])
    if name in PLAIN_TYPES:
        return PLAIN_TYPES[name]
    parts = [take_type(words) for _ in range(1 if name == "array" else 2)]
    next(words)
    return pa.list_(*parts) if name == "array" else pa.map_(*parts)


def from_json(value, wanted):
    if value is None:
        return None
    if pa.types.is_map(wanted):
        return [
            (from_json(k, wanted.key_type), from_json(v, wanted.item_type))
            for k, v in value.items()
        ]
    if pa.types.is_list(wanted):
        return [from_json(each, wanted.value_type) for each in value]
    if pa.types.is_struct(wanted):
        return {field.name: from_json(value[field.name], field.type) for field in wanted}
    return (
        base64.b64decode(value)
        if wanted == pa.binary()
        else pa.scalar(str(value) if pa.types.is_decimal(wanted) else value).cast(wanted).as_py()
    )


def array_of(spelling, values):
    wanted = type_of(spelling)
    return pa.array([from_json(value, wanted) for value in values], wanted)


def type_of(spelling):
    return take_type(iter(re.findall(r"\w+|[>)]", spelling)))


def to_json(value, given):
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if pa.types.is_map(given):
        return {to_json(k, given.key_type): to_json(v, given.item_type) for k, v in value}
    if pa.types.is_list(given):
        return [to_json(each, given.value_type) for each in value]
    if pa.types.is_struct(given):
        return {field.name: to_json(value[field.name], field.type) for field in given}
    return base64.b64encode(value).decode() if given == pa.binary() else str(value)


class UnsupportedError(Exception):
    def __init__(self):
        super().__init__("the engine has no such query")


@dataclass
class Call:
    name: str
    arguments: list  # A column's name in the query's table, or a pyarrow.Scalar.
    type: pa.DataType


class Query:
    """`table` has each row's number in r, its group or its guard in g, and then the columns."""

    def __init__(self, request):
        self.request = request
        self.kind = request["kind"]
        count = request["row_count"]
        numbers = request.get("groups", request.get("guard", [0] * count))
        columns = {
            "r": pa.array(range(count), pa.int32()),
            "g": pa.array(map(int, numbers), pa.int32()),
        }
        self.calls = []
        for call in request["calls"]:
            arguments = []
            for each in call["arguments"]:
                if "constant" in each:
                    arguments.append(array_of(each["type"], [each["constant"]])[0])
                else:
                    arguments.append(f"a{len(columns)}")
                    columns[arguments[-1]] = array_of(each["type"], each["values"])
            self.calls.append(Call(call["function"], arguments, type_of(call["type"])))
        self.table = pa.table(columns)

    def __contains__(self, key):
        return key in self.request

    @contextmanager
    def cancelled_by(self, cancel, errors, repeats=True):
        """If the query is to be cancelled, calls `cancel`, and expects one of the errors."""
        if "cancels" not in self:
            yield
            return
        has_ended = threading.Event()

        def keep_cancelling():
            while not has_ended.wait(0.5):
                cancel()
                if not repeats:
                    return

        canceller = threading.Thread(target=keep_cancelling)
        canceller.start()
        try:
            yield
        except errors as error:
            raise RuntimeError("cancelled") from error
        finally:
            has_ended.set()
            canceller.join()


def _answer(query, call, result):
    """A table function's rows come as a table."""
    if query.kind == "table":
        result.validate(full=True)
        given = [column.type for column in result.columns[1:]]
        assert given == [field.type for field in call.type][1:], f"its types are {given}"
        result = result.rename_columns([field.name for field in call.type])
    else:
        assert result.type == call.type, f"its type is {result.type}"
    return [to_json(value, call.type) for value in result.to_pylist()]


def serve(start):
    """`start` gets the home, and returns the functions that run a statement and a query."""
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # An engine may print.
    execute, run = start(sys.argv[-1])
    for line in sys.stdin:
        request = json.loads(line)
        try:
            if "statement" in request:
                execute(request["statement"])
                reply = {"answers": []}
            else:
                query = Query(request)
                results = zip(query.calls, run(query), strict=True)
                reply = {"answers": [_answer(query, *each) for each in results]}
        except Exception as error:
            reply = {"error": str(error)}
        print(json.dumps(reply), file=replies, flush=True)
