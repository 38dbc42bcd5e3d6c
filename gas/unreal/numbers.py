"""Reading a table's numbers, whichever decimal mark it has."""

from __future__ import annotations

import math
import re

from gas._base.errors import FileError
from gas.unreal.names import quote
from gas.unreal.sheet import Cell, Sheet

_NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?")
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_GROUPED = re.compile(r"[-+]?\d{1,3}([\s.,'\u2019])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d+)?")
_NOT_FINITE = re.compile(r"[-+]?(?:nan|inf|infinity)", re.IGNORECASE)
# The typographic minus, and the full-width forms that East Asian keyboards type.
_ASCII = {0x2212: ord("-")} | {code + 0xFEE0: code for code in range(ord("!"), ord("~"))}


class Numbers:
    """`1,250` is a little over one or well over a thousand. The table's other numbers say which."""

    def __init__(self, sheet: Sheet) -> None:
        self._path = sheet.path
        cells = (cell for row in sheet.rows for cell in row.cells.values())
        texts = {text for cell in cells for text in (cell.heading, cell.text) if text}
        sure = [
            text for text in map(_plain, texts) if _NUMBER.fullmatch(text) and not _AMBIGUOUS.fullmatch(text)
        ]
        self._marks = {mark for mark in ".," if any(mark in text for text in sure)}
        # Spreadsheets separate with semicolons where the decimal mark is a comma, and a point groups digits.
        if not self._marks and sheet.separator != ";":
            self._marks = {"."}

    def value(self, cell: Cell) -> float:
        return self.parse(cell.read(self._path), f"under {quote(cell.heading)}", cell.line)

    def parse(self, written: str, where: str, line: int) -> float:
        text = _plain(written)
        ambiguous = _AMBIGUOUS.fullmatch(text)
        if ambiguous and self._marks != {ambiguous[1]}:
            fault = f"is ambiguous; write {text.replace(ambiguous[1], '')} or {text}0"
        elif _NUMBER.fullmatch(text):
            number = float(text.replace(",", "."))
            if math.isfinite(number):
                return number
            fault = "is too large to be a finite number"
        elif _NOT_FINITE.fullmatch(text):
            fault = "is not a finite number"
        elif _GROUPED.fullmatch(text):
            fault = "has thousands separators and no decimal mark; save the table without them"
        else:
            fault = "is not a number"
        raise FileError(self._path, f"{quote(written)} {where} {fault}", line)


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(_plain(text)) is not None


def is_word(text: str) -> bool:
    """Whether a heading makes no attempt at being a number."""
    return text[:1].isalpha() and not _NOT_FINITE.fullmatch(text)


def _plain(text: str) -> str:
    """Drop the thousands separators that can be nothing else.

    `12.500.002` keeps them: it is what a spreadsheet with decimal commas makes of Unreal's `12.500002`.
    """
    text = text.translate(_ASCII)
    grouped = _GROUPED.fullmatch(text)
    return text.replace(grouped[1], "") if grouped and (grouped[2] or grouped[1] not in ".,") else text
