"""The build's files, and tests/engines/cases.jsonl as Arrow data."""

import base64
import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pytest

ROOT = Path(__file__).parents[3]
BUILD = ROOT / "build"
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


def plugin(name):
    sample = BUILD / "plugins" / f"{name}.so"
    return sample if sample.exists() else BUILD / "tests/plugins" / f"{name}.so"


def shell(home, *arguments, cwd=None):
    subprocess.run([BUILD / "bin/udfkit", "--home", home, *arguments], check=True, cwd=cwd)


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
        base64.b64decode(value) if wanted == pa.binary() else pa.scalar(value).cast(wanted).as_py()
    )


def array_of(spelling, values):
    wanted = take_type(iter(re.findall(r"\w+|[>)]", spelling)))
    return pa.array([from_json(value, wanted) for value in values], wanted)


@dataclass
class Case:
    name: str
    kind: str
    arguments: list  # Arrays and scalars.
    rows: pa.Table  # `r` is the row or its group, and a0, a1, ... are the columns.
    answer: pa.Array

    def check(self, answer):
        """Takes a table function's rows as a table."""
        if self.kind == "table":
            answer = answer.rename_columns([f.name for f in self.answer.type]).to_struct_array()
        else:
            assert answer.type == self.answer.type
        assert answer.to_pylist() == self.answer.to_pylist()


def read_case(line, prefix):
    case = json.loads(line)
    arguments = [
        array_of(a["type"], a["values"])
        if "values" in a
        else array_of(a["type"], [a["constant"]])[0]
        for a in case["arguments"]
    ]
    columns = {f"a{n}": a for n, a in enumerate(arguments) if isinstance(a, pa.Array)}
    numbers = case.get("groups", range(max(map(len, columns.values()))))
    rows = pa.table({"r": pa.array(numbers, pa.int32()), **columns})
    answer = array_of(case["type"], case["answer"])
    return Case(prefix + case["function"], case["kind"], arguments, rows, answer)


CASES = [
    read_case(line, prefix)
    for line in (ROOT / "tests/engines/cases.jsonl").read_text().splitlines()
    for prefix in ("my_", "fenced_")
]
each_case = pytest.mark.parametrize(
    "case", CASES, ids=lambda case: f"{case.name}-{case.answer.type}"
)
