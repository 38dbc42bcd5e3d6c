"""Curve tables: a row for each curve, and a column for each level."""

from __future__ import annotations

import re
from typing import get_args

from gas._base.curves import Curve, Interpolation
from gas._base.errors import FileError, check_choice
from gas.unreal.files import StrPath, as_path, parse_sheet, read
from gas.unreal.names import loose, quote
from gas.unreal.numbers import Numbers, is_number, is_word
from gas.unreal.sheet import NAME_HEADINGS, Row, Sheet
from gas.unreal.table import Table

_DOTTED_NAME = re.compile(r"[^\W\d]\w*(\.\w+)+")


def load_curves(path: StrPath, *, interpolation: Interpolation = "linear") -> Table[Curve]:
    """Read an Unreal curve table, exported as CSV or JSON, as `Curve`s by name. A mistake raises `FileError`.

    An export does not record its `interpolation`, so pass it here.
    """
    check_choice("a curve's interpolation", interpolation, get_args(Interpolation))
    path = as_path(path)
    sheet = parse_sheet(path, read(path))
    _check_header(sheet)
    numbers = Numbers(sheet)
    return Table(path, {row.require_name(): Curve(_keys(row, numbers), interpolation) for row in sheet.rows})


def _check_header(sheet: Sheet) -> None:
    """Any word may head the names, so a table without a header would take its first curve for the levels."""
    if not sheet.header:
        return
    first = sheet.header[0]
    if _DOTTED_NAME.fullmatch(first):
        cause = f"{quote(first)} looks like a curve; the first row must be a header: '---,1,5,10'"
    elif is_number(first) and not any(loose(heading) in NAME_HEADINGS for heading in sheet.header):
        cause = f"the first column must hold the names of the curves, not the level {quote(first)}"
    elif not sheet.rows:
        cause = "the table has a header but no curves below it"
    else:
        return
    raise FileError(sheet.path, cause, sheet.header_line)


def _keys(row: Row, numbers: Numbers) -> dict[float, float]:
    cells = row.cells.values()
    keys: dict[float, float] = {}
    headings: dict[float, str] = {}
    for cell in cells:
        if len(cells) == 1 and is_word(cell.heading):
            level = 0.0  # a table of constants, headed like `Stat,Value`
        else:
            level = numbers.parse(cell.heading.strip(), "should be a level, but", cell.heading_line)
        if level in headings:
            cause = f"{quote(headings[level])} and {quote(cell.heading)} are the same level"
            raise FileError(row.path, cause, cell.heading_line)
        headings[level] = cell.heading
        if cell.text != "":
            keys[level] = numbers.value(cell)
    if not keys:
        raise FileError(row.path, f"the row {quote(row.name)} has no values", row.line)
    return keys
