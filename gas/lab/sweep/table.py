"""A sweep's figures as text and as CSV."""

from __future__ import annotations

import csv
import io
from collections.abc import Callable, Sequence

from gas.lab.sweep.grid import Cell
from gas.lab.wording import printable

CSV_VERSION = 1
"""The version of the CSV format. Adding a column does not change it."""

_TEXT_COLUMNS: dict[tuple[str, str], Callable[[Cell], str]] = {
    ("rtt", "ms"): lambda cell: f"{cell.rtt * 1000:g}",
    ("loss", "%"): lambda cell: f"{cell.loss * 100:g}",
    ("feedback", "mean/worst ms"): lambda cell: _delays(cell.feedback, cell.worst_feedback),
    ("verdict", "mean/worst ms"): lambda cell: _delays(cell.verdict, cell.worst_verdict),
    ("rejections", "a run"): lambda cell: f"{cell.rejections:.2f}",
    ("corrections", "a run"): lambda cell: f"{cell.corrections:.2f}",
    ("bytes up", "a run"): lambda cell: f"{cell.bytes_up:,.0f}",
    ("bytes down", "a run"): lambda cell: f"{cell.bytes_down:,.0f}",
    ("failed", "runs"): lambda cell: f"{cell.failed}/{cell.runs}",
}
"""The two lines of each column's heading, and the text of a cell in it."""
_CSV_COLUMNS = tuple(name for name in Cell._fields if name != "crash")
_FORMULA_SIGNS = ("=", "+", "-", "@")


def as_text(cells: Sequence[Cell]) -> str:
    """A table with a paragraph for each loss."""
    headings = list(zip(*_TEXT_COLUMNS, strict=True))
    rows = [[text_of(cell) for text_of in _TEXT_COLUMNS.values()] for cell in cells]
    widths = [max(map(len, column)) for column in zip(*headings, *rows, strict=True)]

    def line(texts: Sequence[str]) -> str:
        return "  ".join(text.rjust(width) for text, width in zip(texts, widths, strict=True))

    lines = [line(texts) for texts in headings]
    for number, (cell, row) in enumerate(zip(cells, rows, strict=True)):
        if number == 0 or cell.loss != cells[number - 1].loss:
            lines.append("" if number else line(["-" * width for width in widths]))
        lines.append(line(row))
    return "\n".join(lines)


def as_csv(cells: Sequence[Cell], name: str) -> str:
    """Times are in seconds. Each row starts with the name, so that several sweeps can share a sheet."""
    name = printable(name)
    if name.lstrip().startswith(_FORMULA_SIGNS):  # a spreadsheet would run it as a formula
        name = "'" + name
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["scenario", *_CSV_COLUMNS, "version"])
    for cell in cells:
        values = [getattr(cell, column) for column in _CSV_COLUMNS]
        writer.writerow([name, *("" if it is None else f"{round(it, 6):.15g}" for it in values), CSV_VERSION])
    return text.getvalue()


def _delays(mean: float | None, worst: float | None) -> str:
    return "-" if mean is None or worst is None else f"{mean * 1000:.0f} / {worst * 1000:4.0f}"
