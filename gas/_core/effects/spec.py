"""An effect that is ready to apply, and what its calculations can read."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from enum import Enum
from random import Random
from types import MappingProxyType
from typing import TYPE_CHECKING, TypeVar

import attrs

from gas._base.curves import Curve
from gas._base.errors import UsageError, finite, suggest
from gas._core.cues.cue import Cue, Phase, Vector
from gas._definitions.effect import Effect
from gas._definitions.formula import combine
from gas._definitions.magnitudes import FromAttribute, Magnitude, SetByCaller
from gas._definitions.modifiers import Modifier
from gas._definitions.tag import Tag

if TYPE_CHECKING:
    from gas._core.abilities.ability import Ability
    from gas._core.system import AbilitySystem


T = TypeVar("T")
C = TypeVar("C", bound="Context")

NO_VALUES: Mapping[str, float] = MappingProxyType({})


@attrs.frozen
class Hit:
    """Where something was struck: by a line, a bullet or a blow."""

    actor: AbilitySystem | None
    """The actor that was struck, or None for a wall."""
    location: Vector
    normal: Vector | None = None
    """The direction that the struck surface faces."""
    surface: str | None = None
    """The name of the struck material, such as `steel`."""
    part: str | None = None
    """The name of the part of the actor's body, such as `head`."""


@attrs.frozen(kw_only=True)
class Context:
    """Who and what is behind an effect. Subclass it, as a frozen attrs class, to add a game's own fields."""

    instigator: AbilitySystem | None = None
    """The actor that is responsible. In `Spec.context` it defaults to the effect's source."""
    causer: object = None
    """The thing that did it, such as a weapon or a projectile."""
    ability: type[Ability] | None = None
    """In `Spec.context` it defaults to the ability that applied the effect."""
    hit: Hit | None = None
    """Where it struck. The effect's cues take their location, normal and surface from here."""


@attrs.frozen(kw_only=True)
class ForEveryone(Context):
    """The context of an effect, and the source of a grant, that `World.give_all` gave."""


class Spec:
    """An effect that is ready to apply, with its level, source, context and values. `actor.make_spec` makes one.

    It keeps what it captured from its source, so a projectile can apply it after the source is gone.
    """

    __slots__ = (
        "_ability",
        "_context",
        "_excluded",
        "_snapshots",
        "effect",
        "granted_tags",
        "level",
        "results",
        "set_by_caller",
        "source",
        "tags",
    )

    def __init__(
        self,
        effect: Effect,
        source: AbilitySystem,
        level: float = 1,
        set_by_caller: Mapping[str, float] = NO_VALUES,
        context: Context | None = None,
        ability: type[Ability] | None = None,
    ) -> None:
        self.effect = effect
        self.source = source
        self.level = level
        self.set_by_caller = set_by_caller
        """The values for the effect's `SetByCaller` magnitudes, by key."""
        self.tags: tuple[Tag, ...] = effect.tags
        """The effect's own tags, and those added by `make_spec`."""
        self.granted_tags: tuple[Tag, ...] = effect.granted_tags
        """The effect's own granted tags, and those added by `make_spec`."""
        self.results: tuple[object, ...] = ()
        """What an execution yielded beside modifiers. Only the spec given to its hooks and listeners has them."""
        self._context = context
        self._ability = ability
        self._snapshots = NO_VALUES
        self._excluded = 0
        """A bit for each modifier whose `source_tags` failed."""

    @property
    def context(self) -> Context:
        """The context given, with the source and the applying ability filled in where it has none."""
        given = self._context or Context()
        return attrs.evolve(
            given, instigator=given.instigator or self.source, ability=given.ability or self._ability
        )

    @property
    def _context_to_pass_on(self) -> Context | None:
        """For the effects that this one sets off. Those of a world's gift are not gifts themselves."""
        return None if type(self._context) is ForEveryone else self._context

    def context_as(self, kind: type[C]) -> C:
        """Return `context`, typed as `kind`. Raise `UsageError` if it is of another class."""
        context = self.context
        if not isinstance(context, kind):
            raise UsageError(f"{self.effect} needs a {kind.__name__}, and has a {type(context).__name__}")
        return context

    def result(self, kind: type[T]) -> T | None:
        """Return the first of `results` that is of this class, or None."""
        return next((it for it in self.results if isinstance(it, kind)), None)

    def __repr__(self) -> str:
        return f"<spec of {self.effect.name!r} at level {self.level:g} from {self.source.name}>"

    def _capture_source(self) -> None:
        source, effect = self.source, self.effect
        wanted = [each for each in effect._captures if each.snapshot and each.of == "source"]
        self._snapshots = {each._label: read(source, each) for each in wanted}
        for index, modifier in enumerate(effect.modifiers):
            query = modifier.source_tags
            if query is not None and not source._actor.tags.shared_satisfy(query):
                self._excluded |= 1 << index

    def _aimed_at(self, target: AbilitySystem) -> Spec:
        """A copy with the target's snapshots, as one spec may be applied to many targets."""
        wanted = [each for each in self.effect._captures if each.snapshot and each.of == "target"]
        if not wanted:
            return self
        spec = copy.copy(self)
        spec._snapshots = {**self._snapshots, **{each._label: read(target, each) for each in wanted}}
        return spec

    def _cue(self, tag: Tag, phase: Phase, target: AbilitySystem, magnitude: float) -> Cue:
        context = None if self._context is None else self.context
        hit = context.hit if context else None
        at, normal, surface = (hit.location, hit.normal, hit.surface) if hit else (None, None, None)
        tag, effect = target._actor.runtime.tag(tag), self.effect
        secrets, results = target._actor.runtime.secrets.members, self.results
        shown = [*(it.attribute for it in effect.modifiers[:1]), *(it.attribute for it in effect._captures)]
        if any(each.owner_only or each in secrets for each in shown):
            # Everyone gets a cue, and an amount would give the value away.
            magnitude, results = 0.0, tuple(it for it in results if not _holds_a_number(it))
        return Cue(
            tag,
            phase,
            target,
            self.source,
            magnitude,
            self.level,
            at,
            normal,
            surface,
            context,
            False,
            results,
        )


def _holds_a_number(value: object) -> bool:
    if isinstance(value, bool | Enum | Effect):
        return False
    if attrs.has(kind := type(value)):
        value = [getattr(value, field.name) for field in attrs.fields(kind)]
    elif isinstance(value, Mapping):
        value = list(value.items())
    if isinstance(value, tuple | list | frozenset):
        return any(map(_holds_a_number, value))
    return isinstance(value, int | float)


class Values(dict[str, float]):
    """Set-by-caller values. Keys are stored with their case folded, and found in any case."""

    def __missing__(self, key: str) -> float:
        if key.casefold() == key:
            raise KeyError(key)
        return self[key.casefold()]


def check_values(values: Mapping[str, float] | None) -> Mapping[str, float]:
    if not values:
        return NO_VALUES
    if not isinstance(values, Mapping) or not all(isinstance(key, str) for key in values):
        raise UsageError(f"set_by_caller maps strings to numbers, and cannot be {values!r}")
    return Values({key.casefold(): finite(f"the value for {key!r}", it) for key, it in values.items()})


def read(system: AbilitySystem, capture: FromAttribute) -> float:
    slot = system._actor.attributes.slot(capture.attribute)
    if capture.effects is None:
        return capture._part_of(slot.base, slot.value)
    return capture._part_of(slot.base, slot.value_from(system._actor.tags.query(capture.effects)))


class Inputs:
    """What a calculation, an execution or a check may read. `inputs[capture]` gives a captured value."""

    __slots__ = ("_adjustments", "spec", "target")

    def __init__(
        self, spec: Spec, target: AbilitySystem, adjustments: tuple[tuple[FromAttribute, Modifier], ...] = ()
    ) -> None:
        self.spec = spec
        self.target = target
        """The actor that the effect is applied to."""
        self._adjustments = adjustments

    @property
    def source(self) -> AbilitySystem:
        """The actor that the effect came from."""
        return self.spec.source

    @property
    def level(self) -> float:
        """The level of the spec."""
        return self.spec.level

    @property
    def random(self) -> Random:
        """The world's random generator. No client can foresee the server's."""
        return self.target._actor.runtime.random

    def set_by_caller(self, key: str, default: float | None = None) -> float:
        """Return the spec's value for a key, in any letter case. With no value or `default`, raise `UsageError`."""
        value = self.spec.set_by_caller.get(key.casefold(), default)
        if value is None:
            hint = suggest(key, self.spec.set_by_caller)
            raise UsageError(f"{self.spec.effect} needs a set-by-caller value for {key!r}{hint}")
        return value

    def __getitem__(self, capture: FromAttribute) -> float:
        """Return a capture's value, with its coefficient and addends applied. The effect must declare the capture."""
        spec = self.spec
        if capture not in spec.effect._captures:
            raise UsageError(f"{spec.effect} reads {capture} without listing it among the captures")
        actor = self.source if capture.of == "source" else self.target
        # A save keeps the last values of a source, for when it is loaded into a world that lacks it.
        if capture.snapshot or (not actor.alive and capture._label in spec._snapshots):
            value = spec._snapshots[capture._label]
        else:
            value = read(actor, capture)
        if self._adjustments:
            plain = Inputs(spec, self.target)
            changes = (change for adjusted, change in self._adjustments if adjusted == capture)
            value = combine(value, [(each._code, plain._evaluate(each.magnitude), None) for each in changes])
        factor = capture.coefficient
        if isinstance(factor, Curve):
            factor = factor(spec.level)
        return factor * (value + capture.pre_add) + capture.post_add

    def _evaluate(self, magnitude: Magnitude) -> float:
        if isinstance(magnitude, float | int):
            return magnitude
        if isinstance(magnitude, Curve):
            return magnitude(self.spec.level)
        if isinstance(magnitude, SetByCaller):
            return magnitude.coefficient * self.set_by_caller(magnitude.key)
        if isinstance(magnitude, FromAttribute):
            value = self[magnitude]
        else:
            value = self.target._actor.runtime.ask(self.spec.effect, magnitude.function, self)
        return finite(f"a magnitude of {self.spec.effect}", value)
