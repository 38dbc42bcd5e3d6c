"""Reading a table's numbers, whichever decimal mark it has."""

from __future__ import annotations

import math
import re

from gas.errors import FileError
from gas.unreal.names import quote
from gas.unreal.sheet import Cell, Sheet

_NUMBER = re.compile(r"[-+\u2212]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?")
_AMBIGUOUS = re.compile(r"[-+\u2212]?[1-9][0-9]{0,2}([.,])[0-9]{3}")
_GROUPED = re.compile(r"[-+\u2212]?[0-9]{1,3}(?:[\s.,'\u2019][0-9]{3})+(?:[.,][0-9]+)?")
_NOT_FINITE = re.compile(r"[-+]?(?:nan|inf|infinity)", re.IGNORECASE)


class Numbers:
    """`1,250` is a little over one or well over a thousand. The table's other numbers say which."""

    def __init__(self, sheet: Sheet) -> None:
        self._path = sheet.path
        texts = {
            text for row in sheet.rows for cell in row.cells.values() for text in (cell.heading, cell.text)
        }
        plain = [
            text for text in texts if text and _NUMBER.fullmatch(text) and not _AMBIGUOUS.fullmatch(text)
        ]
        self._marks = {mark for mark in ".," if any(mark in text for text in plain)}
        # Spreadsheets separate with semicolons where the decimal mark is a comma, and a point groups digits.
        if not self._marks and sheet.separator != ";":
            self._marks = {"."}

    def value(self, cell: Cell) -> float:
        return self.parse(cell.read(self._path), f"under {quote(cell.heading)}", cell.line)

    def parse(self, text: str, where: str, line: int) -> float:
        ambiguous = _AMBIGUOUS.fullmatch(text)
        if ambiguous and self._marks != {ambiguous[1]}:
            fault = f"is ambiguous; write {text.replace(ambiguous[1], '')} or {text}0"
        elif _NUMBER.fullmatch(text):
            number = float(text.replace(",", ".").replace("\u2212", "-"))
            if math.isfinite(number):
                return number
            fault = "is too large to be a finite number"
        elif _NOT_FINITE.fullmatch(text):
            fault = "is not a finite number"
        elif _GROUPED.fullmatch(text):
            fault = "has thousands separators; save the table without them"
        else:
            fault = "is not a number"
        raise FileError(self._path, f"{quote(text)} {where} {fault}", line)


def is_word(text: str) -> bool:
    """Whether a heading makes no attempt at being a number."""
    return text[:1].isalpha() and not _NOT_FINITE.fullmatch(text)
