"""usage: chart.py PAGE.md > CHART.svg   Draws the page's ratios in DuckDB beside their targets."""

import re
import sys
from pathlib import Path

LEFT, WIDTH_OF_ONE, ROW_HEIGHT, HIGHEST = 370, 180, 22, 2.5


def x_of(ratio: float) -> int:
    return round(LEFT + min(ratio, HIGHEST) * WIDTH_OF_ONE)


def rows_with_targets(page: str) -> list[list[str]]:
    section = page.split("## In DuckDB")[1].split("\n## ")[0]
    lines = [re.sub("[`*]", "", line) for line in section.splitlines() if line.startswith("|")]
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines[2:]]
    return [row for row in rows if row[-1]]


def main() -> None:
    rows = rows_with_targets(Path(sys.argv[1]).read_text())
    bottom = (len(rows) + 1) * ROW_HEIGHT + 14
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {x_of(HIGHEST) + 25} {bottom + 24}" '
        'font-family="sans-serif" font-size="13"><rect width="100%" height="100%" fill="white"/>'
    )
    print('<text x="10" y="18">A dot is the ratio, its band all variants, a bar the target</text>')
    for tick in (0, 0.5, 1, 1.5, 2, 2.5):
        print(f'<path d="M{x_of(tick)} 28V{bottom}" stroke="#ddd"/>')
        print(f'<text x="{x_of(tick)}" y="{bottom + 16}" text-anchor="middle">{tick}x</text>')
    for number, (work, beside, _, _, ratios, variants, target) in enumerate(rows, 2):
        y = number * ROW_HEIGHT
        ratio = float(ratios.split()[0])
        low, high = (x_of(float(end)) for end in variants.split(" to "))
        colour = "#d55e00" if ratio > float(target) else "#0072b2"
        print(f'<text x="{LEFT - 10}" y="{y + 4}" text-anchor="end">{work} / {beside}</text>')
        print(f'<path d="M{low} {y}H{high}" stroke="{colour}" stroke-width="6" opacity="0.35"/>')
        print(f'<path d="M{x_of(float(target))} {y - 8}v16" stroke="black" stroke-width="2"/>')
        print(f'<circle cx="{x_of(ratio)}" cy="{y}" r="4" fill="{colour}"/>')
    print("</svg>")


if __name__ == "__main__":
    main()
