"""Putting the page together, and writing it where it does no harm."""

from __future__ import annotations

import html
import os
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from gas.errors import FileError, UsageError
from gas.lab.lab import Lab
from gas.lab.recording.frames import HEADER
from gas.lab.timeline import Note, render
from gas.lab.wording import printable
from gas.trace import Trace

__all__ = ["check_page_path", "write_page"]

_INPUT_SUFFIXES = (".py", ".toml", ".gasrec")


def write_page(
    path: str | PathLike[str], run: Lab | Trace, *, title: str = "", notes: Iterable[Note] = ()
) -> None:
    """Write a run's timeline. A bare trace holds no messages, so its page has no arrows."""
    if not isinstance(run, Lab | Trace):
        raise UsageError(f"a page is drawn from a Lab or a Trace, not from a {type(run).__name__}")
    check_page_path(path)
    text = render(run.trace if isinstance(run, Lab) else run, notes=notes)
    page = f"<!doctype html><meta charset=utf-8><title>{html.escape(printable(title))}</title><pre>{html.escape(text)}</pre>"
    try:
        Path(path).write_bytes(page.encode())
    except OSError as error:
        raise FileError(path, f"the page cannot be written: {error.strerror}") from None


def check_page_path(path: str | PathLike[str], inputs: Iterable[str | PathLike[str]] = ()) -> None:
    """Raise `FileError` if a page cannot go here, or would replace one of `inputs` or anything but a page.

    `write_page` checks too. A command calls this first, so that a mistake does not cost a whole run.
    """
    try:
        real = Path(os.path.realpath(path))
        if real.is_dir():
            raise FileError(path, "the page cannot be written: this is a folder")
        if not real.parent.is_dir():
            raise FileError(path, "the page cannot be written: its folder does not exist")
        if any(_same(real, it) for it in inputs) or not _is_for_a_page(real):
            raise FileError(path, "the page would write over this file; choose a name such as run.html")
    except (OSError, ValueError) as error:
        if isinstance(error, FileError):
            raise
        raise FileError(path, f"the page cannot be written: {getattr(error, 'strerror', error)}") from None


def _same(real: Path, other: str | PathLike[str]) -> bool:
    if real.exists() and os.path.exists(other):
        return real.samefile(other)
    return str(real) == os.path.realpath(other)


def _is_for_a_page(real: Path) -> bool:
    suffix = real.suffix.lower()
    if suffix in _INPUT_SUFFIXES:
        return False
    if not real.is_file():
        return True
    with real.open("rb") as file:
        start = file.read(64)
    if suffix in (".html", ".htm"):
        return not start.startswith(HEADER[:6])
    return not start or start.lower().startswith(b"<!doctype html")
