"""usage: chart.py FIGURES.json > CHART.svg   Draws each pair's ratios beside its target."""

import json
import sys
from pathlib import Path
from typing import Any

LEFT, WIDTH_OF_ONE, ROW_HEIGHT, HIGHEST = 330, 180, 22, 2.5


def x_of(ratio: float) -> int:
    return round(LEFT + min(ratio, HIGHEST) * WIDTH_OF_ONE)


def main() -> None:
    rows: dict[str, list[dict[str, Any]]] = {}
    for pair in json.loads(Path(sys.argv[1]).read_text())["pairs"]:
        # The page has a table for the many functions of hive.so, and one for small inputs.
        if pair["target"] and not pair["work"].startswith("hive ") and pair["variant"] != "10 rows":
            rows.setdefault(f"{pair['work']} / {pair['beside']}", []).append(pair)
    bottom = (len(rows) + 1) * ROW_HEIGHT + 14
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {x_of(HIGHEST) + 25} {bottom + 24}" '
        'font-family="sans-serif" font-size="13"><rect width="100%" height="100%" fill="white"/>'
    )
    print(f'<text x="{LEFT}" y="18">Time ratio: a dot a variant, a bar the target</text>')
    for tick in (0, 0.5, 1, 1.5, 2, 2.5):
        print(f'<path d="M{x_of(tick)} 28V{bottom}" stroke="#ddd"/>')
        print(f'<text x="{x_of(tick)}" y="{bottom + 16}" text-anchor="middle">{tick}x</text>')
    for number, (name, pairs) in enumerate(rows.items(), 2):
        y = number * ROW_HEIGHT
        print(f'<text x="{LEFT - 10}" y="{y + 4}" text-anchor="end">{name}</text>')
        print(f'<path d="M{x_of(pairs[0]["target"])} {y - 8}v16" stroke="black" stroke-width="2"/>')
        for pair in pairs:
            colour = "#d55e00" if pair["ratio"] > pair["target"] else "#0072b2"
            print(
                f'<circle cx="{x_of(pair["ratio"])}" cy="{y}" r="4" fill="{colour}" opacity="0.7"/>'
            )
    print("</svg>")


if __name__ == "__main__":
    main()
