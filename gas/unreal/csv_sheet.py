"""Reading CSV, as Unreal and spreadsheets write it."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator, Sequence

from gas.errors import FileError
from gas.unreal.names import loose, quote
from gas.unreal.sheet import NAME_HEADINGS, Cell, Row, Sheet, check_headings, check_size

_DECLARATION = re.compile(r'"?sep=([\t,;|])[",;\t ]*$', re.IGNORECASE | re.MULTILINE)
_QUOTED = re.compile(r'"[^"]*"')


def parse_csv(path: str, text: str, columns: Sequence[str]) -> Sheet:
    """Read a table. `columns` are the headings that the caller reads, of which the first must be there."""
    declared = _DECLARATION.match(text)
    if declared:
        text = text[declared.end() :]  # the line's end stays, and keeps the count of lines
    separator = declared[1] if declared else _separator_of(text)
    records = list(_records(path, text, separator))
    if not records:
        raise FileError(path, "the file is empty")
    margin = min(next(index for index, cell in enumerate(cells) if cell) for _, cells in records)
    (header_line, header), *body = ((line, cells[margin:]) for line, cells in records)
    while not header[-1]:
        header.pop()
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
        # Where every cell is read, there is no telling which of them a short row has lost.
        if not columns and len(cells) < len(header):
            cause = f"this row has {len(cells)} of {len(header)} cells; leave a cell empty if it has no value"
            raise FileError(path, cause, line)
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


def _separator_of(text: str) -> str:
    """Judge by the header. A comma comes last, since beside another separator it is a decimal mark."""
    header = _QUOTED.sub("x", next((line for line in io.StringIO(text) if line.strip()), ""))
    return next((mark for part in (header.strip(), header) for mark in "\t;|," if mark in part), ",")


def _records(path: str, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Give each row that holds anything, with the line on which it starts."""
    lines = (line.rstrip(" \n") + "\n" for line in io.StringIO(text))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line, count = 1, 0
    try:
        for record in reader:
            if "".join(record).strip():
                count += len(record)
                check_size(path, count, line)
                yield line, [cell.strip() for cell in record]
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
