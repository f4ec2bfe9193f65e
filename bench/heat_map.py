"""Draws ratios as SVG: a row for each call, a column for each range of sizes."""
from __future__ import annotations

import statistics

import axes
from plot import text
from space import Result

LABELS, CELL, ROW, TOP, GAP = 130, 44, 15, 40, 24
COLUMNS = 8  # each for sizes from one power of eight up to the next

# Blue to orange, which colour-blind readers can tell apart. Each is for ratios below its number.
SHADES = [(0.25, "#4f9ad1"), (0.5, "#86bbe0"), (0.67, "#b4d5ec"), (0.9, "#dcebf6"),
          (1.1, "#f2f2f2"), (1.25, "#fbd9a5"), (float("inf"), "#f0a030")]


def column_of(size: int) -> int:
    return max(size.bit_length() - 4, 0) // 3


def panel(left: int, title: str, results: list[Result]) -> list[str]:
    parts = [text(left, 16, title, 'font-weight="bold"')]
    parts += [text(left + column * CELL + 2, TOP - 6, axes.amount(8 << 3 * column), "")
              for column in range(COLUMNS)]
    cells: dict[tuple[int, int], list[float]] = {}
    for result in results:
        place = column_of(result.case.size), axes.CALLS.index(result.case.call)
        cells.setdefault(place, []).append(result.ratio)
    for (column, row), ratios in sorted(cells.items()):
        ratio = statistics.geometric_mean(ratios)
        shade = next(color for limit, color in SHADES if ratio < limit)
        x, y = left + column * CELL, TOP + row * ROW
        parts.append(f'<rect x="{x}" y="{y}" width="{CELL - 1}" height="{ROW - 1}" '
                     f'fill="{shade}"/>')
        parts.append(text(x + CELL / 2, y + ROW - 4, f"{ratio:.2f}", 'text-anchor="middle"'))
    return parts


def draw(panels: dict[str, list[Result]]) -> str:
    step = COLUMNS * CELL + GAP
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{LABELS + len(panels) * step}" '
             f'height="{TOP + len(axes.CALLS) * ROW + 8}" font-family="sans-serif" font-size="10">',
             '<rect width="100%" height="100%" fill="white"/>']
    parts += [text(LABELS - 6, TOP + (row + 1) * ROW - 4, call.name, 'text-anchor="end"')
              for row, call in enumerate(axes.CALLS)]
    for place, (title, results) in enumerate(panels.items()):
        parts += panel(LABELS + place * step, title, results)
    return "\n".join([*parts, "</svg>\n"])
