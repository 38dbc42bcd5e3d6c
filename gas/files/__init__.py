"""A game's data files: TOML, read into frozen attrs classes. A mistake gets its file, line, field and cause."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import attrs

from gas._base.errors import FieldError, UsageError, suggest
from gas.files.fields import check_tag, number, one_of, tag_list
from gas.files.names import check_names, look_up
from gas.files.parsing import parse
from gas.files.places import Place
from gas.files.structure import structure as structure
from gas.files.text import read_text

__all__ = [
    "FieldError",
    "Place",
    "check_names",
    "check_tag",
    "load",
    "look_up",
    "number",
    "one_of",
    "suggest",
    "tag_list",
]

T = TypeVar("T")

MAX_BYTES = 2**20


def load(path: str | PathLike[str], kind: type[T], *, version: int = 1) -> T:
    """Read a TOML file of at most 1 MiB as an instance of an attrs class. A mistake raises `FileError` with its line.

    Fields can be numbers, text, `Literal`s, enums, tuples, dicts, `gas.Curve`s and other attrs classes. A
    field `place` of the type `Place` is no key: it is given the file. A file above `version` is refused.
    """
    if not (isinstance(kind, type) and attrs.has(kind)):
        raise UsageError(f"a file is read as an attrs class, not as {kind!r}")
    text = read_text(path, max_bytes=MAX_BYTES)
    place = Place(Path(path), text)
    data, fields = parse(place.path, text), attrs.fields_dict(kind)
    stated = structure(data.get("version", 1), int, place / "version")
    if stated > version:
        raise (place / "version").error(f"this gas reads version {version}, not {stated}; upgrade it")
    if stated < 1:
        raise (place / "version").error("versions count from 1")
    if "version" not in fields:
        data.pop("version", None)
    loaded: Any = structure(data, kind, place)
    with place:
        placed: T = attrs.evolve(loaded, place=place) if "place" in fields else loaded
    return placed
