"""Telling the formats apart, by a file's extension or else by its text."""

from __future__ import annotations

import re
from collections.abc import Sequence

from gas._base.errors import FileError
from gas.unreal.csv_sheet import parse_csv
from gas.unreal.files import suffix_of
from gas.unreal.json_sheet import parse_json
from gas.unreal.sheet import Sheet

_SECTION = re.compile(r"^\[/Script/", re.IGNORECASE | re.MULTILINE)
_JSON = re.compile(r"\s*(\{|\[\s*[\[\]{])")


def is_ini(path: str, text: str) -> bool:
    suffix = suffix_of(path)
    return suffix == ".ini" or (suffix not in (".csv", ".json") and _SECTION.search(text) is not None)


def parse_sheet(path: str, text: str, columns: Sequence[str] = ()) -> Sheet:
    """Read a table whose `columns` matter to the caller. If none is named, they all do."""
    if is_ini(path, text):
        raise FileError(path, "this is an .ini file, not a CSV or JSON table")
    if not text.strip():
        raise FileError(path, "the file is empty")
    parse = parse_json if suffix_of(path) == ".json" or _JSON.match(text) else parse_csv
    return parse(path, text, columns)
