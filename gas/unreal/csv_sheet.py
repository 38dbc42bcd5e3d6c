"""Reading CSV, as Unreal and spreadsheets write it."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator, Sequence

from gas._base.errors import FileError
from gas.unreal.header import find_header, is_comment_row
from gas.unreal.names import loose, quote
from gas.unreal.numbers import is_number
from gas.unreal.sheet import NAME_HEADINGS, Cell, Row, Sheet, check_headings, check_size

_DECLARATION = re.compile(r'"?sep=([\t,;|])[",;\t ]*$', re.IGNORECASE | re.MULTILINE)


def parse_csv(path: str, text: str, columns: Sequence[str]) -> Sheet:
    """Read a table. `columns` are the headings that the caller reads, of which the first must be there."""
    declared = _DECLARATION.match(text)
    if declared:
        text = text[declared.end() :]  # the line's end stays, and keeps the count of lines
    lines = text.split("\n")
    above, separator = find_header(lines, declared[1] if declared else None, columns)
    records = list(_records(path, [""] * above + lines[above:], separator))
    if not records:
        raise FileError(path, "the file is empty")
    (header_line, header), *body = records
    while not header[-1]:
        header.pop()
    margin = _margin(header, [cells for _, cells in body])
    header, body = header[margin:], [(line, cells[margin:]) for line, cells in body]
    check_headings(path, ((heading, header_line) for heading in header if heading), columns)
    keys = [loose(heading) for heading in header]
    is_header = loose(columns[0]) in keys if columns else len(header) > 1
    if not is_header:
        example = f"---,{','.join(columns)}" if columns else "---,1,5,10"
        cause = f"the first row must be a header such as {example!r}, not {quote(separator.join(header))}"
        raise FileError(path, cause, header_line)
    names = _name_column(keys, columns)

    rows = []
    for line, cells in body:
        name, found = "", {}
        for index, cell in enumerate(cells):
            if index == names:
                name = cell
            elif index < len(header) and header[index]:
                found[keys[index]] = Cell(header[index], cell, line, header_line)
            elif cell:
                cause = f"{quote(cell)} has no heading above it"
                if index >= len(header):
                    cause += f"; a cell that holds {separator!r} needs quotes"
                raise FileError(path, cause, line)
        rows.append(Row(path, line, name, found))
    return Sheet(path, rows, separator, tuple(header), header_line)


def _margin(header: list[str], rows: list[list[str]]) -> int:
    """The count of empty columns on the left. A column for names and one for values stay, even if empty."""
    first_value = (next(index for index, cell in enumerate(cells) if cell) for cells in rows or [header])
    first_level = next((index for index, cell in enumerate(header) if is_number(cell)), len(header) - 1)
    return min(max(0, first_level - 1), *first_value)


def _records(path: str, lines: Sequence[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Give each row that is not empty or a comment, with the line on which it starts."""
    ended = (line.rstrip(" ") + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True)
    line, count = 1, 0
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            if any(cells) and not (count and is_comment_row(cells)):
                count += len(record)
                check_size(path, count, line)
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        fault = "an overlong cell" if "field limit" in str(error) else "a stray or unclosed quote"
        raise FileError(path, f"this row has {fault}", line) from None


def _name_column(keys: list[str], columns: Sequence[str]) -> int | None:
    """Row names stand under `---` or `Name`, or else in the first column, whatever its heading."""
    for heading in NAME_HEADINGS:
        if heading in keys:
            return keys.index(heading)
    return None if keys[0] in map(loose, columns) else 0
