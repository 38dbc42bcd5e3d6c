"""A sweep's figures as one SVG picture: a panel for each figure, and a line for each loss.

It needs matplotlib, from the extra `plot`, so the rest of the package does not import it.
"""

from __future__ import annotations

import io
import re
import warnings
from collections.abc import Sequence
from html import escape
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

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
"""Each is a field of `Cell`, its heading, and the factor that gives the heading's unit."""
_MAX_TITLE = 80
_DASHES = ("-", "--", ":", "-.")
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",  # text stays text, not outlines
    "svg.hashsalt": "gas",  # the same figures give the same bytes
    "text.parse_math": False,  # a `$` in a file's name starts no formula
    "axes.grid": True,
    "grid.color": "0.9",
    "lines.markerfacecolor": "none",
}


def as_svg(cells: Sequence[Cell], name: str) -> str:
    """It needs no other file, and has no script. The user's matplotlibrc does not change it."""
    name = printable(name)
    title = name if len(name) <= _MAX_TITLE else name[:_MAX_TITLE] + "…"
    tooltips: dict[str, str] = {}
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings(), io.StringIO() as file:
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the viewer's fonts draw the text, not ours
        figure = Figure(figsize=(11, 6.5), layout="constrained")
        figure.suptitle(title, fontweight="bold")
        for number, panel in enumerate(_PANELS, 1):
            tooltips |= _draw_panel(figure.add_subplot(2, 3, number), cells, *panel)
        figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=8)
        figure.savefig(file, format="svg", metadata={"Title": title, "Date": None})
        svg = file.getvalue()
    # matplotlib has no tooltips. In SVG, one is a <title> inside the element's group.
    return re.sub(
        r'<g id="(point-[^"]+)">',
        lambda group: f'<g id="{group[1]}" pointer-events="all"><title>{escape(tooltips[group[1]])}</title>',
        svg,
    )


def _draw_panel(axes: Axes, cells: Sequence[Cell], field: str, heading: str, scale: int) -> dict[str, str]:
    """Give each point's tooltip, by the id of its SVG element."""
    tooltips: dict[str, str] = {}
    measured = [(it, value * scale) for it in cells if (value := getattr(it, field)) is not None]
    for number, loss in enumerate(sorted({cell.loss for cell in cells})):
        points = [(cell, value) for cell, value in measured if cell.loss == loss]
        # Lines also differ in dashes and in the size of their rings, so one that lies on another still shows.
        look: dict[str, Any] = {"color": f"C{number}", "marker": "o", "markersize": 4 + 3 * (number % 4)}
        across, up = [cell.rtt * 1000 for cell, _ in points], [value for _, value in points]
        axes.plot(across, up, _DASHES[number % 4], color=look["color"], label=f"{loss * 100:.3g}% loss")
        for cell, value in points:
            gid = f"point-{field}-{len(tooltips)}"
            axes.plot(cell.rtt * 1000, value, gid=gid, clip_on=False, **look)
            tooltips[gid] = f"{cell.network}: {value:.5g}"
    if not measured:
        axes.text(0.5, 0.5, "no input has one", ha="center", transform=axes.transAxes)
    right, top = max(cell.rtt * 1000 for cell in cells), max((value for _, value in measured), default=0)
    axes.set(title=heading, xlabel="round trip, ms", xlim=(0, right or 1), ylim=(0, top * 1.08 or 1))
    return tooltips
