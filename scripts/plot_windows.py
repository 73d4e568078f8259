#!/usr/bin/python3
"""Draws the plots of docs/streams.md.

usage: build/tests/windows speed | scripts/plot_windows.py >docs/windows.svg
"""
import csv
import math
import sys
from collections import defaultdict

COLOURS = ["#c8476b", "#e07b28", "#2a78d6", "#2a9d78", "#7c62c9"]
PANELS = {"update": ("Update time, ms", "stream length"), "query": ("Self-join query time, ms", "stream length"),
          "error": ("Mean error of the self-join, %", "sampling ratio")}
Series = dict[str, list[tuple[float, float]]]


def panel(left: int, titles: tuple[str, str], series: Series) -> str:
    """Both axes are logarithmic."""
    logs = [(math.log10(x), math.log10(y)) for points in series.values() for x, y in points]
    x_low, x_high = min(x for x, _ in logs), max(x for x, _ in logs)
    y_low, y_high = math.floor(min(y for _, y in logs)), math.ceil(max(y for _, y in logs))

    def at(x: float, y: float) -> tuple[int, int]:
        return round(left + 230 * (x - x_low) / (x_high - x_low)), round(220 - 190 * (y - y_low) / (y_high - y_low))
    svg = [f'<text x="{left}" y="16" font-weight="bold">{titles[0]}</text>',
           f'<text x="{left + 115}" y="252" text-anchor="middle">{titles[1]}</text>']
    for power in range(y_low, y_high + 1):
        level = at(x_low, power)[1]
        svg.append(f'<path d="M{left} {level}h230" stroke="#ddd"/>'
                   f'<text x="{left - 5}" y="{level + 4}" text-anchor="end">{10.0 ** power:g}</text>')
    for power in range(math.ceil(x_low), math.floor(x_high) + 1):
        svg.append(f'<text x="{at(power, y_low)[0]}" y="236" text-anchor="middle">{10 ** power:,}</text>')
    for i, (name, points) in enumerate(series.items()):
        line = " ".join("{},{}".format(*at(math.log10(x), math.log10(y))) for x, y in points)
        svg.append(f'<polyline points="{line}" fill="none" stroke="{COLOURS[i]}" stroke-width="2"/>'
                   f'<text x="{left}" y="{274 + 15 * i}" fill="{COLOURS[i]}">{name}</text>')
    return "\n".join(svg)


def main() -> None:
    figures: dict[str, Series] = defaultdict(lambda: defaultdict(list))
    for row in csv.DictReader(sys.stdin):
        figures[row["figure"]][row["series"]].append((float(row["x"]), float(row["y"])))
    print('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 930 345" font-family="sans-serif" font-size="12">')
    print('<rect width="930" height="345" fill="#fff"/>')
    for i, (name, titles) in enumerate(PANELS.items()):
        print(panel(50 + 305 * i, titles, figures[name]))
    print("</svg>")


if __name__ == "__main__":
    main()
