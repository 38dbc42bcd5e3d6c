"""A sweep's figures as text and as CSV."""

from __future__ import annotations

import csv
import io
from collections.abc import Sequence

from gas.lab.sweep.grid import Cell
from gas.lab.wording import printable

CSV_VERSION = 1
"""The version of the CSV format. Adding a column does not change it."""

_HEADINGS = (
    ("rtt", "ms"),
    ("loss", "%"),
    ("feedback", "mean/worst ms"),
    ("verdict", "mean/worst ms"),
    ("rejections", "a run"),
    ("corrections", "a run"),
    ("bytes up", "a run"),
    ("bytes down", "a run"),
    ("failed", "runs"),
)
_COLUMNS = tuple(name for name in Cell._fields if name != "crash")
_FORMULA_SIGNS = ("=", "+", "-", "@")


def as_text(cells: Sequence[Cell]) -> str:
    """A table with a paragraph for each loss."""
    headings, rows = list(zip(*_HEADINGS, strict=True)), [_row(cell) for cell in cells]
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
    writer.writerow(["scenario", *_COLUMNS, "version"])
    for cell in cells:
        values = [getattr(cell, column) for column in _COLUMNS]
        writer.writerow([name, *("" if it is None else f"{round(it, 6):.15g}" for it in values), CSV_VERSION])
    return text.getvalue()


def _row(cell: Cell) -> list[str]:
    return [
        f"{cell.rtt * 1000:g}",
        f"{cell.loss * 100:g}",
        _delays(cell.feedback, cell.worst_feedback),
        _delays(cell.verdict, cell.worst_verdict),
        f"{cell.rejections:.2f}",
        f"{cell.corrections:.2f}",
        f"{cell.bytes_up:,.0f}",
        f"{cell.bytes_down:,.0f}",
        f"{cell.failed}/{cell.runs}",
    ]


def _delays(mean: float | None, worst: float | None) -> str:
    return "-" if mean is None or worst is None else f"{mean * 1000:.0f} / {worst * 1000:4.0f}"
