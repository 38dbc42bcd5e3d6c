"""The arguments of recorded calls: all that can cross the wire, and also handles, specs, listeners and the like."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Container, Iterator, KeysView, Mapping, ValuesView
from typing import Any

import attrs

from gas._base.curves import Curve
from gas._base.errors import DataError, UsageError
from gas._core.abilities.sets import AbilitySet, GivenSet
from gas._core.catalog import Catalog
from gas._core.effects.active import ActiveEffect
from gas._core.effects.spec import Spec, check_values
from gas._core.results import DONE, Result
from gas._core.system import AbilitySystem
from gas._definitions.attributes import AttributeSet
from gas._definitions.effect import Effect, GrantedAbility, Stacking
from gas._definitions.events import Event
from gas._definitions.magnitudes import FromAttribute, SetByCaller
from gas._definitions.modifiers import Modifier
from gas._definitions.tag_query import TagQuery
from gas._state.codec import MAX_NESTING, Codec
from gas._world import World
from gas.lab.network import Conditions, Network
from gas.lab.recorder.plain_fields import changed_fields, made_again, plain_fields
from gas.net import Server

_NON_FINITE, _STARTING, _HANDLE, _SPEC, _GIVEN, _CATALOG, _LISTENER, _OURS, _TYPE, _SET = range(32, 42)
_EFFECT, _CURVE, _IN_A_SCENE, _MADE = range(42, 46)
_OUR_TYPES: tuple[Any, ...] = (
    *(Conditions, Network, TagQuery, AbilitySet, GrantedAbility),
    *(Modifier, Stacking, SetByCaller, FromAttribute, Event),
)


@attrs.define
class Listener:
    """A callback given from outside. A recording names its calls by `number` and by `turns`, how often it has run."""

    number: int
    react: Callable[..., object]
    turns: int = 0

    def __call__(self, *heard: object) -> object:
        self.turns += 1
        return self.react(self, *heard)


class Arguments(Codec):
    """An actor is encoded as its machine's number and its id, and a handle as its index in its target's effects."""

    def __init__(self, server: Server, react: Callable[..., object]) -> None:
        super().__init__(server.game.catalog, lambda place: self.actor(*place))
        self.machines: dict[World, int] = {}
        self.actors: dict[tuple[int, int], AbilitySystem] = {}
        self.things: dict[AbilitySystem, Any] = {}
        self.given: list[GivenSet] = []
        """What each recorded `give_set` returned."""
        self.in_the_code: Container[str] = ()
        """The names of the effects that a replay will find. Others, made by the test itself, are written in full."""
        self._world = server.world
        self._definitions = server.world._runtime.definitions
        self._react = react

    def actor(self, machine: int, id: int) -> AbilitySystem:
        if (machine, id) not in self.actors:
            raise DataError(f"machine {machine} does not have actor {id} now")
        return self.actors[machine, id]

    def actor_out(self, actor: AbilitySystem) -> object:
        if actor.world not in self.machines:
            raise UsageError(f"{actor.name} is not of this run")
        return [self.machines[actor.world], actor.id]

    def encode(self, value: Any, depth: int = 0) -> object:
        if isinstance(value, Effect) and value.name not in self.in_the_code:
            with contextlib.suppress(UsageError):  # one with a calculation in it can only go by name
                return [_EFFECT, self.catalog._admit(value), self.encode(_fields(value), depth + 1)]
        taken_apart = self._take_apart(value) if depth <= MAX_NESTING else None
        if taken_apart is not None:
            return [taken_apart[0], *(self.encode(part, depth + 1) for part in taken_apart[1:])]
        if isinstance(value, Mapping):
            value = dict(value)
        elif isinstance(value, KeysView | ValuesView):
            value = list(value)
        elif isinstance(value, bytearray):
            value = bytes(value)
        elif isinstance(value, Iterator):
            raise UsageError("an iterator would be used up; pass a list")
        return super().encode(value, depth)

    def _take_apart(self, value: Any) -> list[Any] | None:
        if isinstance(value, float):
            return None if math.isfinite(value) else [_NON_FINITE, str(value)]
        if type(value) in _OUR_TYPES:
            return [_OURS, _OUR_TYPES.index(type(value)), _fields(value)]
        if isinstance(value, Curve):
            return [_CURVE, tuple(zip(value.levels, value.values, strict=True)), value.interpolation]
        if isinstance(value, AttributeSet):
            if plain_fields(value):
                return [_MADE, type(value), value._starting, changed_fields(value)]
            return [_STARTING, type(value), value._starting]
        if isinstance(value, ActiveEffect) and value in value.target._actor.effects.active:
            return [_HANDLE, value.target, list(value.target._actor.effects.active).index(value)]
        if isinstance(value, Result) and not isinstance(value, GivenSet):
            return [_HANDLE]
        if isinstance(value, Spec):
            # A registry may have renamed the tags of the spec's own copy.
            effect = self.catalog._named["effect"].get(value.effect.name, value.effect)
            return [
                *(_SPEC, effect, value.source, value.level, value.set_by_caller, value._context),
                *(value._ability, value.tags, value.granted_tags, value._snapshots, value._excluded),
            ]
        if isinstance(value, GivenSet):
            if value not in self.given:
                raise UsageError("that set was given by the game's own code")
            return [_GIVEN, self.given.index(value)]
        if isinstance(value, Catalog):
            self.catalog.add(value)
            return [_CATALOG]
        if isinstance(value, Listener):
            return [_LISTENER, value.number]
        if type(value) is set:
            return [_SET, frozenset(value)]
        if isinstance(value, type) and attrs.has(value):
            return [_TYPE, self.catalog._admit(value)]
        if type(value).__module__.startswith("gas.scene."):
            from gas.lab.recorder.scenes import take_apart

            parts = take_apart(value, self._world)
            return parts and [_IN_A_SCENE, *parts]
        return None

    def _decode(self, data: Any, depth: int) -> Any:
        if not isinstance(data, tuple) or data[0] < _NON_FINITE or depth > MAX_NESTING:
            return super()._decode(data, depth)
        if data[0] == _EFFECT:
            known = self.catalog._named["effect"].get(data[1])
            return known or Effect(**self._decode(data[2], depth + 1))
        code, parts = data[0], [self._decode(part, depth + 1) for part in data[1:]]
        if code == _NON_FINITE:
            return float(parts[0])
        if code == _OURS:
            return _OUR_TYPES[parts[0]](**parts[1])
        if code == _CURVE:
            return Curve(*parts)
        if code == _STARTING:
            # A game's own `__init__` may take other arguments. It has already worked out these values.
            starting = AttributeSet.__new__(parts[0])
            AttributeSet.__init__(starting, **parts[1])
            return starting
        if code == _MADE:
            return made_again(*parts)
        if code == _HANDLE:
            actives = list(parts[0]._actor.effects.active) if parts else []
            return actives[parts[1]] if parts and parts[1] < len(actives) else DONE
        if code == _SPEC:
            return self._spec(*parts)
        if code == _GIVEN:
            return self.given[parts[0]]
        if code == _CATALOG:
            return self.catalog
        if code == _LISTENER:
            return Listener(parts[0], self._react)
        if code == _SET:
            return set(parts[0])
        if code == _TYPE:
            return self.catalog.find("type", parts[0])
        if code == _IN_A_SCENE:
            from gas.lab.recorder.scenes import put_together

            return put_together(parts[0], self._world, self.things)
        raise DataError(f"a value has the unknown code {code}")

    def _spec(self, effect: Effect, *parts: Any) -> Spec:
        assert self._definitions is not None
        source, level, values, context, ability, *rest = parts
        spec = Spec(self._definitions.effect(effect), source, level, check_values(values), context, ability)
        spec.tags, spec.granted_tags, spec._snapshots, spec._excluded = rest
        return spec


def _fields(value: Any) -> dict[str, object]:
    """The arguments that make an attrs instance again."""
    given = ((field, getattr(value, field.name)) for field in attrs.fields(type(value)) if field.init)
    return {field.name: it for field, it in given if it != field.default and field.name != "place"}
