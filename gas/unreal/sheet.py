"""Rows of named cells: the shape that CSV and JSON exports share."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

import attrs

from gas._base.errors import FileError
from gas.unreal.names import loose, misspelling_of, quote

MAX_CELLS = 500_000
NAME_HEADINGS = ("---", "name", "rowname")

_CONTROL = re.compile(r"[\x00-\x1f\x7f]")


class Cell(NamedTuple):
    heading: str
    text: str | None
    """None stands for a JSON list, object or boolean, which is an error only in a column that is read."""
    line: int
    heading_line: int

    def read(self, path: str) -> str:
        if self.text is None:
            cause = f"{quote(self.heading)} holds a list, an object or a boolean, not text or a number"
            raise FileError(path, cause, self.line)
        return self.text


@attrs.frozen
class Row:
    path: str
    line: int
    name: str
    cells: dict[str, Cell]
    """Every cell but the name, by the loose form of its heading."""

    def cell(self, heading: str) -> Cell | None:
        """The cell under a heading, unless it is missing or empty."""
        cell = self.cells.get(loose(heading))
        return None if cell is None or cell.text == "" else cell

    def require(self, heading: str) -> Cell:
        cell = self.cell(heading)
        if cell is None:
            row = f"the row {quote(self.name)}" if self.name else "this row"
            raise FileError(self.path, f"{row} has no {heading}", self.line)
        return cell

    def require_name(self) -> str:
        if not self.name:
            raise FileError(self.path, "this row has no name in a column headed '---' or 'Name'", self.line)
        return self.name


@attrs.frozen
class Sheet:
    path: str
    rows: list[Row]
    separator: str | None = None
    """None for JSON."""
    header: tuple[str, ...] = ()
    header_line: int | None = None

    def __attrs_post_init__(self) -> None:
        seen: dict[str, int] = {}
        for row in self.rows:
            key = row.name.casefold()
            if key and key in seen:
                cause = f"the row {quote(row.name)} is already on line {seen[key]}"
                raise FileError(self.path, cause, row.line)
            if _CONTROL.search(row.name):
                raise FileError(self.path, f"the name {quote(row.name)} holds a control character", row.line)
            seen[key] = row.line


def check_headings(path: str, headings: Iterable[tuple[str, int]], columns: Collection[str]) -> None:
    """Refuse a heading that is repeated, or that misspells one of the `columns` which are read."""
    seen: dict[str, tuple[str, int]] = {}
    for heading, line in headings:
        if loose(heading) in seen:
            raise FileError(path, f"{quote(heading)} is given twice", line)
        seen[loose(heading)] = heading, line
    missing = [column for column in columns if loose(column) not in seen]
    known = {loose(column) for column in columns}
    for key, (heading, line) in seen.items():
        if missing and key not in known and (meant := misspelling_of(heading, missing)):
            raise FileError(path, f"{quote(heading)} is unknown; did you mean {meant!r}?", line)


def check_size(path: str, cells: int, line: int) -> None:
    if cells > MAX_CELLS:
        raise FileError(path, f"the table has more than the limit of {MAX_CELLS:,} cells", line)
