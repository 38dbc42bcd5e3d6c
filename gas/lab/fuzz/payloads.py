"""Made-up payloads, as the tables that a scenario file would hold.

Each is read as a step's payload would be, so one that the class refuses is dropped here. That needs the game's
code, so they are all made with the plan, and a seed only picks among them.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Collection, Iterator, Mapping
from enum import Enum
from random import Random
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import attrs

from gas._base.errors import GasError
from gas._core.system import AbilitySystem
from gas._definitions.effect import Effect
from gas._definitions.tag import Tag
from gas._state.codec import Codec
from gas._world import World
from gas.files.places import Place
from gas.lab.scenario.game import Game
from gas.lab.scenario.values import Values

FLOATS = (1.0, 0.0, -1.0, 0.5, 0.001, 10.0, -1000.0, 1e18, -1e18)
_PLAIN: dict[Any, tuple[Any, ...]] = {
    bool: (False, True),
    int: (1, 0, -1, 2, 3, 10, -100, 1000, 2**62, -(2**62)),
    float: FLOATS,
    str: ("a", "", "two words", "é火🔥", "x" * 300),
}
_ANYTHING = (1, -0.5, "a", True)
_LEFT_OUT = object()
"""A field that takes its default. TOML has no null, so this is the only way to a None."""
_MAX_DEPTH = 5
_MOST_VALUES = 60
"""For one field."""
_MIXTURES = 40
"""How many times several fields are changed at once."""


def make_up_payloads(game: Game, kind: type) -> list[dict[str, Any]]:
    """Empty if no table that the class accepts was found."""
    return _Maker(game).values(kind, 0)


def strings_in(value: object) -> Iterator[str]:
    """A payload names an actor with a string."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from strings_in(part)


class _Maker:
    def __init__(self, game: Game) -> None:
        self._game, self._random = game, Random(0)
        # A scenario is checked with a new placeholder for each mention of an actor, and run with one actor a name.
        self._readers = Values(game), Values(game, functools.cache(World().spawn))
        self.values = functools.cache(self._values)

    def _values(self, hint: Any, depth: int) -> list[Any]:
        """Values that can be read as this type, with an ordinary one first."""
        candidates = self._candidates(hint, depth + 1) if depth <= _MAX_DEPTH else ()
        found = [it for it in {repr(it): it for it in candidates}.values() if self._can_read(it, hint)]
        if depth and len(found) > _MOST_VALUES:
            return [found[0], *self._random.sample(found[1:], _MOST_VALUES - 1)]
        return found

    def _candidates(self, hint: Any, depth: int) -> Collection[Any]:
        hint = getattr(hint, "__supertype__", hint)
        kind, parts = get_origin(hint) or hint, get_args(hint)
        if kind in (Union, UnionType):
            return [it for part in parts if part is not NoneType for it in self.values(part, depth - 1)]
        if kind is Literal:
            return [it for it in parts if type(it) in _PLAIN]
        if kind in _PLAIN:
            return _PLAIN[kind]
        if kind is AbilitySystem:
            return self._game.scenario.all_actors
        if kind is Effect:
            return self._game.catalog.names("effect")
        if kind is Tag:
            return [*self._tags(), "Made.Up"]
        if not isinstance(kind, type):
            return _ANYTHING
        if issubclass(kind, Enum):
            return kind.__members__
        if attrs.has(kind):
            return self._tables(kind, depth)
        if kind is tuple and parts and Ellipsis not in parts:
            return self._rows([self.values(it, depth) for it in parts], lambda row: True)
        if issubclass(kind, Collection):
            items = self.values(parts[-1 if issubclass(kind, Mapping) else 0] if parts else Any, depth)
            lists = [*([it] for it in items), [], items[:1] * 2, items[:3], items[:1] * 20]
            is_table = issubclass(kind, Mapping)
            return [dict(zip("abc", it, strict=False)) for it in lists] if is_table else lists
        return _ANYTHING

    def _tags(self) -> Iterator[str]:
        for definition in self._game.catalog:
            if isinstance(definition, Effect):
                yield from map(str, (*definition.tags, *definition.granted_tags))
        for name in self._game.catalog.names("ability"):
            yield from map(str, self._game.catalog.find("ability", name).tags)
        yield from self._game.catalog._sendable

    def _tables(self, kind: Any, depth: int) -> list[dict[str, Any]]:
        hints = Codec(self._game.catalog, lambda _: None)._read_hints(kind)
        fields = [it for it in attrs.fields(kind) if it.init]

        def table(row: list[Any]) -> dict[str, Any]:
            return {field.alias: it for field, it in zip(fields, row, strict=True) if it is not _LEFT_OUT}

        columns = [self._for_field(it, hints.get(it.name, Any), depth) for it in fields]
        return [table(row) for row in self._rows(columns, lambda row: self._can_read(table(row), kind))]

    def _for_field(self, field: Any, hint: Any, depth: int) -> list[Any]:
        limits = (it for it in _limits(field.validator) if type(it) in _PLAIN and self._can_read(it, hint))
        values = [*self.values(hint, depth), *limits]
        passing = [it for it in values if self._may_pass(field, it, hint)]
        return passing if field.default is attrs.NOTHING else [_LEFT_OUT, *passing]

    def _rows(self, columns: list[list[Any]], accepts: Callable[[list[Any]], bool]) -> list[list[Any]]:
        """One value from each column: an accepted row, each change of one value in it, and some mixtures."""
        if not all(columns):
            return []
        mixtures = [[self._random.choice(it) for it in columns] for _ in range(10 * _MIXTURES)]
        base = next(filter(accepts, [[it[0] for it in columns], *mixtures]), None)
        if base is None:
            return []
        changes = ([*base[:n], it, *base[n + 1 :]] for n, column in enumerate(columns) for it in column)
        return [base, *changes, *mixtures[:_MIXTURES]]

    def _can_read(self, value: object, hint: Any) -> bool:
        try:
            for reader in self._readers:
                reader.build(value, hint, Place())
        except GasError:
            return False
        return True

    def _may_pass(self, field: Any, value: object, hint: Any) -> bool:
        """Ask one field's validator alone, since few mixtures would pass those of many fields at once."""
        try:
            if field.validator is not None and field.converter is None:
                field.validator(None, field, self._readers[0].build(value, hint, Place()))
        except AttributeError:  # it reads other fields
            return True
        except Exception:
            return False
        return True


def _limits(validator: object) -> Iterator[object]:
    """The values at and beside the bounds of attrs' own validators, and the options of `in_`."""
    if isinstance(bound := getattr(validator, "bound", None), int | float):
        yield from (bound, bound - 1, bound + 1)
    for name in ("min_length", "max_length"):
        if isinstance(length := getattr(validator, name, None), int) and length <= 1000:
            yield "x" * length
    options = getattr(validator, "options", ())
    if isinstance(options, range):
        yield from (*options[:1], *options[-1:])
    elif isinstance(options, Collection):
        yield from sorted(options, key=repr)[:_MOST_VALUES]  # a set's order differs between processes
    for inner in (*getattr(validator, "_validators", ()), getattr(validator, "validator", None)):
        if inner is not None:
            yield from _limits(inner)
