"""A lasting effect on an actor: its modifiers, tags, abilities, cues and timers."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from gas._base.clock import FLICKS, Clock, Timer, to_flicks
from gas._base.errors import UsageError
from gas._core.attributes import graph
from gas._core.attributes.slot import Slot
from gas._core.cues.cue import Cue
from gas._core.effects.spec import Inputs, Spec
from gas._core.results import Result
from gas._definitions.effect import MAX_SECONDS, MIN_PERIOD, Numbers
from gas._definitions.formula import stacked
from gas._definitions.magnitudes import Magnitude, captures_of

if TYPE_CHECKING:
    from gas._core.abilities.grant import Grant
    from gas._core.keys import Origin
    from gas._core.system import AbilitySystem

OFF, MODIFYING, TAGGING, GRANTING, CUEING = range(5)
"""How far an effect is switched on. It goes up these steps in order, and down them in reverse."""


def resolve_numbers(system: AbilitySystem, spec: Spec) -> Numbers:
    effect = spec.effect
    inputs = Inputs(spec, system)
    magnitudes = effect._constants or tuple(inputs._evaluate(each.magnitude) for each in effect.modifiers)
    numbers = Numbers(magnitudes, muted_modifiers(system, spec), _duration(inputs), resolve_period(inputs))
    return effect._numbers if numbers == effect._numbers else numbers  # a crowd then reads one copy


def muted_modifiers(system: AbilitySystem, spec: Spec) -> int:
    muted = spec._excluded
    for index, modifier in enumerate(spec.effect.modifiers):
        if modifier.target_tags is not None and not system._tags.shared_satisfy(modifier.target_tags):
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
        actor = spec.source if capture.of == "source" else system
        live = not capture.snapshot and not capture.attribute.meta
        if live and actor.alive and capture.attribute in actor._slots:
            found.append(actor._slots[capture.attribute])
    return found


def live_edges(system: AbilitySystem, spec: Spec) -> list[tuple[Slot, Slot]]:
    """The pairs of a followed and a following value that a lasting effect adds to the graph."""
    modifiers = spec.effect.modifiers if spec.effect.period is None else ()
    return [
        (source, system._slots[modifier.attribute])
        for modifier in modifiers
        if modifier.attribute in system._slots
        for source in live_slots(system, spec, modifier.magnitude)
    ]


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
        "_surplus",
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
        self._surplus = 0
        """Loans of it beyond its stacks."""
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
        return self.spec.source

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
        target, effect = self.target, self.effect
        top = CUEING if effect.cues or effect.granted_abilities else TAGGING
        while True:
            stage = self._stage
            if self.stacks and not self.inhibited:
                if stage >= top:
                    return
                self._stage = step = stage + 1
                by = 1
            elif stage:
                self._stage, step, by = stage - 1, stage, -1
            else:
                return
            if step == MODIFYING:
                if effect.modifiers:
                    target._attributes.update(self._seat(), self.spec)
            elif step == TAGGING:
                granted, tags = self.spec.granted_tags, target._tags
                tags.count(granted, by)
                if tags.observed and granted:
                    tags.announce(granted[::by])
            elif step == GRANTING:
                self._sync_grants()
            else:
                self._sync_cues()

    def _seat(self) -> list[Slot]:
        """Make the slots' terms agree with this effect, and give the slots that need an update."""
        effect = self.effect
        if effect.period is not None:
            return []
        slots = self.target._attributes.slots
        magnitudes, muted, _, _ = self._numbers
        stacks = self.stacks if self._stage else 0
        touched = []
        newest = self.target._runtime.serial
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
            out_of_turn = age < newest and age not in terms and age < max(terms, default=0)
            op, amount = modifier._code, magnitudes[index]
            terms[age] = (op, amount if stacks == 1 else stacked(op, amount, stacks), self)
            if out_of_turn:
                slot.terms = dict(sorted(terms.items()))
        return touched

    def _sync_grants(self) -> None:
        abilities, lent = self.target._abilities, self.effect.granted_abilities
        while len(self._grants) != (len(lent) if self._stage >= GRANTING else 0):
            if self._stage >= GRANTING:
                grant = abilities.lend(lent[len(self._grants)], self)
                self._grants += (grant,)
                abilities.welcome(grant)
            else:
                grant, self._grants = self._grants[-1], self._grants[:-1]
                abilities.withdraw(grant, self)

    def _sync_cues(self) -> None:
        player, tags, magnitudes = self.target._cues, self.effect.cues, self._numbers.magnitudes
        while len(self._cues) != (len(tags) if self._stage == CUEING else 0):
            if self._stage == CUEING:
                cue = self.spec._cue(
                    tags[len(self._cues)], "add", self.target, magnitudes[0] if magnitudes else 0.0
                )
                self._cues += (cue,)
                player.hold(cue)
            else:
                cue, self._cues = self._cues[-1], self._cues[:-1]
                player.release(cue)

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
            slots = target._attributes.slots
            modified = None if link.index is None else slots.get(effect.modifiers[link.index].attribute)
            for source in link.sources:
                graph.link(source, link, modified)

    def _refollow(self) -> None:
        for link in self._links:
            link.follow()
        self.target._attributes.update(self._seat(), self.spec)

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
