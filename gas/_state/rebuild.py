"""Replacing an actor's state, so that listeners hear only the net difference."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable
from typing import TYPE_CHECKING, Any

from gas._base.clock import Clock, Timer
from gas._core.abilities import triggers
from gas._core.abilities.activation import Activation
from gas._core.attributes import graph
from gas._core.attributes.slot import Slot
from gas._core.attributes.values import announce
from gas._core.effects import timing
from gas._core.effects.active import CUEING, OFF, EffectInstance
from gas._core.keys import Origin
from gas._definitions.attributes import Attribute, AttributeSet
from gas._definitions.formula import ADD_FINAL
from gas._state.records import Audience, EffectRecord, State

if TYPE_CHECKING:
    from gas._core.actor import Actor


class Rebuild:
    """Wipes an actor when it is made. Then `load`, replay any predictions, `finish` and announce.

    The runtime must be silent from the wipe to `finish`. Until then effects keep time on a `clock` of their
    own, which a replay can run through the past without waking any ability.
    """

    def __init__(self, actor: Actor) -> None:
        self.actor = actor
        self.clock = Clock(actor.runtime.fail)
        effects, tags, abilities = actor.effects, actor.tags, actor.abilities
        self.timers = {active: (active.expiry, active.tick) for active in effects.active}
        """The effects that were there, each with its timers."""
        self._clocks = {active: active.clock for active in effects.active}
        self._tags = dict(tags.held)
        self._arrived: list[AttributeSet] = []
        self._lost_a_set = False
        self._spread: Iterable[Slot] = ()
        self._grants = [grant for grant in abilities if grant.usable]
        for active in effects.active:
            active.unlink()
            active.stacks, active.inhibited, active.stage = 0, False, OFF
            active.expiry = active.tick = None
            active.cues = active.grants = ()
        effects.active.clear()
        effects.reactive = ()
        for counts in (tags.held, tags.implied, tags.loose):
            counts.clear()
        for key, count in tags.unshared.items():
            tags.count((actor.runtime.tag(key),), count)
        actor.cues.holders = {place: cues for place, cues in actor.cues.holders.items() if place[1]}
        for activation in [each for each in abilities.active if not each.local]:
            del abilities.active[activation]
            activation.present = False
            activation.tags = activation.cues = activation.effects = ()
        abilities.spare = {(grant.ability, grant.number): grant for grant in abilities}
        abilities.grants = {}
        for grant in abilities.spare.values():
            grant.given, grant.lenders = False, ()

    def load(
        self,
        state: State,
        audience: Audience,
        handles: dict[int, EffectInstance],
        activations: dict[Origin, Activation],
        find_handle: Callable[[EffectRecord], EffectInstance | None] = lambda record: None,
    ) -> None:
        """`handles` and `activations` hold the objects that stand for records, and gain any that are new."""
        actor = self.actor
        attributes, tags = actor.attributes, actor.tags
        if state.sets.keys() != {type(home) for home in attributes.sets}:
            self._load_sets(state, audience)
        for slot in attributes:
            slot.terms = None
        for (ability, number), granted in state.grants.items():
            grant = actor.abilities.obtain(ability, granted.source, number)
            grant.level, grant.input, grant.given = granted.level, granted.input, granted.given
            if not actor.runtime.authority:
                if grant.generation not in (-1, granted.generation):
                    grant.instance = None
                grant.generation = granted.generation
        for key, count in state.tags.items():
            tags.count((actor.runtime.tag(key),), count)
        tags.loose.update(state.tags)
        for cue in state.cues.values():
            actor.cues.hold(cue)
        for serial, record in state.effects.items():
            handle = self._stack_like(record) or handles.get(serial) or find_handle(record)
            handles[serial] = self._load_effect(record, handle, audience.derives)
        for grant in actor.abilities if state.effects else ():
            if (kept := state.grants.get((grant.ability, grant.number))) is not None:
                grant.level, grant.input = kept.level, kept.input  # lending it again has reset them
        for origin in state.running:
            self._load_running(state, origin, handles, activations)
        self._load_values(state, audience)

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
        self.actor.abilities.spare = None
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

    def announce_ends(self, finished: Container[tuple[str, int]] = ()) -> None:
        """Lasting cues, the effects that went, and what follows from changed grants.

        `finished` has the name and number of each ability that starts by itself and has run already.
        """
        actor = self.actor
        for place in (*actor.cues.playing, *actor.cues.holders):
            actor.cues.sync(place)
        for active in reversed(self.timers):
            actor.effects.announce(active)
        if self._lost_a_set:
            actor.tell_losses()
        abilities = actor.abilities
        orphans = [each for each in abilities.active if each.local and each.grant not in abilities]
        abilities.end_all(orphans, "revoked")
        for grant in abilities:
            if grant not in self._grants and grant.usable:
                triggers.welcome(grant, finished=(grant.rules.name, grant.number) in finished)
        if abilities.waiting:
            abilities.retry()

    def _load_sets(self, state: State, audience: Audience) -> None:
        attributes = self.actor.attributes
        for home in [home for home in attributes.sets if type(home) not in state.sets]:
            attributes.discard(home)
            self._lost_a_set = True
        kept = set(attributes.sets)
        present = {type(home) for home in kept}
        attributes.add([kind for kind in state.sets if kind not in present], hide_private=not audience.owner)
        self._arrived = [home for home in attributes.sets if home not in kept]

    def _stack_like(self, record: EffectRecord) -> EffectInstance | None:
        """A stack is the same stack whoever began it, so it keeps the handle that the game has."""
        stacking = record.spec.effect.stacking
        for active in self.timers if stacking is not None else ():
            if active.effect == record.spec.effect and stacking is not None:
                if stacking.by == "target" or active.source is record.spec.source:
                    return active
        return None

    def _load_effect(
        self, record: EffectRecord, active: EffectInstance | None, derives: bool
    ) -> EffectInstance:
        actor = self.actor
        if active is None or active.stacks:
            active = EffectInstance(actor, record.spec, record.numbers, self.clock)
        active.spec, active.numbers, active.clock = record.spec, record.numbers, self.clock
        active.stacks, active.inhibited = record.stacks, record.inhibited
        active.origin, active.fixed = record.origin, record.fixed
        if not derives:
            # It is only there to be seen. Values, tags and cues are sent, and so is its removal.
            actor.effects.active[active] = None
            active.expiry = None if record.end is None else Timer(record.end, 0, None, None)
            return active
        actor.effects.enlist(active)
        timing.set_expiry(active, record.end)
        timing.set_tick(active, record.tick)
        if not active.inhibited:
            active.stage = CUEING
            active.seat()
            actor.tags.count(active.spec.granted_tags, 1)
            active.sync_grants()
            for index, grant in enumerate(active.grants):
                if record.revoked >> index & 1:
                    grant.lenders = tuple(pair for pair in grant.lenders if pair[0] is not active)
                    actor.abilities.forget(grant)
            active.sync_cues()
        return active

    def _load_running(
        self,
        state: State,
        origin: Origin,
        handles: dict[int, EffectInstance],
        activations: dict[Origin, Activation],
    ) -> None:
        actor, record = self.actor, state.running[origin]
        ability: Any = origin.definition
        grant = actor.abilities.obtain(ability, None, record.number)
        activation = activations.get(origin)
        if activation is None:
            activation = activations[origin] = Activation(grant)
            activation.id = origin
        activation.grant, activation.present = grant, True
        activation.tags, activation.cues = record.tags, record.cues
        activation.effects = tuple(handles[serial] for serial in record.effects if serial in handles)
        actor.abilities.active[activation] = None
        actor.tags.count(grant.rules.owned_tags + record.tags, 1)
        for cue in record.cues:
            actor.cues.hold(cue)

    def _load_values(self, state: State, audience: Audience) -> None:
        """Bases go in last, so that no clamp sees them with only some of the modifiers."""
        actor = self.actor
        numeric = []
        for slot in actor.attributes:
            member = slot.member
            slot.base = state.bases.get(member._original, member.default)
            slot.value = state.shown.get(member._original, slot.base)
            if slot.value != slot.base:
                slot.terms = {0: (ADD_FINAL, slot.value - slot.base, None)}
            if isinstance(member, Attribute):
                numeric.append(slot)
        if audience.derives:
            for active in actor.effects.active:
                if active.effect._captures:
                    active.link()
            self._spread = graph.spread(numeric)
        for home in self._arrived:
            for slot in actor.attributes.sets[home]:
                slot.heard = slot.value  # a set that arrives has not changed


def _carry_over(new: Timer | None, old: Timer | None, clock: Clock) -> Timer | None:
    if new is None or new.action is None:
        return new
    return (
        old
        if old is not None and old.action is not None
        else clock.at(max(new.due, clock.now), new.action, new.argument)
    )
