"""A sweep's figures as one SVG picture: a panel for each figure, and a line for each loss."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from html import escape

from gas.lab.sweep.grid import Cell
from gas.lab.wording import printable

_PANELS = (
    ("feedback", "Input to first feedback, mean ms", 1000),
    ("rejections", "Rejections in a run", 1),
    ("bytes_up", "Bytes to the server in a run", 1),
    ("verdict", "Input to verdict, mean ms", 1000),
    ("corrections", "Corrections in a run", 1),
    ("bytes_down", "Bytes from the server in a run", 1),
)
_COLUMNS = 3
_PANEL_WIDTH, _PANEL_HEIGHT, _TOP = 330, 250, 76
_WIDTH, _HEIGHT = 240, 165
"""Of the part of a panel that is between its axes."""
_MAX_TITLE = 80

# Lines differ in dashes and in the size of their rings too, so that one that lies on another still shows.
_COLOURS = ("#2b7bd6", "#e07b00", "#1a9c6b", "#d6409f", "#8f6be0", "#a08a00", "#e5484d", "#7c8797")
_DASHES = ("none", "7 4", "2 4", "10 4 2 4")
_STYLE = """
svg { --paper: #fff; --ink: #1b2330; --faint: #586474; --rule: #e1e5eb; font: 12px system-ui, sans-serif }
@media (prefers-color-scheme: dark) { svg { --paper: #14181f; --ink: #e4e9f0; --faint: #9aa6b6; --rule: #2e3745 } }
rect { fill: #fff; fill: var(--paper) }
text { fill: #586474; fill: var(--faint) }
.heading { fill: #1b2330; fill: var(--ink); font-weight: 600 }
.rule { stroke: #e1e5eb; stroke: var(--rule) }
"""


def as_svg(cells: Sequence[Cell], name: str) -> str:
    """It needs no other file, and has no script."""
    name = printable(name)
    title = escape(name if len(name) <= _MAX_TITLE else name[:_MAX_TITLE] + "…")
    width, height = _COLUMNS * _PANEL_WIDTH, _TOP + _PANEL_HEIGHT * math.ceil(len(_PANELS) / _COLUMNS)
    lines = [[cell for cell in cells if cell.loss == loss] for loss in sorted({cell.loss for cell in cells})]
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" role="img">',
        f"<title>{title}</title><style>{_STYLE}</style>",
        f'<rect width="{width}" height="{height}"/>',
        f'<text class="heading" x="20" y="30" font-size="17">{title}</text>',
    ]
    for number, line in enumerate(lines):
        x = 20 + 120 * number
        parts += _line(number, [(x, 52, ""), (x + 30, 52, "")])
        parts.append(f'<text x="{x + 42}" y="56">{line[0].loss * 100:.3g}% loss</text>')
    for number, panel in enumerate(_PANELS):
        row, column = divmod(number, _COLUMNS)
        parts.append(
            f'<g transform="translate({column * _PANEL_WIDTH + 70} {_TOP + row * _PANEL_HEIGHT + 34})">'
        )
        parts += [*_panel(lines, *panel), "</g>"]
    return "\n".join([*parts, "</svg>\n"])


def _panel(lines: list[list[Cell]], field: str, heading: str, scale: int) -> Iterator[str]:
    points = [
        [(cell, value * scale) for cell in line if (value := getattr(cell, field)) is not None]
        for line in lines
    ]
    across = _ticks(max((cell.rtt * 1000 for line in lines for cell in line), default=0))
    up = _ticks(max((value for line in points for _, value in line), default=0))

    def x_of(rtt: float) -> float:
        return round(rtt / across[-1] * _WIDTH, 1)

    def y_of(value: float) -> float:
        return round((1 - value / up[-1]) * _HEIGHT, 1)

    yield f'<text class="heading" x="-50" y="-18" font-size="13">{heading}</text>'
    for tick in up:
        yield f'<path class="rule" d="M0 {y_of(tick)}H{_WIDTH}"/>'
        yield f'<text x="-10" y="{y_of(tick) + 4}" text-anchor="end">{_short(tick)}</text>'
    for tick in across:
        yield f'<text x="{x_of(tick)}" y="{_HEIGHT + 22}" text-anchor="middle">{_short(tick)}</text>'
    yield f'<text x="{_WIDTH / 2}" y="{_HEIGHT + 39}" text-anchor="middle">round trip, ms</text>'
    if not any(points):
        yield f'<text x="{_WIDTH / 2}" y="{_HEIGHT / 2 - 6}" text-anchor="middle">no input has one</text>'
    for number, line in enumerate(points):
        yield from _line(
            number,
            [(x_of(cell.rtt * 1000), y_of(value), f"{cell.network}: {value:.5g}") for cell, value in line],
        )


def _line(number: int, points: Sequence[tuple[float, float, str]]) -> Iterator[str]:
    """Each point has the words that it shows under the pointer."""
    yield f'<g fill="none" stroke="{_COLOURS[number % len(_COLOURS)]}" stroke-width="1.6">'
    path = " ".join(f"{x},{y}" for x, y, _ in points)
    yield f'<polyline points="{path}" stroke-dasharray="{_DASHES[number % len(_DASHES)]}"/>'
    for x, y, words in points:
        radius = 2 + 2 * (number % len(_DASHES))
        yield f'<circle cx="{x}" cy="{y}" r="{radius}" pointer-events="all"><title>{words}</title></circle>'
    yield "</g>"


def _ticks(most: float) -> list[float]:
    """Round numbers from 0, of which the last is at least `most`."""
    most = round(most, 6) or 1
    power = 10.0 ** math.floor(math.log10(most / 5))
    step = next(factor * power for factor in (1, 2, 5, 10) if most / (factor * power) <= 5 + 1e-9)
    return [count * step for count in range(math.ceil(most / step - 1e-9) + 1)]


def _short(number: float) -> str:
    return f"{number / 1e6:g} M" if number >= 1e6 else f"{number:,g}"
