"""The speed-ups as SVG: a bar for each workload and mode, on a logarithmic axis that starts at a tie."""

import math
from collections.abc import Sequence
from html import escape
from itertools import groupby

from .results import Results
from .table import TITLES
from .targets import MODES, Row, format_ratio

COLOURS = {"first": "#e69f00", "zero": "#56b4e9", "dense": "#0072b2", "repeated": "#009e73"}
COLOUR_OF_MEASURE = {MODES[mode]: colour for mode, colour in COLOURS.items()}
WIDTH, LEFT, RIGHT, BAR, GAP = 860, 190, 790, 12, 8
LONGEST_NAME = 26


def text(x: float, y: float, words: str, style: str = "") -> str:
    printable = "".join(letter if letter.isprintable() else "?" for letter in words)
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(printable)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" fill="{colour}"/>'


def ticks(low: float, high: float) -> list[float]:
    steps = (1, 2, 5) if high / low < 3000 else (1,)
    return [tick for power in range(-6, 7) for step in steps if low <= (tick := step * 10.0**power) <= high]


def panel(title: str, bars: Sequence[tuple[Row, float]], top: float) -> tuple[list[str], float]:
    """The shapes, and where they end."""
    marks = [1, 2, *(ratio for _, ratio in bars), *(row.speedup_target or 1 for row, _ in bars)]
    low, high = min(marks) / 1.1, max(marks) * 1.1

    def place(ratio: float) -> float:
        return LEFT + (RIGHT - LEFT) * math.log(ratio / low) / math.log(high / low)

    shapes = []
    y = top + 16
    for name, group in groupby(bars, lambda bar: bar[0].name):
        start = y
        for row, ratio in group:
            near, far = sorted((place(1), place(ratio)))
            shapes.append(box(near, y, max(far - near, 1), BAR - 1, COLOUR_OF_MEASURE[row.measure]))
            if row.speedup_target:
                shapes.append(box(place(row.speedup_target) - 1, y - 0.5, 2, BAR, "#000"))
            style = 'font-size="11"' + (' fill="#c00" font-weight="bold"' if row.verdict == "missed" else "")
            shapes.append(text(RIGHT + 8, y + BAR - 2, f"{format_ratio(ratio)}x", style))
            y += BAR
        label = name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…"
        shapes.append(text(LEFT - 10, (start + y) / 2 + 4, label, 'text-anchor="end"'))
        y += GAP
    frame = [text(16, top, title, 'font-weight="bold" font-size="14"')]
    for tick in ticks(low, high):
        frame.append(box(place(tick) - 0.5, top + 10, 1, y - top - 10, "#555" if tick == 1 else "#ddd"))
        frame.append(text(place(tick), y + 14, f"{tick:g}x", 'text-anchor="middle" fill="#555"'))
    return frame + shapes, y + 48


def to_svg(results: Results, rows: Sequence[Row]) -> str:
    shapes = [
        text(
            16,
            28,
            "How many times as fast ketwarp is as the fastest peer",
            'font-weight="bold" font-size="17"',
        ),
        text(16, 48, ", ".join(results.hardware.values()), 'fill="#555"'),
    ]
    for index, (measure, colour) in enumerate(COLOUR_OF_MEASURE.items()):
        shapes += [box(16 + 115 * index, 62, 12, 12, colour), text(34 + 115 * index, 72, measure)]
    shapes += [box(481, 62, 2, 12, "#000"), text(490, 72, "target (the figure is red where it is missed)")]
    bars = [
        (r, r.ratio) for r in rows if r.ratio and r.measure in COLOUR_OF_MEASURE and r.verdict != "invalid"
    ]
    y = 108.0
    for section, group in groupby(bars, lambda bar: bar[0].section):
        more, y = panel(TITLES[section], list(group), y)
        shapes += more
    if not bars:
        shapes.append(text(16, y - 8, "No peer was compared."))
    size = f'width="{WIDTH}" height="{y:.0f}" viewBox="0 0 {WIDTH} {y:.0f}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    return "\n".join([head, box(0, 0, WIDTH, y, "#fff"), *shapes, "</svg>\n"])
