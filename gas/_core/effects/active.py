"""A lasting effect on an actor: its modifiers, tags, abilities, cues and timers."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import attrs

from gas._base.clock import FLICKS, Clock, Timer, to_flicks
from gas._base.errors import UsageError
from gas._core.actor import Actor
from gas._core.attributes import graph
from gas._core.attributes.slot import Slot
from gas._core.cues.cue import Cue
from gas._core.effects.spec import Inputs, Spec
from gas._core.keys import Origin
from gas._core.results import Result
from gas._core.snapshot import EffectRecord, Untold
from gas._definitions.effect import MAX_SECONDS, MIN_PERIOD, Effect, Numbers
from gas._definitions.formula import stacked
from gas._definitions.magnitudes import Magnitude, captures_of

if TYPE_CHECKING:
    from gas._core.abilities.grant import Grant
    from gas._core.system import AbilitySystem


OFF, MODIFYING, TAGGING, GRANTING, CUEING = range(5)
"""How far an effect is switched on. It goes up these steps in order, and down them in reverse."""


def resolve_numbers(actor: Actor, spec: Spec) -> Numbers:
    effect = spec.effect
    inputs = Inputs(spec, actor.front)
    magnitudes = effect._constants or tuple(inputs._evaluate(each.magnitude) for each in effect.modifiers)
    numbers = Numbers(magnitudes, muted_modifiers(actor, spec), _duration(inputs), resolve_period(inputs))
    return effect._numbers if numbers == effect._numbers else numbers  # a crowd then reads one copy


def muted_modifiers(actor: Actor, spec: Spec) -> int:
    muted = spec._excluded
    for index, modifier in enumerate(spec.effect.modifiers):
        if modifier.target_tags is not None and not actor.tags.shared_satisfy(modifier.target_tags):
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


def live_slots(actor: Actor, spec: Spec, magnitude: Magnitude | None) -> list[Slot]:
    """The values that a magnitude follows."""
    found = []
    for capture in captures_of(magnitude):
        read = spec.source._actor if capture.of == "source" else actor
        live = not capture.snapshot and not capture.attribute.meta
        if live and read.alive and capture.attribute in read.attributes.slots:
            found.append(read.attributes.slots[capture.attribute])
    return found


def live_edges(actor: Actor, spec: Spec) -> list[tuple[Slot, Slot]]:
    """The pairs of a followed and a following value that a lasting effect adds to the graph."""
    modifiers = spec.effect.modifiers if spec.effect.period is None else ()
    return [
        (source, actor.attributes.slots[modifier.attribute])
        for modifier in modifiers
        if modifier.attribute in actor.attributes.slots
        for source in live_slots(actor, spec, modifier.magnitude)
    ]


class ActiveEffect(Result):
    """A lasting or periodic effect on an actor: the handle that `apply` returns. It is safe to use after removal."""

    __slots__ = ("effect", "inhibited", "spec", "stacks", "target")

    target: AbilitySystem
    """The actor that it is on."""
    spec: Spec
    """The spec that was applied, with its level, context and values."""
    effect: Effect
    stacks: int
    """The number of stacks, which is 0 once the effect is gone."""
    inhibited: bool
    """Whether its `active_if` fails. Its modifiers, tags, abilities and cues are then off, but its time runs."""

    @property
    def active(self) -> bool:
        """Whether it is still on its target. An inhibited effect is."""
        return self.stacks > 0

    @property
    def source(self) -> AbilitySystem:
        """The actor that the effect came from."""
        return self.spec.source

    @property
    def remaining(self) -> float:
        """Seconds until it expires: `gas.INFINITE` if it does not, and 0 once it is gone."""
        raise NotImplementedError

    @property
    def duration(self) -> float:
        """Its whole length in seconds, and never less than `remaining`."""
        raise NotImplementedError

    def __repr__(self) -> str:
        state = "removed" if not self.stacks else f"x{self.stacks}" + " inhibited" * self.inhibited
        return f"<{self.effect.name!r} on {self.target.name}, {state}>"


class EffectInstance(ActiveEffect):
    """Every `ActiveEffect` is one of these. It adds what only the framework may touch."""

    __slots__ = (
        "actor",
        "clock",
        "cues",
        "expiry",
        "fixed",
        "grants",
        "heard",
        "links",
        "numbers",
        "on_timeline",
        "origin",
        "serial",
        "stage",
        "surplus",
        "tick",
    )

    def __init__(self, actor: Actor, spec: Spec, numbers: Numbers, clock: Clock) -> None:
        self.actor, self.target = actor, actor.front
        self.spec, self.effect = spec, spec.effect
        self.stacks, self.inhibited = 0, False
        self.numbers = numbers
        self.clock = clock
        self.serial = 0
        """Its age. The terms of its modifiers are keyed by this and the numbers that follow it."""
        self.stage = OFF
        self.surplus = 0
        """Loans of it beyond its stacks."""
        self.heard = 0
        """What listeners last heard: the stacks, negated if it was inhibited."""
        self.expiry: Timer | None = None
        self.tick: Timer | None = None
        self.origin: Origin | None = None
        self.on_timeline = False
        """On its owner's client, whether the server has said that it keeps the player's time."""
        self.fixed = False
        """Its magnitudes came from values that this machine cannot read, so they stay as they were sent."""
        self.links: tuple[_Link, ...] = ()
        self.grants: tuple[Grant, ...] = ()
        self.cues: tuple[Cue, ...] = ()

    @property
    def remaining(self) -> float:
        if not self.stacks:
            return 0.0
        return math.inf if self.expiry is None else max(0, self.expiry.due - self.clock.now) / FLICKS

    @property
    def duration(self) -> float:
        whole = self.numbers.duration
        return math.inf if whole is None else max(whole / FLICKS, self.remaining)

    @property
    def is_foreseen(self) -> bool:
        """Whether the server and the owner both see it expire at the same moment of the player's timeline."""
        runtime = self.actor.runtime
        if runtime.authority:
            return self.clock is not runtime.clock
        return (self.on_timeline or self.origin is not None) and not self.fixed

    @property
    def revoked(self) -> int:
        """A bit for each ability that it granted and no longer lends."""
        lending = (any(lender is self for lender, _ in grant.lenders) for grant in self.grants)
        return sum(1 << index for index, lends in enumerate(lending) if not lends)

    def touch(self) -> None:
        """Its record may have changed."""
        if self.actor.changed_effects is not None:
            self.actor.changed_effects[self] = None
        self.actor.touch()

    def capture(self, for_owner: bool) -> EffectRecord:
        on_timeline = self.clock is not self.actor.runtime.clock
        origin = self.origin if on_timeline and for_owner else None
        tick = self.tick.due if self.tick and origin and self.effect.predictable else None
        end = self.expiry.due if self.expiry else None
        numbers = self.numbers if for_owner else Untold((), 0, self.numbers.duration, None)
        revoked = self.revoked if self.grants else 0
        return EffectRecord(
            self.spec, numbers, self.stacks, self.inhibited, end, tick, on_timeline, origin, revoked=revoked
        )

    def switch_on_quietly(self, revoked: int) -> None:
        """Take every step at once, in a restore. `revoked` has a bit for each ability that it no longer lends."""
        self.stage = CUEING
        self.seat()
        self.actor.tags.count(self.spec.granted_tags, 1)
        self.sync_grants()
        for index, grant in enumerate(self.grants):
            if revoked >> index & 1:
                grant.lenders = tuple(pair for pair in grant.lenders if pair[0] is not self)
                self.actor.abilities.forget(grant)
        self.sync_cues()

    def switch_on(self) -> None:
        """Go up the steps, unless the effect is gone or inhibited.

        Each step is noted before anyone hears of it. So a listener can remove or inhibit the effect in the
        middle: its own call walks back just the steps made, and leaves none for this call to take.
        """
        effect = self.effect
        if self.inhibited or not self.stacks:
            return
        if self.stage == OFF:
            self.stage = MODIFYING
            if effect.modifiers:
                self.actor.attributes.update(self.seat(), self.spec)
        if self.stage == MODIFYING:
            self.stage = TAGGING
            self.actor.tags.count(self.spec.granted_tags, 1, True)
        if self.stage == TAGGING and (effect.granted_abilities or effect.cues):
            self.stage = GRANTING
            self.sync_grants()
            if self.stage == GRANTING:
                self.stage = CUEING
                self.sync_cues()

    def switch_off(self) -> None:
        """Go down the steps, with the same care. The effect is gone or inhibited."""
        if self.stage > TAGGING:
            if self.stage == CUEING:
                self.stage = GRANTING
                self.sync_cues()
            if self.stage == GRANTING:
                self.stage = TAGGING
                self.sync_grants()
        if self.stage == TAGGING and (not self.stacks or self.inhibited):
            self.stage = MODIFYING
            self.actor.tags.count(self.spec.granted_tags, -1, True)
        if self.stage == MODIFYING:
            self.stage = OFF
            if self.effect.modifiers:
                self.actor.attributes.update(self.seat(), self.spec)

    def seat(self) -> list[Slot]:
        """Make the slots' terms agree with this effect, and give the slots that need an update."""
        effect = self.effect
        if effect.period is not None:
            return []
        slots = self.actor.attributes.slots
        magnitudes, muted = self.numbers.magnitudes, self.numbers.muted
        stacks = self.stacks if self.stage else 0
        touched = []
        newest = self.actor.serial
        for index, modifier in enumerate(effect.modifiers):
            slot = slots.get(modifier.attribute)
            if slot is None:
                continue
            touched.append(slot)
            age, terms = self.serial + index, slot.terms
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

    def sync_grants(self) -> None:
        abilities, lent = self.actor.abilities, self.effect.granted_abilities
        while len(self.grants) != (len(lent) if self.stage >= GRANTING else 0):
            if self.stage >= GRANTING:
                grant = abilities.lend(lent[len(self.grants)], self)
                self.grants += (grant,)
                abilities.welcome(grant)
            else:
                grant, self.grants = self.grants[-1], self.grants[:-1]
                abilities.withdraw(grant, self)

    def sync_cues(self) -> None:
        player, tags, magnitude = self.actor.cues, self.effect.cues, next(iter(self.numbers.magnitudes), 0.0)
        while len(self.cues) != (len(tags) if self.stage == CUEING else 0):
            if self.stage == CUEING:
                cue = self.spec._cue(tags[len(self.cues)], "add", self.target, magnitude)
                self.cues += (cue,)
                player.hold(cue)
            else:
                cue, self.cues = self.cues[-1], self.cues[:-1]
                player.release(cue)

    def link(self) -> None:
        """Follow the live captures, for as long as the effect is on its target."""
        self.unlink()
        if self.fixed:
            return
        effect, target = self.effect, self.actor
        links = [_Link(self, None, live_slots(target, self.spec, effect.duration))]
        if effect.period is None:
            for index, modifier in enumerate(effect.modifiers):
                links.append(_Link(self, index, live_slots(target, self.spec, modifier.magnitude)))
        self.links = tuple(link for link in links if link.sources)
        for link in self.links:
            slots = target.attributes.slots
            modified = None if link.index is None else slots.get(effect.modifiers[link.index].attribute)
            for source in link.sources:
                graph.link(source, link, modified)

    def refollow(self) -> None:
        for link in self.links:
            link.follow()
        self.actor.attributes.update(self.seat(), self.spec)

    def unlink(self) -> None:
        for link in self.links:
            for source in link.sources:
                graph.unlink(source, link)
        self.links = ()


@attrs.define(eq=False, repr=False, weakref_slot=False)
class _Link:
    """Keeps one magnitude of an active effect up to date: a modifier's, or with no index the duration."""

    active: EffectInstance
    index: int | None
    sources: list[Slot]

    def follow(self) -> None:
        active, index = self.active, self.index
        target, numbers = active.actor, active.numbers
        inputs = Inputs(active.spec, target.front)
        try:
            if index is None:
                target.effects.stretch(active, _duration(inputs))
            else:
                magnitudes = list(numbers.magnitudes)
                magnitudes[index] = inputs._evaluate(active.effect.modifiers[index].magnitude)
                active.numbers = numbers._replace(magnitudes=tuple(magnitudes))
                active.seat()
        except Exception as error:
            target.runtime.fail(error)
        active.touch()
