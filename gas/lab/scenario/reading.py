"""From a TOML file to a `Scenario`: keys and types. No code of the game's runs here."""

from __future__ import annotations

import functools
import math
import re
import tomllib
import typing
from collections.abc import Callable, Iterator
from os import PathLike
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal

import attrs
import cattrs
from cattrs.errors import ClassValidationError, IterableValidationError
from cattrs.gen import make_mapping_structure_fn

from gas.errors import DataError, FileError, suggest
from gas.lab.scenario.model import VERSION, Link, Scenario
from gas.lab.scenario.places import Place
from gas.text import read_text

__all__ = ["MAX_BYTES", "read", "shown"]

MAX_BYTES = 2**20
_MAX_DOTS = 64

_WANTED = {str: "text in quotes", bool: "true or false", int: "a whole number", float: "a number"}
_CONFUSED = {
    "steps": "step",
    "latency": "rtt",
    "ping": "rtt",
    "time": "at",
    "effect": "apply",
    "send_event": "event",
    "absent": "never",
    "mode": "replication",
}
"""Words that a user may try, and that are spelt nothing like the right one."""


class _WrongKey(DataError):
    def __init__(self, key: str, cause: str) -> None:
        super().__init__(cause)
        self.key = key


def read(path: str | PathLike[str]) -> Scenario:
    """Read a scenario file. A mistake is a `FileError` that gives its line and key."""
    place = Place(Path(path), read_text(path, max_bytes=MAX_BYTES))
    data = _parse(place)
    version = data.get("version", VERSION)
    if type(version) is int and version > VERSION:
        raise (place / "version").error(f"this gas reads version {VERSION}, not {version}; upgrade it")
    try:
        return attrs.evolve(_converter().structure(data, Scenario), place=place)
    except (cattrs.BaseValidationError, DataError) as error:
        where, cause = next(_causes(error, place))
        raise where.error(cause) from None


def shown(value: object) -> str:
    """A value from the file, short enough for a message."""
    if isinstance(value, dict | list | tuple):
        return "a table" if isinstance(value, dict) else "a list"
    if isinstance(value, int) and value.bit_length() > 64:
        return "a number this large"
    text = str(value).lower() if isinstance(value, bool) else str(value)
    text = text if len(text) <= 60 else text[:57] + "..."
    return repr(text) if isinstance(value, str) else text


def _parse(place: Place) -> dict[str, Any]:
    lines = place.text.split("\n")
    for number, line in enumerate(lines, 1):
        # tomllib takes time and memory by the square of a dotted key's length.
        if line.count(".") > _MAX_DOTS and re.search(rf"(?:\.[^.,=#]{{1,40}}){{{_MAX_DOTS}}}", line):
            if not line.lstrip().startswith("#"):
                raise FileError(place.path, "this key is nested too deeply", number)
    try:
        return tomllib.loads(place.text)
    except RecursionError:
        raise FileError(place.path, "this is nested too deeply to be a scenario") from None
    except ValueError as error:
        cause = re.sub(r" \(at (line \d+, column \d+|end of document)\)$", "", str(error))
        position = re.search(r"at line (\d+), column (\d+)\)$", str(error))
        if position is None:
            raise FileError(
                place.path, f"not valid TOML: {cause}", place.text.rstrip().count("\n") + 1
            ) from None
        number, line = int(position[1]), lines[int(position[1]) - 1]
        cause = f"not valid TOML at column {position[2]}: {cause}{_toml_hint(line, cause)}"
        raise FileError(place.path, f"{cause}\n  {line.strip()[:100]}", number) from None


def _toml_hint(line: str, cause: str) -> str:
    if re.search("[\u2018\u2019\u201c\u201d]", line):
        return '; use straight quotes (")'
    if "\xa0" in line:
        return "; the line holds a no-break space"
    if re.search(r"=\s*\d+,\d+\s*(#|$)", line):
        return "; write a decimal point, not a comma"
    if "\\" in line:
        return "; write a path with / or in single quotes"
    if re.match(r"\s*\[(step|expect)]", line):
        return "; write it with double brackets, as in [[step]]"
    if cause == "Invalid value" and re.search(r"[=\[]\s*[A-Za-z]", line):
        return "; text needs quotes, and true and false are in lower case"
    return ""


def _causes(error: BaseException, place: Place) -> Iterator[tuple[Place, str]]:
    """cattrs reports every mistake as a tree. Give each with its key."""
    if isinstance(error, ClassValidationError):
        for inner, field in error.group_exceptions()[0]:
            yield from _causes(inner, place / field.name)
    elif isinstance(error, IterableValidationError):
        for inner, item in error.group_exceptions()[0]:
            yield from _causes(inner, place / item.index)
    else:
        yield (place / error.key if isinstance(error, _WrongKey) else place), str(error)


@functools.cache
def _converter() -> cattrs.Converter:
    """By itself cattrs would read `"abc"` as three names and `true` as 1, so each hook checks first."""
    converter = cattrs.Converter()
    for kind in _WANTED:
        converter.register_structure_hook(kind, _scalar)
    converter.register_structure_hook_func(_is_a(Literal), _choice)
    converter.register_structure_hook_factory(_is_a(tuple), lambda kind: _list_hook(kind, converter))
    converter.register_structure_hook_factory(_is_a(dict), lambda kind: _mapping_hook(kind, converter))
    converter.register_structure_hook_factory(attrs.has, lambda kind: _table_hook(kind, converter))
    return converter


def _is_a(origin: object) -> Callable[[object], bool]:
    return lambda hint: typing.get_origin(hint) is origin


def _scalar(value: object, kind: type) -> object:
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        raise DataError("this number is too large")
    if kind is int and type(value) is float and value.is_integer() and abs(value) < 2**53:
        return int(value)
    if type(value) is not kind and (kind, type(value)) != (float, int):
        raise DataError(f"expected {_WANTED[kind]}, not {shown(value)}")
    if isinstance(value, float) and not math.isfinite(value):
        raise DataError(f"expected a finite number, not {value}")
    return kind(value)


def _choice(value: object, kind: object) -> object:
    if value not in typing.get_args(kind):
        raise DataError(f"this cannot be {shown(value)}{suggest(str(value), typing.get_args(kind))}")
    return value


def _list_hook(kind: Any, converter: cattrs.Converter) -> Any:
    item = typing.get_args(kind)[0]
    structure = converter.get_structure_hook(list[item])  # type: ignore[valid-type]

    def hook(value: object, _: object) -> object:
        if item is str and isinstance(value, str):
            value = [value]
        if not isinstance(value, list):
            hint = "; write its heading with double brackets" if isinstance(value, dict) else ""
            raise DataError(f"expected a list, not {shown(value)}{hint if attrs.has(item) else ''}")
        return tuple(structure(value, list[item]))  # type: ignore[valid-type]

    return hook


def _mapping_hook(kind: Any, converter: cattrs.Converter) -> Any:
    structure = make_mapping_structure_fn(kind, converter)
    of_scalars = typing.get_args(kind)[1] in _WANTED

    def hook(value: object, _: object) -> object:
        if not isinstance(value, dict):
            raise DataError(f"expected a table of names, not {shown(value)}")
        return structure(dict(_flattened(value)) if of_scalars else value, kind)

    return hook


def _flattened(table: dict[str, Any]) -> Iterator[tuple[str, object]]:
    """To TOML, `Data.Damage = 5` is a table in a table. To the user it is one name."""
    for key, value in table.items():
        if isinstance(value, dict) and value:
            yield from ((f"{key}.{rest}", inner) for rest, inner in _flattened(value))
        else:
            yield key, value


def _table_hook(kind: Any, converter: cattrs.Converter) -> Any:
    """Fields are structured as they are met: most of a step's fifty keys are in no given file."""
    hints = {
        name: _unless_none(hint) for name, hint in typing.get_type_hints(kind).items() if name != "place"
    }
    required = [field.name for field in attrs.fields(kind) if field.default is attrs.NOTHING]

    def hook(value: object, _: object) -> object:
        if kind is Link and isinstance(value, str):
            value = {"preset": value}
        if not isinstance(value, dict):
            raise DataError(f"expected a table, not {shown(value)}")
        for key in value:
            if key not in hints:
                raise _WrongKey(key, f"unknown key{_nearest_key(key, kind, list(hints))}")
        for key in required:
            if key not in value:
                raise DataError(f"the key {key!r} is missing")
        fields = {}
        for key, item in value.items():
            try:
                fields[key] = converter.structure(item, hints[key])
            except (cattrs.BaseValidationError, DataError) as error:
                error.add_note(cattrs.AttributeValidationNote(f"in {key}", key, hints[key]))
                raise ClassValidationError(kind.__name__, [error], kind) from None
        return kind(**fields)

    return hook


def _nearest_key(key: str, kind: type, keys: list[str]) -> str:
    if _CONFUSED.get(key) in keys:
        return f"; did you mean {_CONFUSED[key]!r}?"
    if kind is not Scenario and key in attrs.fields_dict(Scenario):
        return " here; put it at the top of the file, above every [heading]"
    return suggest(key, keys) or "; choose from " + ", ".join(keys)


def _unless_none(hint: Any) -> Any:
    if typing.get_origin(hint) in (typing.Union, UnionType):
        return next(part for part in typing.get_args(hint) if part is not NoneType)
    return hint
