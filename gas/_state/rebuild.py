"""Replacing an actor's state, so that listeners hear only the net difference."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping
from operator import attrgetter

from gas._base.clock import Clock, Timer
from gas._base.empty import EMPTY
from gas._core.abilities import triggers
from gas._core.abilities.activation import Activation
from gas._core.abilities.grant import Grant
from gas._core.actor import Actor
from gas._core.attributes import graph
from gas._core.attributes.slot import Slot
from gas._core.attributes.values import announce
from gas._core.effects.active import TAGGING, EffectInstance
from gas._core.keys import Origin
from gas._core.snapshot import Audience, EffectRecord, State
from gas._definitions.attributes import AttributeSet
from gas._definitions.effect import Effect

_SERIAL = attrgetter("serial")


class Rebuild:
    """Make one, `load` a state, replay any predictions, `finish`, and then announce.

    The runtime must be silent from `load` to `finish`. Until then effects keep time on a `clock` of their
    own, which a replay can run through the past without waking any ability.

    With `only`, just those effects are taken off, and the state that is loaded has only effects to put in their place.
    The others stay as they are, so each must be `self_contained`, and the actor's attribute sets must not change.
    """

    def __init__(self, actor: Actor, only: Iterable[EffectInstance] | None = None) -> None:
        self.actor, self._is_whole = actor, only is None
        self.clock = Clock(actor.runtime.fail)
        lifted = actor.effects.active if only is None else _present(only)
        self.timers = {active: (active.expiry, active.tick) for active in lifted}
        """The effects that were taken off, each with its timers."""
        self._clocks = {active: active.clock for active in lifted}
        self._tags = self._count_tags(lifted)
        self._sets = tuple(actor.attributes.sets)
        self._grants = [grant for grant in actor.abilities if grant.usable]
        self._arrived: list[AttributeSet] = []
        self._spread: Iterable[Slot] = ()
        self._effects: list[EffectInstance] = []
        """Those that were put back, and after `finish` those that were replayed too."""
        self._misplaced: list[EffectInstance] = []
        self._stale = actor.effects.lift(lifted)
        if only is None:
            actor.effects.active.clear()

    def load(
        self,
        state: State,
        audience: Audience,
        handles: dict[int, EffectInstance],
        activations: dict[Origin, Activation],
        find_handle: Callable[[EffectRecord], EffectInstance | None] = lambda record: None,
        serials: Mapping[int, int] = EMPTY,
    ) -> None:
        """`handles` and `activations` hold the objects that stand for records, and gain any that are new.

        `serials` has the age of each effect that is older than one which stays.
        """
        actor, attributes, effects = self.actor, self.actor.attributes, self.actor.effects
        if self._is_whole:
            attributes.restore_sets(state, audience)
        actor.abilities.restore_grants(state)
        actor.tags.restore(state, None if self._is_whole else self._tags)
        actor.cues.restore(state)
        for number, record in state.effects.items():
            active = self._stack_like(record) or handles.get(number) or find_handle(record)
            if active is None or active.stacks or active.effect.name != record.spec.effect.name:
                active = EffectInstance(actor, record.spec, record.numbers, self.clock)
            if number in serials and (active not in effects.active or active.serial != serials[number]):
                self._misplaced.append(active)
            effects.restore(record, active, self.clock, audience.owner, serials.get(number))
            handles[number] = active
            self._effects.append(active)
        for active in [each for each in self.timers if not each.stacks]:
            effects.active.pop(active, None)
        actor.abilities.restore_runs(state, handles, activations)
        self._load_values(state, audience)
        self._arrived = [home for home in attributes.sets if home not in self._sets]
        for home in self._arrived:
            for slot in attributes.sets[home]:
                slot.heard = slot.value  # a set that arrives has not changed

    def _load_values(self, state: State, audience: Audience) -> None:
        attributes, stale = self.actor.attributes, None
        if audience.owner and not self._is_whole:
            modified = (each.attribute for active in self._effects for each in active.effect.modifiers)
            stale = {*self._stale, *map(attributes.slots.get, modified)}
        restored = attributes.restore_values(state, stale)
        if audience.owner:
            for active in self._effects:
                if active.effect._captures:
                    active.link()
            self._spread = graph.spread(restored)
        attributes.note_maximums()

    def finish(self, replayed: Iterable[EffectInstance] = ()) -> None:
        """Hand the effects back to the world's clock. A timer that did not move keeps its turn among equals."""
        actor, clock = self.actor, self.actor.runtime.clock
        self._effects = _present({*self._effects, *replayed})
        if any(active.stacks for active in self._misplaced):
            actor.effects.active = dict.fromkeys(sorted(actor.effects.active, key=_SERIAL))
        for active in [each for each in self._effects if each.links]:
            active.refollow()  # its numbers are from before the replay, here and on the actors that it reads
        for active, old_timers in self.timers.items():
            for old, new in zip(old_timers, (active.expiry, active.tick), strict=True):
                if old is not None and (new is None or new.due != old.due):
                    self._clocks[active].cancel(old)
        for active in self._effects:
            if active.clock is self.clock:
                expiry, tick = self.timers.get(active, (None, None))
                active.clock = clock
                active.expiry = _carry_over(active.expiry, expiry, clock)
                active.tick = _carry_over(active.tick, tick, clock)
        actor.abilities.spare = EMPTY
        actor.runtime.geometry.note_move(actor)

    def announce_values(self, cause: str, undone: Container[Slot] = ()) -> None:
        """New sets, and then effects that came or changed, attributes and tags, as in an application."""
        actor = self.actor
        actor.runtime.actors.tell_gained(actor, self._arrived)
        for active in self._effects:
            is_new = active.heard < active.stacks and not active.inhibited
            actor.effects.announce(active, is_restored=True)
            if is_new and active.effect.cancels:  # the server knows nothing of a client's local abilities
                actor.abilities.cancel_tagged(active.effect.cancels, active.effect.name, only_local=True)
        for slot in (*actor.attributes, *self._spread):
            if slot.heard != slot.value:
                announce(slot, "rejection" if slot in undone else cause)
        held = self._count_tags(self._effects)
        if held != self._tags:
            changed = [key for key in {**self._tags, **held} if self._tags.get(key) != held.get(key)]
            actor.tags.announce(tuple(map(actor.runtime.tag, changed)), react=False)

    def announce_ends(self, welcome: Callable[[Grant], object] = triggers.welcome) -> None:
        """Lasting cues, the effects that went, and what follows from changed grants."""
        actor = self.actor
        for place in (*actor.cues.playing, *actor.cues.holders):
            actor.cues.sync(place)
        for active in reversed(self.timers):
            actor.effects.announce(active, is_restored=True)
        if any(home not in actor.attributes.sets for home in self._sets):
            actor.tell_watchers()
        abilities = actor.abilities
        orphans = [each for each in abilities.active if each.local and each.grant not in abilities]
        abilities.end_all(orphans, "revoked")
        abilities.tell_of_grants()
        for grant in abilities:
            if grant not in self._grants and grant.usable:
                welcome(grant)
        if abilities.waiting:
            abilities.retry()

    def _count_tags(self, effects: Iterable[EffectInstance]) -> dict[str, int]:
        """The counts that this rebuild answers for: all, or all but the local and those of the effects that stay."""
        actor = self.actor
        if self._is_whole:
            return dict(actor.tags.held)
        counts = dict(actor.tags.loose)
        held = [active.spec.granted_tags for active in effects if active.stage >= TAGGING]
        held += [run.rules.owned_tags + run.tags for run in actor.abilities.active if not run.local]
        for tags in held:
            for tag in tags:
                counts[tag.key] = counts.get(tag.key, 0) + 1
        return counts

    def _stack_like(self, record: EffectRecord) -> EffectInstance | None:
        """A stack is the same stack whoever began it, so it keeps the handle that the game has."""
        stacking = record.spec.effect.stacking
        for active in self.timers if stacking is not None else ():
            if active.effect == record.spec.effect and stacking is not None:
                if stacking.by == "target" or active.source is record.spec.source:
                    return active
        return None


def self_contained(effect: Effect) -> bool:
    """Whether a rebuild can leave an instance alone: it follows no tag or value, and holds no cue or ability."""
    return not (effect._is_consulted or effect._captures or effect.cues or effect.granted_abilities)


def _present(effects: Iterable[EffectInstance]) -> list[EffectInstance]:
    return sorted([active for active in effects if active.stacks], key=_SERIAL)


def _carry_over(new: Timer | None, old: Timer | None, clock: Clock) -> Timer | None:
    if new is None or new.action is None:
        return new
    if old is not None and old.action is not None:
        return old
    return clock.at(max(new.due, clock.now), new.action, new.argument)
