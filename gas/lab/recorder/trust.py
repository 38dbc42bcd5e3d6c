"""Which code a recording lists, and whether this user trusts it.

A recording can come from anyone, so its list is only a hint. Each file and module that is named while
recording leaves a mark (an empty file) in the user's own state folder. Unless the user names the code, a
replay loads only what has a mark.
"""

from __future__ import annotations

import ast
import contextlib
import hashlib
import importlib.util
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path

from platformdirs.unix import Unix
from platformdirs.windows import Windows

from gas._base.errors import GasError, UsageError
from gas.files.text import read_text
from gas.lab.loading import MAX_SOURCE_BYTES, holds_effects
from gas.lab.recorder.steps import MAX_CODE_ENTRIES

Entry = Path | str
"""A Python file, a file of effects, or a module's name."""

MAX_MARKS = 2000
_MAX_IMPORTED_FILES = 500
_UNREADABLE = (OSError, GasError, SyntaxError, ValueError, RuntimeError, ImportError, MemoryError)


def entries_of(code: Iterable[str | PathLike[str]]) -> list[Entry]:
    """A string is a module's name, unless it ends in `.py` or `.toml`, or has a folder in it."""
    if isinstance(code, str) or not isinstance(code, Iterable):
        raise UsageError("`code` is a list of files and modules' names, even of one")
    entries: list[Entry] = []
    for each in code:
        if not isinstance(each, str | PathLike) or each == "":
            raise UsageError(f"`code` lists files and modules' names, not {each!r}")
        if isinstance(each, str) and not each.endswith((".py", ".toml")) and not os.path.dirname(each):
            entries.append(each)
        else:
            entries.append(_located(Path(each)))
    if len(entries) > MAX_CODE_ENTRIES:
        raise UsageError(f"a recording lists at most {MAX_CODE_ENTRIES} files and modules")
    return entries


def as_listed(entries: Iterable[Entry], recording: str | PathLike[str]) -> list[tuple[str, str]]:
    """Files are relative to the recording, so that a folder with both can move."""
    listed = []
    for entry in entries:
        if isinstance(entry, Path):
            with contextlib.suppress(ValueError):  # on Windows, no path leads to another drive
                entry = Path(os.path.relpath(entry, _folder_of(recording)))
            listed.append(("file", entry.as_posix().encode(errors="replace").decode()))
        else:
            listed.append(("module", entry))
    return listed


def from_listed(listed: Iterable[tuple[str, str]], recording: str | PathLike[str]) -> list[Entry]:
    folder = _folder_of(recording)
    return [_located(folder / name) if kind == "file" else name for kind, name in listed]


def remember(entries: Sequence[Entry]) -> None:
    """A mark is an empty file, so that runs which record at the same time need no lock."""
    if not entries:
        return
    with contextlib.suppress(OSError, RuntimeError):
        folder = _marks_folder()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for entry in entries:
            for mark in _marks_of(entry, entries):
                (folder / mark).touch()
        marks = list(folder.iterdir())
        if len(marks) > MAX_MARKS:
            for oldest in sorted(marks, key=os.path.getmtime)[:-MAX_MARKS]:
                oldest.unlink(missing_ok=True)


def unnamed(entries: Sequence[Entry]) -> list[Entry]:
    try:
        marks = set(os.listdir(_marks_folder()))
    except (OSError, RuntimeError):
        return list(entries)
    return [entry for entry in entries if marks.isdisjoint(_marks_of(entry, entries))]


def _marks_folder() -> Path:
    if chosen := os.environ.get("GAS_STATE_DIR"):
        return Path(chosen) / "named-code"
    # macOS gets the Unix folder, not ~/Library, because that is where gas 0.1.0 left its marks.
    folders = Windows if sys.platform == "win32" else Unix
    return folders("gas", appauthor=False).user_state_path / "named-code"


def _folder_of(recording: str | PathLike[str]) -> Path:
    return Path(os.path.realpath(recording)).parent


def _located(file: Path) -> Path:
    """The file itself may be a link. It imports from the folder in which it lies, not from its target's."""
    return Path(os.path.realpath(file.parent)) / file.name


def _marks_of(entry: Entry, entries: Sequence[Entry]) -> Iterator[str]:
    """Two marks: one for the path, which survives an edit, and one for the content, which survives a move."""
    with contextlib.suppress(*_UNREADABLE):
        if isinstance(entry, Path):
            yield _digest(["file", entry])
            yield _digest(["content", *_contents([entry], entry.parent)])
        else:
            # A name means another module beside other files, or with another folder on Python's path.
            folders = {folder for each in entries if isinstance(each, Path) for folder in each.parents}
            beside = sorted(file for folder in folders for file in _sources(folder, entry))
            spec = importlib.util.find_spec(entry.partition(".")[0])
            installed = spec and (spec.origin or list(spec.submodule_search_locations or ()))
            yield _digest(["module", entry, installed, *beside])
            if beside:
                yield _digest(["module content", entry, installed, *_contents(beside, beside[0].parent)])


def _contents(files: Iterable[Path], home: Path) -> list[tuple[str, str]]:
    """A digest of each file, and of every nearby file that it could import.

    An exact copy of a trusted file is not enough: it would import whatever a stranger put beside it.
    """
    texts: dict[Path, str] = {}
    waiting = list(files)
    while waiting:
        file = waiting.pop()
        if file not in texts:
            if len(texts) >= _MAX_IMPORTED_FILES or not file.is_file():
                raise ValueError(file)
            texts[file] = text = read_text(file, max_bytes=MAX_SOURCE_BYTES)
            names = set() if holds_effects(file) else {"__init__", *_imported(text)}
            waiting += [
                found for folder in file.parents for name in names for found in _sources(folder, name)
            ]
    return sorted((os.path.relpath(file, home), _digest([text])) for file, text in texts.items())


def _imported(text: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module or ''}.{alias.name}".lstrip(".") for alias in node.names)


def _sources(folder: Path, name: str) -> Iterator[Path]:
    """The files under a folder that importing a dotted name from there would run."""
    if name.partition(".")[0] != "gas":
        for part in name.split("."):
            yield from filter(os.path.isfile, (folder / f"{part}.py", folder / part / "__init__.py"))
            folder /= part
            if not os.path.isdir(folder):
                return


def _digest(parts: list[object]) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()
