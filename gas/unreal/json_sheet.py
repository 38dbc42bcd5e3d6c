"""Reading Unreal's JSON exports: a list with an object for each row."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence

from gas._base.errors import FileError
from gas.unreal.names import loose, quote
from gas.unreal.sheet import NAME_HEADINGS, Cell, Row, Sheet, check_headings, check_size

MAX_DEPTH = 32

_TOKEN = re.compile(r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|[\[\]{}:\n]|[^\s"\[\]{}:,]+')


def parse_json(path: str, text: str, columns: Sequence[str]) -> Sheet:
    """Read a table. `columns` are the headings that the caller reads."""
    lines = iter(_line_numbers(path, text))
    try:
        # Numbers stay text, to be parsed like those in CSV. Objects stay pairs, so that repeats show.
        items = json.loads(text, object_pairs_hook=tuple, parse_float=str, parse_int=str, parse_constant=str)
    except json.JSONDecodeError as error:
        cause = f"this is not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
        if text[: error.pos].rstrip().endswith(",") and text.startswith(("]", "}"), error.pos):
            cause += "; remove the comma before it"
        elif found := text[error.pos :].partition("\n")[0]:
            cause += f", before {quote(found[:20])}"
        raise FileError(path, cause, error.lineno) from None
    if not isinstance(items, list):
        raise FileError(path, 'expected a list of rows, such as [{"Name": "First", ...}]', 1)
    return Sheet(path, [_row(path, item, lines, columns) for item in items])


def _row(path: str, item: object, lines: Iterator[int], columns: Sequence[str]) -> Row:
    start = next(lines)
    if not isinstance(item, tuple):
        raise FileError(path, 'expected a row, such as {"Name": "First", ...}', start)
    members = [
        Cell(heading, _text_of(value), line, line)
        for (heading, value), line in zip(item, lines, strict=False)
    ]
    check_headings(path, ((cell.heading, cell.line) for cell in members), columns)
    cells = {loose(cell.heading): cell for cell in members}
    name = next((cells.pop(heading).read(path) for heading in NAME_HEADINGS if heading in cells), "")
    return Row(path, start, name, cells)


def _text_of(value: object) -> str | None:
    return "" if value is None else value.strip() if isinstance(value, str) else None


def _line_numbers(path: str, text: str) -> list[int]:
    """Give the line of each row and each of its members, in order, which `json` does not keep.

    This also refuses deep nesting before `json` recurses into it.
    """
    lines: list[int] = []
    line, depth = 1, 0
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token == "\n":
            line += 1
        elif token in ("]", "}"):
            depth -= 1
        else:
            if depth == 1 or (depth == 2 and token == ":"):
                lines.append(line)
                check_size(path, len(lines), line)
            depth += token in ("[", "{")
            if depth > MAX_DEPTH:
                raise FileError(path, f"the JSON is nested deeper than the limit of {MAX_DEPTH}", line)
    return lines
