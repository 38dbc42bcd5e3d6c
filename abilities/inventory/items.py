"""Lists of items, and the file that holds one: a character's starting items, or a save."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import attrs
import tomli_w

import gas
from gas.files import Place

Items: TypeAlias = Mapping[str, int]
"""How many there are of each item, by its name."""

VERSION = 1
MAX_KINDS = 1000
MAX_COUNT = 10**9
MAX_NAME = 64

ATTACHED: dict[str, str] = {}
"""For some items, another that describes their state: `rifle spent` for `rifle`. A weapon's definition adds its own.

That one goes wherever the last of its item is moved, and is removed when the last is taken.
"""


def check_item(item: str, count: int) -> None:
    if not isinstance(item, str) or not 0 < len(item) <= MAX_NAME or not item.isprintable():
        raise gas.UsageError(f"an item's name is 1 to {MAX_NAME} printable characters, not {item!r:.80}")
    if type(count) is not int or not 0 <= count <= MAX_COUNT:
        raise gas.UsageError(f"a count is a whole number from 0 to {MAX_COUNT:,}, not {count!r}")


def checked(items: Items) -> dict[str, int]:
    """A copy without the empty stacks."""
    if not isinstance(items, Mapping):
        raise gas.UsageError(f"expected items such as {{'key': 1}}, not {items!r}")
    for item, count in items.items():
        check_item(item, count)
    if len(items) > MAX_KINDS:
        raise gas.UsageError(f"there can be at most {MAX_KINDS:,} kinds of item, not {len(items):,}")
    return {item: count for item, count in items.items() if count}


@attrs.frozen
class _ItemFile:
    items: dict[str, int]
    place: Place = Place()


def load_items(path: str | PathLike[str]) -> Items:
    """Read the `[items]` of a TOML file. A mistake is a `gas.FileError`, with its line, item and cause."""
    file = gas.files.load(path, _ItemFile, version=VERSION)
    for item, count in file.items.items():
        with file.place / "items" / item:
            check_item(item, count)
    with file.place / "items":
        return checked(file.items)


def save_items(items: Items, path: str | PathLike[str]) -> None:
    """Write a file for `load_items`. Whenever the program stops, the path holds the old file or the new, whole."""
    text = tomli_w.dumps({"version": VERSION, "items": checked(items)})
    target = Path(os.path.realpath(path))
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        handle, draft = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.", suffix=".tmp")
        try:
            with open(handle, "wb") as file:
                file.write(text.encode())
                file.flush()
                os.fsync(handle)  # or after a power cut the new name could lead to an empty file
            os.replace(draft, target)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise gas.FileError(path, f"the file cannot be written: {error.strerror}") from None
