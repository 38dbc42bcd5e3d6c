"""Finding a CSV table's header, below any title and comments.

Skipping a line by mistake would make a row of data the header. So a line is skipped only if it
is clearly a title or a comment, or if a later line is clearly the header.
"""

from __future__ import annotations

import csv
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gas.unreal.names import loose
from gas.unreal.numbers import is_number
from gas.unreal.sheet import NAME_HEADINGS

MAX_LINES_ABOVE = 100

_BLANK = '\t;|," '
_QUOTED = re.compile(r'"[^"]*"')
_COMMENT = re.compile(r"#|//")


class _Line(NamedTuple):
    number: int
    """Counted from 0."""
    text: str
    separator: str
    cells: list[str]
    """Those that are not empty."""
    width: int
    """The count of columns up to the last of those."""

    @property
    def is_comment(self) -> bool:
        """A bare `#` is a heading, as of a column of row numbers."""
        return _COMMENT.match(self.cells[0]) is not None and self.cells[0] != "#"

    @property
    def is_numbers(self) -> bool:
        """Whether it is a name and then numbers, as a curve table's rows and header are."""
        return len(self.cells) > 1 and all(map(is_number, self.cells[1:]))

    def has(self, headings: Sequence[str]) -> bool:
        return any(loose(cell) in headings for cell in self.cells)


def find_header(texts: Sequence[str], separator: str | None, columns: Sequence[str]) -> tuple[int, str]:
    """Give the count of lines above the header, and its separator. Pass the file's, if it declares one.

    The header holds the first of `columns`. With no `columns`, it is a curve table's.
    """
    split = (_split(number, text, separator) for number, text in enumerate(texts) if text.strip(_BLANK))
    lines = [line for line in itertools.islice(split, MAX_LINES_ABOVE + 1) if line.cells]
    if not lines:
        return 0, separator or _separator_of(next(filter(None, texts), ""))
    headers = _with_column(lines, columns[0]) if columns else _with_levels(lines)
    # If there is none, the caller's error is about the line that looks most like one.
    header = next(itertools.chain(headers, (it for it in lines if len(it.cells) > 1), lines))
    return header.number, header.separator


def _with_column(lines: list[_Line], column: str) -> list[_Line]:
    """The possible headers of a tag or attribute table, the best first."""
    return sorted((it for it in lines if it.has([loose(column)])), key=lambda it: it.is_comment)


def _with_levels(lines: list[_Line]) -> Iterator[_Line]:
    """The possible headers of a curve table, the best first."""
    for line in lines:
        if len(line.cells) > 1 and line.has(NAME_HEADINGS) and not line.is_comment:
            yield line
        if len(line.cells) > 2 and line.is_numbers and not line.is_comment:
            break  # the table has begun
    for line, below in itertools.pairwise([*lines, lines[-1]]):
        heads_one_column = below.is_numbers and len(below.cells) == 2 and below.width == line.width
        is_sentence = ", " in line.text and ", " not in below.text and line.width < below.width
        is_title = len(line.cells) == 1 or line.is_comment or is_sentence
        if line.is_numbers or heads_one_column or not is_title:
            yield line


def is_comment_row(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return len(filled) == 1 and _COMMENT.match(filled[0]) is not None


def _separator_of(line: str) -> str:
    """A comma comes last, since beside another separator it is a decimal mark."""
    bare = _QUOTED.sub("x", line)
    return next((mark for part in (bare.strip(), bare) for mark in "\t;|," if mark in part), ",")


def _split(number: int, text: str, separator: str | None) -> _Line:
    """Not strict, since a title may hold any quotes."""
    separator = separator or _separator_of(text)
    [record] = csv.reader([text[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True)
    filled = {column: cell.strip() for column, cell in enumerate(record, 1) if cell.strip()}
    return _Line(number, text, separator, list(filled.values()), max(filled, default=0))
