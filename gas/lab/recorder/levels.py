"""The level files that a recording names, and finding them again. It is imported only for a run with levels."""

from __future__ import annotations

import hashlib
import json
import os
import tomllib
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from gas._base.errors import DataError, FileError
from gas._state.codec import expect
from gas.lab.recorder import trust
from gas.scene import Level, Levels, load_level

MAX_LEVELS = 256


def as_listed(levels: Any, recording: str | PathLike[str]) -> list[tuple[str, bytes]]:
    """Each level's file, from the recording's folder, and a digest of what it says."""
    files = trust.as_listed([Path(os.path.realpath(it._file.place.path)) for it in levels], recording)
    return [(file, _digest(level)) for (_, file), level in zip(files, levels, strict=True)]


def from_listed(
    listed: Any, recording: str | PathLike[str], held: Sequence[object], uses: Iterable[object]
) -> Levels:
    """Prefer an unchanged level that the code has loaded (`held`), so that it is found wherever it is installed."""
    if not 0 < len(expect(listed, tuple)) <= MAX_LEVELS:
        raise DataError(f"a recording names 1 to {MAX_LEVELS} levels")
    digests = [expect(digest, bytes) for _, digest in listed]
    games = [it for it in held if isinstance(it, Levels)]
    for levels in games:
        if list(map(_digest, levels)) == digests:
            return levels
    loaded = [*(level for it in games for level in it), *(it for it in held if isinstance(it, Level))]
    known = {_digest(level): level for level in loaded}
    found = [known.get(digest) or _read(expect(file, str), digest, recording) for file, digest in listed]
    return Levels(*found, uses=[*uses, *games])


def _read(file: str, digest: bytes, recording: str | PathLike[str]) -> Level:
    (path,) = trust.from_listed([("file", file)], recording)
    if not os.path.isfile(path):
        raise FileError(recording, f"its level is not where it was: {path}")
    level = load_level(path)
    if _digest(level) != digest:
        raise FileError(recording, f"its level has changed since it was recorded: {path}")
    return level


def _digest(level: Level) -> bytes:
    """A digest of the parsed TOML, so that neither its comments nor a later release's new fields count."""
    said = json.dumps([level.name, tomllib.loads(level._file.place._text)], sort_keys=True, default=str)
    return hashlib.sha256(json.dumps(json.loads(said, parse_int=float)).encode()).digest()[:16]
