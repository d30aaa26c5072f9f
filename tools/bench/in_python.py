"""Times each kind of function through the Python package, beside pyarrow's nearest."""

import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import udfkit

BUILD = Path(__file__).parents[2] / "build"
ROUNDS = 15
Side = Callable[[], object]


def cpu_time_of(side: Side, runs: int) -> float:
    start = time.process_time()
    for _ in range(runs):
        side()
    return (time.process_time() - start) / runs


def compare(work: str, ours: Side, theirs: Side, runs: int, answer: Callable[..., object]) -> None:
    """`answer` makes what must be equal of a side's result."""
    if answer(ours()) != answer(theirs()):
        sys.exit(f"{work}: the answers differ")
    times = [(cpu_time_of(ours, runs), cpu_time_of(theirs, runs)) for _ in range(ROUNDS)]
    ratios = sorted(one / other for one, other in times)
    medians = "".join(
        f"{statistics.median(each) * 1e6:9.1f} µs" for each in zip(*times, strict=True)
    )
    print(
        f"{work:60}{medians} {statistics.median(ratios):5.2f}x ({ratios[0]:.2f}-{ratios[-1]:.2f})"
    )


def last_of(result: pa.Array | pa.Table) -> object:
    column = result.columns[-1] if isinstance(result, pa.Table) else result
    return len(column), column[-1].as_py()


def total_of(groups: pa.Table) -> object:
    return len(groups), round(pc.sum(groups.columns[-1]).as_py(), 3)


def time_kinds(session: udfkit.Session, rows: int, runs: int) -> None:
    add, strip = session.scalar("test_add"), session.scalar("strip")
    explode, mean = session.table("csm_explode"), session.aggregate("mean")
    whole = pa.array((n * 7919 % 1000003 for n in range(rows)), pa.int32())
    real = pc.divide(whole, 8.0)
    text = pa.array(f" a line of text {n} " for n in range(rows))
    tags = pa.array("pop|" * (n % 3) + f"classic rock|{n}" for n in range(rows))

    def pair(work: str, ours: Side, theirs: Side, answer: Callable[..., object] = last_of) -> None:
        compare(f"Python, {work}, {rows:,} rows", ours, theirs, runs, answer)

    def split_by_pyarrow() -> pa.Table:
        lists = pc.split_pattern(tags, "|")
        return pa.table([pc.list_parent_indices(lists), lists.flatten()], ["input_row", "tag"])

    def pair_in_groups(kind: str, keys: pa.Array) -> None:
        table = pa.table({"key": keys, "x": real})
        pair(
            f"mean in {kind}, beside group_by",
            lambda: mean.grouped(keys, real),
            lambda: table.group_by("key", use_threads=False).aggregate([("x", "mean")]),
            total_of,
        )

    pair(
        "test_add, beside add_checked",
        lambda: add(whole, whole),
        lambda: pc.add_checked(whole, whole),
    )
    pair(
        "strip, beside utf8_trim_whitespace",
        lambda: strip(text),
        lambda: pc.utf8_trim_whitespace(text),
    )
    pair("csm_explode, beside split_pattern", lambda: explode(tags), split_by_pyarrow)
    pair("mean of doubles", lambda: mean(real), lambda: pc.mean(real), pa.DoubleScalar.as_py)
    pair("mean of ints", lambda: mean(whole), lambda: pc.mean(whole), pa.DoubleScalar.as_py)
    few = pc.bit_wise_and(whole, 1023)
    pair_in_groups("1,024 groups", few)
    pair_in_groups("1,024 groups of text", few.cast(pa.string()))
    pair_in_groups("131,072 groups", pc.bit_wise_and(whole, 131071))


def main() -> None:
    session = udfkit.Session(
        udfkit.Host(BUILD / "bench/home", auxpath=BUILD / "plugins/tutorial.so")
    )
    time_kinds(session, rows=1_000_000, runs=3)
    time_kinds(session, rows=10, runs=300)


if __name__ == "__main__":
    main()
