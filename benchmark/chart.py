"""Draws the builds in the results of run.py as a bar chart in SVG."""

import argparse
import json
from html import escape
from pathlib import Path
from typing import Any

CASES = ("new", "empty", "edit", "notebook", "cpp", "project", "pip")
SIDES = {"torch": "torch", "ccache": "with ccache", "pch": "with use_pch", "fatwood": "fatwood"}
WIDTH, MARGIN, BARS_START, LONGEST_BAR, LINE = 720, 16, 120, 500, 17
OURS, PEERS, INK = "#d9640f", "#a8b0b9", "#1f2328"


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y}" {style}>{escape(words)}</text>'


def bar(y: int, side: str, row: dict[str, Any], scale: float) -> str:
    length, ours = max(row[side] * scale, 1), side == "fatwood"
    label = f"{row[side]:.1f} s" + (f", {row['ratio']:.1f} times as fast" if ours and "ratio" in row else "")
    return "".join(
        [
            text(BARS_START - 8, y, SIDES[side], 'text-anchor="end"'),
            f'<rect x="{BARS_START}" y="{y - 11}" width="{length:.1f}" height="13" fill="{OURS if ours else PEERS}"/>',
            text(BARS_START + length + 6, y, label),
        ]
    )


def draw(results: dict[str, Any]) -> str:
    rows = [row for row in results["rows"] if row["case"] in CASES and "fatwood" in row]
    if not rows:
        raise ValueError(f"it has no figure of fatwood's for any of {', '.join(CASES)}")
    scale = LONGEST_BAR / max(row[side] for row in rows for side in SIDES if side in row)
    parts, y = [], 2
    for row in rows:
        y += LINE + 8
        parts.append(text(MARGIN, y, row["title"][0].upper() + row["title"][1:], 'font-weight="bold"'))
        for side in filter(row.__contains__, SIDES):
            y += LINE
            parts.append(bar(y, side, row, scale))
    machine = results["machine"]
    floors = [f"{row['title']}: {row['nvcc']:.1f} s" for row in results["rows"] if "nvcc" in row]
    caption = [f"{machine['cores']} cores", machine["gpu"], f"torch {machine['torch']}", *floors]
    y += LINE + 12
    parts.append(text(MARGIN, y, "; ".join(filter(None, caption)), 'font-size="11"'))
    # It has a background of its own, so that it can be read on a dark page too.
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y + MARGIN}" font-family="sans-serif" '
        f'font-size="13" fill="{INK}"><rect width="100%" height="100%" rx="6" fill="white"/>'
    )
    return "\n".join([head, *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="from run.py --json")
    parser.add_argument("chart", type=Path)
    options = parser.parse_args()
    try:
        options.chart.write_text(draw(json.loads(options.results.read_bytes())))
    except (OSError, KeyError, ValueError) as error:
        parser.error(f"cannot draw {options.results}: {error!r}")


if __name__ == "__main__":
    main()
