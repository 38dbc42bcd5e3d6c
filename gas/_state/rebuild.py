"""Replacing an actor's state, so that listeners hear only the net difference."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable

from gas._base.clock import Clock, Timer
from gas._base.empty import EMPTY
from gas._core.abilities import triggers
from gas._core.abilities.activation import Activation
from gas._core.abilities.grant import Grant
from gas._core.actor import Actor
from gas._core.attributes import graph
from gas._core.attributes.slot import Slot
from gas._core.attributes.values import announce
from gas._core.effects.active import EffectInstance
from gas._core.keys import Origin
from gas._core.snapshot import Audience, EffectRecord, State
from gas._definitions.attributes import Attribute, AttributeSet


class Rebuild:
    """Make one, `load` a state, replay any predictions, `finish`, and then announce.

    The runtime must be silent from `load` to `finish`. Until then effects keep time on a `clock` of their
    own, which a replay can run through the past without waking any ability.
    """

    def __init__(self, actor: Actor) -> None:
        self.actor = actor
        self.clock = Clock(actor.runtime.fail)
        self.timers = {active: (active.expiry, active.tick) for active in actor.effects.active}
        """The effects that were there, each with its timers."""
        self._clocks = {active: active.clock for active in actor.effects.active}
        self._tags = dict(actor.tags.held)
        self._sets = tuple(actor.attributes.sets)
        self._grants = [grant for grant in actor.abilities if grant.usable]
        self._arrived: list[AttributeSet] = []
        self._spread: Iterable[Slot] = ()
        actor.effects.wipe()

    def load(
        self,
        state: State,
        audience: Audience,
        handles: dict[int, EffectInstance],
        activations: dict[Origin, Activation],
        find_handle: Callable[[EffectRecord], EffectInstance | None] = lambda record: None,
    ) -> None:
        """`handles` and `activations` hold the objects that stand for records, and gain any that are new."""
        actor, attributes = self.actor, self.actor.attributes
        attributes.restore_sets(state, audience)
        actor.abilities.restore_grants(state)
        actor.tags.restore(state)
        actor.cues.restore(state)
        for serial, record in state.effects.items():
            handle = self._stack_like(record) or handles.get(serial) or find_handle(record)
            handles[serial] = actor.effects.restore(record, handle, self.clock, audience.derives)
        actor.abilities.restore_runs(state, handles, activations)
        attributes.restore_values(state)
        if audience.derives:
            for active in actor.effects.active:
                if active.effect._captures:
                    active.link()
            self._spread = graph.spread([slot for slot in attributes if isinstance(slot.member, Attribute)])
        self._arrived = [home for home in attributes.sets if home not in self._sets]
        for home in self._arrived:
            for slot in attributes.sets[home]:
                slot.heard = slot.value  # a set that arrives has not changed

    def finish(self) -> None:
        """Hand the effects back to the world's clock. A timer that did not move keeps its turn among equals."""
        clock = self.actor.runtime.clock
        for active in [each for each in self.actor.effects.active if each.links]:
            active.refollow()  # its numbers are from before the replay, here and on the actors that it reads
        for active, old_timers in self.timers.items():
            for old, new in zip(old_timers, (active.expiry, active.tick), strict=True):
                if old is not None and (new is None or new.due != old.due):
                    self._clocks[active].cancel(old)
        for active in self.actor.effects.active:
            expiry, tick = self.timers.get(active, (None, None))
            active.clock = clock
            active.expiry = _carry_over(active.expiry, expiry, clock)
            active.tick = _carry_over(active.tick, tick, clock)
        self.actor.abilities.spare = EMPTY
        self.actor.runtime.geometry.note_move(self.actor)

    def announce_values(self, cause: str, undone: Container[Slot] = ()) -> None:
        """New sets, and then effects that came or changed, attributes and tags, as in an application."""
        actor = self.actor
        actor.runtime.actors.tell_gained(actor, self._arrived)
        for active in tuple(actor.effects.active):
            actor.effects.announce(active)
        for slot in (*actor.attributes, *self._spread):
            if slot.heard != slot.value:
                announce(slot, "rejection" if slot in undone else cause)
        held = actor.tags.held
        changed = [key for key in {**self._tags, **held} if self._tags.get(key) != held.get(key)]
        if changed:
            actor.tags.announce(tuple(map(actor.runtime.tag, changed)), react=False)

    def announce_ends(self, welcome: Callable[[Grant], object] = triggers.welcome) -> None:
        """Lasting cues, the effects that went, and what follows from changed grants."""
        actor = self.actor
        for place in (*actor.cues.playing, *actor.cues.holders):
            actor.cues.sync(place)
        for active in reversed(self.timers):
            actor.effects.announce(active)
        if any(home not in actor.attributes.sets for home in self._sets):
            actor.tell_watchers()
        abilities = actor.abilities
        orphans = [each for each in abilities.active if each.local and each.grant not in abilities]
        abilities.end_all(orphans, "revoked")
        for grant in abilities:
            if grant not in self._grants and grant.usable:
                welcome(grant)
        if abilities.waiting:
            abilities.retry()

    def _stack_like(self, record: EffectRecord) -> EffectInstance | None:
        """A stack is the same stack whoever began it, so it keeps the handle that the game has."""
        stacking = record.spec.effect.stacking
        for active in self.timers if stacking is not None else ():
            if active.effect == record.spec.effect and stacking is not None:
                if stacking.by == "target" or active.source is record.spec.source:
                    return active
        return None


def _carry_over(new: Timer | None, old: Timer | None, clock: Clock) -> Timer | None:
    if new is None or new.action is None:
        return new
    if old is not None and old.action is not None:
        return old
    return clock.at(max(new.due, clock.now), new.action, new.argument)
