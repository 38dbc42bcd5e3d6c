"""A game's own values (payloads, replicated fields) built from TOML, by their declared types."""

from __future__ import annotations

import math
import typing
from collections.abc import Callable
from enum import Enum
from types import NoneType, UnionType
from typing import Any

import attrs

from gas._base.errors import FileError, suggest
from gas._core.system import AbilitySystem
from gas._core.world import World
from gas._definitions.attributes import Attribute, Member
from gas._definitions.effect import Effect
from gas._definitions.tag import Tag
from gas._state.codec import MAX_NESTING, Codec, conforms
from gas.files.places import Place
from gas.files.structure import shown
from gas.lab.blame import summary
from gas.lab.scenario.game import Game
from gas.lab.scenario.limits import check_name


class Values:
    """Actors are written by name, and differ on each machine. With no `actors`, stand-ins serve for a trial."""

    def __init__(self, game: Game, actors: Callable[[str], AbilitySystem] | None = None) -> None:
        self._game = game
        self._actors = actors or (lambda name: World().spawn(name))

    def of_member(self, member: Member[Any], value: object, place: Place) -> Any:
        """A field declares no type that can be read, so its default stands for one."""
        kind = float if isinstance(member, Attribute) else type(member.default)
        loose = kind in (NoneType, int) and not isinstance(value, str if kind is int else ())
        with place:
            return member._check(self.build(value, Any if loose else kind, place))

    def build(self, value: Any, hint: Any, place: Place) -> Any:
        origin, parts = typing.get_origin(hint) or hint, typing.get_args(hint)
        if len(place._keys) > MAX_NESTING:
            raise place.error("this is nested too deeply")
        if origin in (typing.Union, UnionType):
            return self._first_that_fits(value, [it for it in parts if it is not NoneType], place)
        if isinstance(value, str) and (named := self._named(value, hint, place)) is not None:
            return named
        if isinstance(origin, type) and issubclass(origin, Enum):
            members = {str(it.value): it for it in origin} | dict(origin.__members__)
            return members[check_name(origin.__name__, str(value), members, place)]
        if isinstance(value, dict) and attrs.has(origin):
            return self._instance(value, origin, place)
        if isinstance(value, dict):
            item = parts[1] if origin is dict and parts else Any
            value = {key: self.build(it, item, place / key) for key, it in value.items()}
        elif isinstance(value, list | tuple):
            fixed = origin is tuple and len(parts) == len(value) and Ellipsis not in parts
            hints = parts if fixed else [parts[0] if parts else Any] * len(value)
            items = [self.build(it, hints[number], place / number) for number, it in enumerate(value)]
            value = origin(items) if origin in (list, frozenset) else tuple(items)
        elif not isinstance(value, str | int | float) or not _fits(value):
            raise place.error(f"a game cannot use {shown(value)}")
        if not conforms(value, hint):
            wanted = "a number" if hint is float else hint.__name__ if isinstance(hint, type) else hint
            raise place.error(f"expected {wanted}, not {shown(value)}")
        return float(value) if hint is float else value

    def _named(self, name: str, hint: object, place: Place) -> object:
        if hint is AbilitySystem:
            return self._actors(self._game.actor(name, place))
        if hint is Effect:
            return self._game.find("effect", name, place)
        return self._game.tag(name, place) if hint is Tag else None

    def _first_that_fits(self, value: object, hints: list[Any], place: Place) -> object:
        for hint in hints[:-1]:
            try:
                return self.build(value, hint, place)
            except FileError:
                continue
        return self.build(value, hints[-1], place)

    def _instance(self, table: dict[str, Any], kind: Any, place: Place) -> object:
        hints = Codec(self._game.catalog, lambda _: None)._read_hints(kind)
        fields = {field.alias: field for field in attrs.fields(kind) if field.init}
        for key in table:
            if key not in fields:
                raise (place / key).error(f"{kind.__name__} has no field {key!r}{suggest(key, fields)}")
        for key, field in fields.items():
            if key not in table and field.default is attrs.NOTHING:
                raise place.error(f"{kind.__name__} needs {key!r}")
        built = {
            key: self.build(it, hints.get(fields[key].name, Any), place / key) for key, it in table.items()
        }
        try:
            return kind(**built)
        except Exception as error:  # the game's own validators may raise anything
            raise place.error(summary(error)) from None


def _fits(value: str | float) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, str) or -(2**63) <= value < 2**63
