"""Golden traces: a run compared with one that was saved."""

from __future__ import annotations

import difflib
import itertools
import json
import re
import zlib
from collections.abc import Iterable
from pathlib import Path

from gas._base.errors import FileError
from gas._base.trace import TraceEvent
from gas.files.text import read_text
from gas.lab.wording import printable

VERSION = 1
UPDATE_FLAG = "--gas-update-golden"
_HEADING = "# gas golden {}, version "
_MAX_BYTES = 2**28
_MAX_DIFF_LINES = 60


def golden_path(folder: Path, name: str, *, update: bool) -> Path:
    """The file of the trace with this name, valid and distinct on every file system.

    It is `NAME.txt` where possible. A checksum is added if the name had to be changed, or if another trace's
    file differs from it only in letter case, which Windows and macOS ignore. `update` claims the file.
    """
    safe = re.sub(r"[^A-Za-z0-9_.\[\]-]", "_", name)[:120]
    plain, with_checksum = folder / f"{safe}.txt", folder / f"{safe}-{zlib.crc32(name.encode()):08x}.txt"
    if safe != name or with_checksum.exists():
        return with_checksum
    if update:
        # Create it before listing the folder, so that of two parallel tests at least one sees the other's.
        folder.mkdir(parents=True, exist_ok=True)
        plain.touch()
    spellings = {it.name for it in folder.glob("*") if it.name.lower() == plain.name.lower()}
    if spellings <= {plain.name} or (plain.name in spellings and not update):
        return plain
    if plain.name in spellings:
        plain.unlink()
    return with_checksum


def write_golden(path: Path, events: Iterable[TraceEvent]) -> None:
    write_lines(path, "trace", map(_line, events))


def write_lines(path: Path, what: str, lines: Iterable[str]) -> None:
    text = "".join(f"{line}\n" for line in [f"{_HEADING.format(what)}{VERSION}", *lines])
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8", newline="\n")
    except OSError as error:
        raise FileError(path, f"it cannot be written: {error.strerror}") from None


def golden_fault(path: Path, events: Iterable[TraceEvent]) -> str | None:
    """How the events differ from the saved ones, or None if they do not. A bad file is a `FileError`."""
    if not path.exists():
        return f"there is no golden trace {path}; run pytest with {UPDATE_FLAG} to write it"
    saved, now = (
        saved_lines(path, "trace", f"run pytest with {UPDATE_FLAG}"),
        [_line(event) for event in events],
    )
    if saved == now:
        return None
    diff = difflib.unified_diff(saved, now, "golden", "this run", lineterm="")
    heading = f"the trace differs from {path}; if that is meant, run pytest with {UPDATE_FLAG}"
    return "\n".join([heading, *itertools.islice(diff, _MAX_DIFF_LINES)])


def saved_lines(path: Path, what: str, update: str) -> list[str]:
    """`update` says how to write the file."""
    heading = _HEADING.format(what)
    first, _, rest = read_text(path, max_bytes=_MAX_BYTES).partition("\n")
    stated = re.fullmatch(rf"{heading}([1-9]\d{{0,8}})\s*", first)
    if stated is None:
        which = "a golden trace" if what == "trace" else f"a file of golden {what}"
        raise FileError(path, f"{which} starts with '{heading}{VERSION}'; {update} to write it again", 1)
    if int(stated[1]) > VERSION:
        raise FileError(path, f"this gas reads version {VERSION}, not {stated[1]}; upgrade it", 1)
    return rest.splitlines()


def _line(event: TraceEvent) -> str:
    """One line an event, so that a review of the file shows just what changed."""
    parts = [f"{event.time:.4f} {event.machine}: {event.kind} {event.name} for {event.actor}"]
    if event.key is not None:
        parts.append(f"[{event.key}{', predicted' if event.predicted else ''}]")
    # A finding's details are a message, which may be reworded, and a path, which differs between machines.
    if event.detail and event.kind != "finding":
        parts.append(json.dumps(dict(event.detail), sort_keys=True, ensure_ascii=False))
    return printable(" ".join(parts))
