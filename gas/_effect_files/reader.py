"""A whole file of effects: reading it, and its JSON Schema."""

from __future__ import annotations

import os
from collections.abc import Iterable
from os import PathLike
from typing import Any

import attrs

from gas import files
from gas._base.errors import FileError, UsageError, nearest
from gas._core.catalog import NamedEffects
from gas._definitions.effect import Effect
from gas._effect_files.derive import table_of
from gas._effect_files.forms import Schema
from gas._effect_files.names import Names
from gas.files.places import Place

VERSION = 1
MAX_CHAIN = 32
"""The most effects in a row of which each names the next."""
MAX_REACHED = 10_000
"""The most effects that one leads to, counted once for each path. Comparing effects follows every path."""


@attrs.frozen
class _File:
    effects: dict[str, Any] = attrs.Factory(dict)
    place: Place = Place()


@attrs.define
class _Reach:
    """How far an effect's references lead, itself included."""

    longest_chain: int = 1
    count: int = 1


def read_effects(path: str | PathLike[str], definitions: Iterable[object]) -> NamedEffects:
    if not isinstance(path, str | PathLike):
        raise UsageError(f"the first argument of load_effects is a file's path, not {path!r}")
    if not os.path.isabs(path) and not os.path.lexists(path):
        raise FileError(
            path, "there is no such file in the current folder; in a module, start from Path(__file__)"
        )
    file = files.load(path, _File, version=VERSION)
    reader = _Reader(file, definitions)
    return NamedEffects((name, reader.effect(name, file.place)) for name in file.effects)


def schema() -> Schema:
    """`gas/files/effects.schema.json` is a copy of this, which a test keeps current."""
    definitions: dict[str, Schema] = {}
    effect = table_of(Effect).schema(definitions)
    return {
        "$schema": "http://json-schema.org/draft-04/schema#",
        "title": "Effects for gas",
        "type": "object",
        "properties": {
            "version": {"description": "The format's version.", "enum": list(range(1, VERSION + 1))},
            "effects": {
                "description": "Each effect, by name.",
                "type": "object",
                "additionalProperties": effect,
            },
        },
        "additionalProperties": False,
        "definitions": dict(sorted(definitions.items())),
    }


class _Reader(Names):
    """An effect is built when it is first named, so it can name one further down."""

    def __init__(self, file: _File, definitions: Iterable[object]) -> None:
        super().__init__(definitions)
        self._file = file
        self._built: dict[str, tuple[Effect, _Reach]] = {}
        self._building: dict[str, _Reach] = {}
        """The effects that are being built, each waiting for the next."""

    def effect(self, name: str, place: Place, also: Iterable[str] = ()) -> Effect:
        if name not in self._file.effects:
            return super().effect(name, place, self._file.effects)
        if name in self._building:
            waiting = list(self._building)
            cycle = " -> ".join([*waiting[waiting.index(name) :], name])
            raise place.error(f"these effects name each other in a cycle: {cycle}")
        if name not in self._built and len(self._building) < MAX_CHAIN:
            self._building[name] = _Reach()
            self._built[name] = self._build(name), self._building.pop(name)
        if name not in self._built or len(self._building) + self._built[name][1].longest_chain > MAX_CHAIN:
            raise place.error(f"more than {MAX_CHAIN} effects name each other in a row")
        effect, reach = self._built[name]
        if outer := next(reversed(self._building.values()), None):
            outer.longest_chain = max(outer.longest_chain, reach.longest_chain + 1)
            outer.count += reach.count
            if outer.count > MAX_REACHED:
                raise place.error(f"this leads to more than {MAX_REACHED:,} effects")
        return effect

    def _build(self, name: str) -> Effect:
        table, place, form = self._file.effects[name], self._file.place / "effects" / name, table_of(Effect)
        for key, value in table.items() if isinstance(table, dict) else ():
            if key == "name":
                raise (place / key).error('an effect is named by its heading, as in [effects."fire bolt"]')
            if isinstance(value, dict) and key not in form.keys and not nearest(key, form.keys):
                raise (place / key).error(
                    f'unknown key; if it is part of the name, write [effects."{name}.{key}"]'
                )
        effect: Effect = form.read(table, place, self)
        return effect
