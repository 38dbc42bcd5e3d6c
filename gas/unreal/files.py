"""Finding and opening Unreal's text files, and telling their format by the extension or else by the text."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from gas._base.errors import FileError, UsageError
from gas.files.text import NotTextError, read_text
from gas.unreal.csv_sheet import parse_csv
from gas.unreal.json_sheet import parse_json
from gas.unreal.sheet import Sheet

MAX_BYTES = 8 * 1024 * 1024
MAX_FOLDER_ENTRIES = 10_000

StrPath: TypeAlias = str | os.PathLike[str]

_BINARY = {
    ".uasset": "this is an Unreal asset; export it from the editor as CSV or JSON",
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "this is a workbook; save the sheet as CSV"),
}
_SECTION = re.compile(r"^\[/Script/", re.IGNORECASE | re.MULTILINE)
_JSON = re.compile(r"\s*(\{|\[\s*[\[\]{])")


def as_path(path: object) -> str:
    if not isinstance(path, str | os.PathLike):
        raise UsageError(f"expected a path, not {path!r}")
    return os.fsdecode(path)


def _suffix(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def read(path: str) -> str:
    if _suffix(path) in _BINARY:
        raise FileError(path, _BINARY[_suffix(path)])
    return read_text(path, max_bytes=MAX_BYTES)


def is_ini(path: str, text: str) -> bool:
    suffix = _suffix(path)
    return suffix == ".ini" or (suffix not in (".csv", ".json") and _SECTION.search(text) is not None)


def parse_sheet(path: str, text: str, columns: Sequence[str] = ()) -> Sheet:
    """Read a table whose `columns` matter to the caller. If none is named, they all do."""
    if is_ini(path, text):
        raise FileError(path, "this is an .ini file, not a CSV or JSON table")
    if not text.strip():
        raise FileError(path, "the file is empty")
    parse = parse_json if _suffix(path) == ".json" or _JSON.match(text) else parse_csv
    return parse(path, text, columns)


def read_config_folder(folder: str) -> Iterator[tuple[str, str]]:
    """Give the path and text of each .ini file in a folder and below it, in the same order everywhere."""
    for path in _files_under(folder):
        if _suffix(path) != ".ini":
            continue
        try:
            text = read(path)
        except NotTextError:
            # A file of other settings may be in any code page.
            if _mentions_tags(path):
                raise
        else:
            yield path, text


def _files_under(folder: str) -> list[str]:
    def refuse(error: OSError) -> None:
        raise FileError(error.filename, f"the folder cannot be read: {error.strerror}")

    found: list[str] = []
    visited: set[str] = set()
    entries = 0
    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        entries += len(folders) + len(files)
        if entries > MAX_FOLDER_ENTRIES:
            cause = f"the folder has more than {MAX_FOLDER_ENTRIES:,} entries; name the Config folder itself"
            raise FileError(folder, cause)
        folders[:] = _visible(folders)
        found.extend(os.path.join(parent, name) for name in _visible(files))
    return found


def _visible(names: list[str]) -> list[str]:
    return sorted((name for name in names if name[0] != "."), key=lambda name: (name.casefold(), name))


def _mentions_tags(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            letters = file.read(MAX_BYTES).replace(b"\0", b"").lower()
    except OSError:
        return True
    return b"gameplaytaglist" in letters or b"gameplaytagredirects" in letters
