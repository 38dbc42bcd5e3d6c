"""A game's own values (payloads, replicated fields) built from TOML, by their declared types.

The converter of data files reads their lists and tables. The rest follows the wire's rules, not a data file's:
any type that can be sent can be written, and actors, effects and tags go by name.
"""

from __future__ import annotations

import contextlib
import functools
import math
import typing
from collections.abc import Callable
from enum import Enum
from pathlib import Path
from types import GenericAlias, NoneType, UnionType
from typing import Any

import attrs

from gas._base.curves import Curve
from gas._base.errors import FileError
from gas._core.system import AbilitySystem
from gas._definitions.attributes import Attribute, Member
from gas._definitions.effect import Effect
from gas._definitions.tag import Tag
from gas._state.codec import MAX_NESTING, Codec, conforms
from gas._world import World
from gas.files.places import Place
from gas.files.structure import Converter, current_place, shown
from gas.lab.scenario.game import Game
from gas.lab.scenario.limits import check_name


@attrs.frozen
class Values:
    _game: Game
    _actors: Callable[[str], AbilitySystem] = lambda name: World().spawn(name)
    """Finds an actor by name on one machine. The default gives placeholders, for a check before the run."""

    def of_member(self, member: Member[Any], value: object, place: Place) -> Any:
        """A field declares no type that can be read, so the type of its default is used."""
        kind = float if isinstance(member, Attribute) else type(member.default)
        loose = kind in (NoneType, int) and not isinstance(value, str if kind is int else ())
        with place:
            return member._check(self.build(value, Any if loose else kind, place))

    def build(self, value: Any, hint: Any, place: Place) -> Any:
        converter = _converter_for(self._game)
        converter.actors = self._actors
        return converter.read(value, hint, place)


class _GameConverter(Converter):
    shorthands = False
    actors: Callable[[str], AbilitySystem]
    """Finds an actor on the machine that the present value is for."""

    def __init__(self, game: Game) -> None:
        super().__init__()
        self._game = game
        for kind in (str, bytes, int, float, bool, Path, Enum):  # cattrs tries these classes' hooks first
            self.register_structure_hook(kind, self._other)
        self.register_structure_hook_func(lambda hint: not _is_container(hint), self._other)

    def read(self, value: Any, kind: Any, place: Place) -> Any:
        if len(place._keys) > MAX_NESTING:
            raise place.error("this is nested too deeply")
        if isinstance(value, str) and kind is AbilitySystem:
            return self.actors(self._game.actor(value, place))
        if isinstance(value, str) and kind is Effect:
            return self._game.find("effect", value, place)
        if isinstance(value, str) and kind is Tag:
            return self._game.tag(value, place)
        return super().read(value, kind, place)

    def field_types(self, kind: Any) -> dict[str, Any]:
        hints = Codec(self._game.catalog, lambda _: None)._read_hints(typing.get_origin(kind) or kind)
        return {it.alias: hints.get(it.name, Any) for it in attrs.fields(kind) if it.init}

    def can_read(self, hint: Any) -> bool:
        return True

    def _other(self, value: Any, hint: Any) -> Any:
        """Read a value by its own shape, and then check that it is of the declared type."""
        origin, parts, place = typing.get_origin(hint) or hint, typing.get_args(hint), current_place.get()
        if origin in (typing.Union, UnionType):
            *earlier, last = (it for it in parts if it is not NoneType)
            for choice in earlier:
                with contextlib.suppress(FileError):
                    return self.read(value, choice, place)
            return self.read(value, last, place)
        if isinstance(origin, type) and issubclass(origin, Enum):
            members = {str(it.value): it for it in origin} | dict(origin.__members__)
            return members[check_name(origin.__name__, str(value), members, place)]
        if isinstance(value, dict):
            value = self._mapping(
                value, GenericAlias(dict, (str, parts[1] if origin is dict and parts else Any))
            )
        elif isinstance(value, list | tuple):
            items = self._tuple(value, GenericAlias(tuple, (parts[0] if parts else Any, ...)))
            value = origin(items) if origin in (list, frozenset) else items
        elif not isinstance(value, str | int | float) or not _fits(value):
            raise place.error(f"a game cannot use {shown(value)}")
        if not conforms(value, hint):
            wanted = "a number" if hint is float else hint.__name__ if isinstance(hint, type) else hint
            raise place.error(f"expected {wanted}, not {shown(value)}")
        return float(value) if hint is float else value


_converter_for = functools.lru_cache(maxsize=1)(_GameConverter)
"""A converter takes longer to make than most steps take to run."""


def _is_container(hint: Any) -> bool:
    """Whether a hook of `Converter` reads it. A `Curve` cannot be sent, so its hook is for data files only."""
    is_tuple = typing.get_origin(hint) is tuple and bool(typing.get_args(hint))
    return is_tuple or (attrs.has(hint) and hint is not Curve)


def _fits(value: str | float) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, str) or -(2**63) <= value < 2**63
