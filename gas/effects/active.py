"""A lasting effect on an actor: its modifiers, tags, abilities, cues and timers."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

from gas.attributes import graph
from gas.attributes.formula import stacked
from gas.attributes.slot import Slot
from gas.clock import FLICKS, Clock, Timer, to_flicks
from gas.cues.cue import Cue
from gas.effects.effect import MAX_SECONDS, MIN_PERIOD
from gas.effects.magnitudes import Magnitude, captures_of
from gas.effects.spec import Inputs, Spec
from gas.errors import UsageError
from gas.results import Result

if TYPE_CHECKING:
    from gas.abilities.grant import Grant
    from gas.prediction.keys import Origin
    from gas.system import AbilitySystem

OFF, MODIFYING, TAGGING, GRANTING, CUEING = range(5)
"""How far an effect is switched on. It goes up these steps in order, and down them in reverse."""


class Numbers(NamedTuple):
    """A spec's magnitudes, resolved for one target. Times are in flicks; None is for ever, or never."""

    magnitudes: tuple[float, ...]
    muted: int
    """A bit for each modifier whose tag requirements fail."""
    duration: int | None
    period: int | None


def resolve_numbers(system: AbilitySystem, spec: Spec) -> Numbers:
    effect = spec.effect
    inputs = Inputs(spec, system)
    magnitudes = effect._constants or tuple(inputs._evaluate(each.magnitude) for each in effect.modifiers)
    return Numbers(magnitudes, muted_modifiers(system, spec), _duration(inputs), resolve_period(inputs))


def muted_modifiers(system: AbilitySystem, spec: Spec) -> int:
    muted = spec._excluded
    for index, modifier in enumerate(spec.effect.modifiers):
        if modifier.target_tags is not None and not system._tags.satisfy(modifier.target_tags):
            muted |= 1 << index
    return muted


def resolve_period(inputs: Inputs) -> int | None:
    effect = inputs.spec.effect
    if effect.period is None:
        return None
    seconds = inputs._evaluate(effect.period)
    if not MIN_PERIOD <= seconds <= MAX_SECONDS:
        raise UsageError(f"the period of {effect} works out to {seconds:g} s; the least is {MIN_PERIOD} s")
    return to_flicks(seconds)


def _duration(inputs: Inputs) -> int | None:
    duration = inputs.spec.effect.duration
    if duration is None or duration == math.inf:
        return None
    return to_flicks(min(max(0.0, inputs._evaluate(duration)), MAX_SECONDS))


def live_slots(system: AbilitySystem, spec: Spec, magnitude: Magnitude | None) -> list[Slot]:
    """The values that a magnitude follows."""
    found = []
    for capture in captures_of(magnitude):
        actor = spec.source or system if capture.of == "source" else system
        if not capture.snapshot and actor.alive and capture.attribute in actor._attributes.slots:
            found.append(actor._attributes.slots[capture.attribute])
    return found


class ActiveEffect(Result):
    """A spec on a target. It is the handle that `apply` returns, and is safe to use after its removal."""

    __slots__ = (
        "_clock",
        "_cues",
        "_expiry",
        "_fixed",
        "_grants",
        "_heard",
        "_links",
        "_numbers",
        "_origin",
        "_serial",
        "_stage",
        "_tick",
        "effect",
        "inhibited",
        "spec",
        "stacks",
        "target",
    )

    def __init__(self, target: AbilitySystem, spec: Spec, numbers: Numbers, clock: Clock) -> None:
        self.target = target
        self.spec = spec
        self.effect = spec.effect
        self.stacks = 0
        """Zero once the effect is gone."""
        self.inhibited = False
        self._numbers = numbers
        self._clock = clock
        self._serial = 0
        """Its age. The terms of its modifiers are keyed by this and the numbers that follow it."""
        self._stage = OFF
        self._heard = 0
        """What listeners last heard: the stacks, negated if it was inhibited."""
        self._expiry: Timer | None = None
        self._tick: Timer | None = None
        self._origin: Origin | None = None
        self._fixed = False
        """Its magnitudes came from values that this machine cannot read, so they stay as they were sent."""
        self._links: tuple[_Link, ...] = ()
        self._grants: tuple[Grant, ...] = ()
        self._cues: tuple[Cue, ...] = ()

    @property
    def active(self) -> bool:
        """Whether it is still on its target. An inhibited effect is."""
        return self.stacks > 0

    @property
    def source(self) -> AbilitySystem:
        return self.spec.source or self.target

    @property
    def remaining(self) -> float:
        """Seconds until it expires: `gas.INFINITE` if it does not, and 0 once it is gone."""
        if not self.stacks:
            return 0.0
        if self._expiry is None:
            return math.inf
        due: int = self._expiry[0]
        return max(0, due - self._clock.now) / FLICKS

    def __repr__(self) -> str:
        state = "removed" if not self.stacks else f"x{self.stacks}" + " inhibited" * self.inhibited
        return f"<{self.effect.name!r} on {self.target.name}, {state}>"

    def _switch(self) -> None:
        """Step towards on or off, whichever it should be now.

        Each step is noted before anyone hears of it, and the goal is read again after it. So a listener
        can remove or inhibit the effect in the middle: its own call walks back just the steps made.
        """
        target, spec = self.target, self.spec
        while True:
            stage = self._stage
            if self.stacks and not self.inhibited:
                if stage == OFF:
                    self._stage = MODIFYING
                    if self.effect.modifiers:
                        target._attributes.update(self._seat(), spec)
                elif stage == MODIFYING:
                    self._stage = TAGGING
                    self._count_tags(1)
                elif stage == TAGGING:
                    self._stage = GRANTING
                    self._grant()
                elif stage == GRANTING:
                    self._stage = CUEING
                    self._hold_cues()
                else:
                    return
            elif stage == OFF:
                return
            else:
                self._stage = stage - 1
                if stage == CUEING:
                    while self._cues and self._stage < CUEING:
                        cue, self._cues = self._cues[-1], self._cues[:-1]
                        target._cues.release(cue)
                elif stage == GRANTING:
                    while self._grants and self._stage < GRANTING:
                        grant, self._grants = self._grants[-1], self._grants[:-1]
                        target._abilities.withdraw(grant, self)
                elif stage == TAGGING:
                    self._count_tags(-1)
                elif self.effect.modifiers:
                    target._attributes.update(self._seat(), spec)
            spec = self.spec

    def _seat(self) -> list[Slot]:
        """Make the slots' terms agree with this effect, and give the slots that need an update."""
        effect = self.effect
        if effect.period is not None:
            return []
        slots = self.target._attributes.slots
        magnitudes, muted, _, _ = self._numbers
        stacks = self.stacks if self._stage else 0
        touched = []
        for index, modifier in enumerate(effect.modifiers):
            slot = slots.get(modifier.attribute)
            if slot is None:
                continue
            touched.append(slot)
            age, terms = self._serial + index, slot.terms
            if terms is None:
                terms = slot.terms = {}
            if not stacks or muted >> index & 1:
                terms.pop(age, None)
                continue
            out_of_turn = bool(terms) and age not in terms and age < next(reversed(terms))
            terms[age] = (modifier._code, stacked(modifier._code, magnitudes[index], stacks), self)
            if out_of_turn:
                slot.terms = dict(sorted(terms.items()))
        return touched

    def _count_tags(self, by: int) -> None:
        granted = self.spec.granted_tags
        if granted:
            tags = self.target._tags
            tags.count(granted, by)
            if tags.observed:
                tags.announce(granted if by > 0 else granted[::-1])

    def _grant(self) -> None:
        abilities = self.target._abilities
        while self._stage >= GRANTING and len(self._grants) < len(self.effect.granted_abilities):
            grant = abilities.lend(self.effect.granted_abilities[len(self._grants)], self)
            self._grants += (grant,)
            abilities.welcome(grant)

    def _hold_cues(self) -> None:
        effect, magnitudes = self.effect, self._numbers.magnitudes
        while self._stage == CUEING and len(self._cues) < len(effect.cues):
            tag = effect.cues[len(self._cues)]
            cue = self.spec._cue(tag, "add", self.target, magnitudes[0] if magnitudes else 0.0)
            self._cues += (cue,)
            self.target._cues.hold(cue)

    def _link(self) -> None:
        """Follow the live captures, for as long as the effect is on its target."""
        self._unlink()
        if self._fixed:
            return
        effect, target = self.effect, self.target
        links = [_Link(self, None, live_slots(target, self.spec, effect.duration))]
        if effect.period is None:
            for index, modifier in enumerate(effect.modifiers):
                links.append(_Link(self, index, live_slots(target, self.spec, modifier.magnitude)))
        self._links = tuple(link for link in links if link.sources)
        for link in self._links:
            slots, index = target._attributes.slots, link.index
            modified = None if index is None else slots.get(effect.modifiers[index].attribute)
            for source in link.sources:
                graph.link(source, link, modified)

    def _unlink(self) -> None:
        for link in self._links:
            for source in link.sources:
                graph.unlink(source, link)
        self._links = ()


class _Link:
    """Keeps one magnitude of an active effect up to date: a modifier's, or with no index the duration."""

    __slots__ = ("active", "index", "sources")

    def __init__(self, active: ActiveEffect, index: int | None, sources: list[Slot]) -> None:
        self.active = active
        self.index = index
        self.sources = sources

    def follow(self) -> None:
        active, index = self.active, self.index
        target, numbers = active.target, active._numbers
        inputs = Inputs(active.spec, target)
        try:
            if index is None:
                target._effects.stretch(active, _duration(inputs))
            else:
                magnitudes = list(numbers.magnitudes)
                magnitudes[index] = inputs._evaluate(active.effect.modifiers[index].magnitude)
                active._numbers = numbers._replace(magnitudes=tuple(magnitudes))
                active._seat()
        except Exception as error:
            target._runtime.fail(error)
        target._touch()
