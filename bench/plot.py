"""Draws time against message size as SVG: a panel for each pattern, a line for each library."""
from __future__ import annotations

import math
from html import escape

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLORS = ["#000000", "#e69f00", "#56b4e9", "#009e73", "#cc79a7"]
WIDTH, HEIGHT, MARGIN = 400, 260, 56
SIZE_TICKS = {8: "8 B", 1 << 10: "1 KiB", 1 << 15: "32 KiB", 1 << 20: "1 MiB", 1 << 26: "64 MiB"}
TIME_TICKS = {1e2: "100 ns", 1e3: "1 µs", 1e4: "10 µs", 1e5: "100 µs", 1e6: "1 ms", 1e7: "10 ms"}

Curve = list[tuple[int, float]]


def x_of(size: int) -> float:
    return MARGIN + (math.log2(max(size, 4)) - 2) / 24 * (WIDTH - MARGIN - 24)


def y_of(nanoseconds: float) -> float:
    return HEIGHT - 28 - (math.log10(nanoseconds) - 1.4) / 6.4 * (HEIGHT - 52)


def text(x: float, y: float, words: str, style: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def panel(title: str, curves: dict[str, Curve]) -> list[str]:
    parts = [text(MARGIN, 16, title, 'font-weight="bold"')]
    for time, label in TIME_TICKS.items():
        parts.append(f'<path d="M{MARGIN} {y_of(time):.0f}H{WIDTH - 24}" stroke="#ddd"/>')
        parts.append(text(MARGIN - 6, y_of(time) + 4, label, 'text-anchor="end"'))
    for size, label in SIZE_TICKS.items():
        parts.append(text(x_of(size), HEIGHT - 12, label, 'text-anchor="middle"'))
    for row, ((name, curve), color) in enumerate(zip(curves.items(), COLORS)):
        points = " ".join(f"{x_of(size):.0f},{y_of(time):.1f}" for size, time in curve)
        parts.append(f'<polyline points="{points}" fill="none" stroke="{color}" stroke-width="2"/>')
        parts.append(text(MARGIN + 8, 40 + 14 * row, name, f'fill="{color}" font-weight="bold"'))
    return parts


def draw(panels: dict[str, dict[str, Curve]]) -> str:
    height = HEIGHT * math.ceil(len(panels) / 2)
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{2 * WIDTH}" height="{height}" '
             'font-family="sans-serif" font-size="11">',
             '<rect width="100%" height="100%" fill="white"/>']
    for place, (title, curves) in enumerate(panels.items()):
        parts.append(f'<g transform="translate({place % 2 * WIDTH} {place // 2 * HEIGHT})">')
        parts += [*panel(title, curves), "</g>"]
    return "\n".join([*parts, "</svg>\n"])
