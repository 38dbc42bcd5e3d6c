"""The effects on one actor: applying, stacking, inhibiting and removing them."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import attrs

from gas._base.clock import Clock, Timer
from gas._core.actor import Actor
from gas._core.attributes import graph
from gas._core.attributes.slot import Slot
from gas._core.effects import timing
from gas._core.effects.active import (
    OFF,
    ActiveEffect,
    EffectInstance,
    live_edges,
    muted_modifiers,
    resolve_numbers,
)
from gas._core.effects.execute import execute, resolve, tell_components
from gas._core.effects.spec import NO_VALUES, Context, Inputs, Spec
from gas._core.keys import Origin
from gas._core.listeners import OrderedListeners
from gas._core.results import DONE, LEFT_TO_SERVER, Refusal, Result
from gas._core.snapshot import EffectRecord
from gas._definitions.effect import Effect, Numbers
from gas._definitions.tag import Tag
from gas._definitions.tag_query import TagQuery

if TYPE_CHECKING:
    from gas._core.abilities.ability import Ability


EffectEvent: TypeAlias = Literal["apply", "execute", "stack", "inhibit", "resume", "remove"]


@attrs.frozen
class EffectChange:
    """Something that happened to an effect on an actor, as `on_effect` and `wait_effect` report it."""

    kind: EffectEvent
    effect: Effect
    spec: Spec
    handle: ActiveEffect | None
    """The active effect, or None for an execution."""
    stacks: int


def make_spec(
    source: Actor,
    effect: Effect,
    level: float,
    values: Mapping[str, float] = NO_VALUES,
    context: Context | None = None,
    ability: type[Ability] | None = None,
) -> Spec:
    definitions = source.runtime.definitions
    if definitions is not None:
        effect = definitions.effect(effect)
    spec = Spec(effect, source.front, level, values, context, ability)
    if effect._constants is None or effect._captures:
        spec._capture_source()
    return spec


def reads_untold(effect: object, source: Actor, target: Actor) -> bool:
    """On a client, whether the effect captures what only the server knows."""
    if not isinstance(effect, Effect) or not effect._captures:
        return False
    if effect._private and not source.is_local:
        return True
    for capture in effect._captures:
        actor = source if capture.of == "source" else target
        if actor.attributes.is_withheld(capture.attribute) or (capture.effects and not actor.is_local):
            return True
    return False


def matches(spec: Spec, query: TagQuery) -> bool:
    return query.matches(spec.tags + spec.granted_tags)


def immunity_of(guard: Effect, spec: Spec) -> Refusal | None:
    """Whether an active effect refuses a spec. A source that has despawned counts with the tags that it had."""
    to_effect, to_source, source = guard.immune_to, guard.immune_to_source, spec.source._actor
    if (to_effect is None and to_source is None) or (to_effect is not None and not matches(spec, to_effect)):
        return None
    if to_source is None:
        query, tags = to_effect, spec.tags + spec.granted_tags
    else:
        held = source.tags.held if source.alive else source.runtime.last_tags.get(source.front, ())
        query, tags = to_source, tuple(map(source.runtime.tag, held))
        if not (source.tags.shared_satisfy(to_source) if source.alive else to_source.matches(tags)):
            return None
    assert query is not None
    culprits = tuple(tag for tag in tags if any(map(tag.matches, query.tags)))
    blocked = query if to_source is None else f"sources with {query}"
    return Refusal("immune", culprits, f"{guard.name} blocks {blocked}")


@attrs.define(eq=False, repr=False, weakref_slot=False)
class ActiveEffects:
    actor: Actor
    active: dict[EffectInstance, None] = attrs.Factory(dict)
    """Oldest first."""
    reactive: tuple[EffectInstance, ...] = ()
    """Those that depend on the actor's tags, give it an immunity, or block abilities."""
    listeners: OrderedListeners | None = None

    def instances(self, effect: Effect) -> list[EffectInstance]:
        name = effect.name
        return [
            active
            for active in self.active
            if active.effect is effect or (active.effect.name == name and active.effect == effect)
        ]

    def stack_for(self, spec: Spec) -> EffectInstance | None:
        """The instance that an application of this spec would join."""
        stacking = spec.effect.stacking
        if stacking is not None:
            for active in self.instances(spec.effect):
                if (
                    stacking.by == "target"
                    or active.source is spec.source
                    or _stands_for(active.source._actor, spec.source._actor)
                ):
                    return active
        return None

    def check_attributes(self, effect: Effect) -> Refusal | None:
        slots = self.actor.attributes.slots
        for modifier in effect.modifiers:
            if modifier.attribute not in slots and not self.actor.attributes.is_withheld(modifier.attribute):
                return Refusal("missing_attribute", detail=modifier.attribute.name)
        return None

    def apply(self, spec: Spec, checked: bool = True, immunities: bool = True) -> Result:
        """All that can refuse or raise comes before the first change."""
        actor, effect = self.actor, spec.effect
        if effect.modifiers and (missing := self.check_attributes(effect)) is not None:
            return missing
        if effect._captures:
            spec = spec._aimed_at(actor.front)
        if checked and (effect._guarded or self.reactive):
            verdict = self._check(spec, immunities)
            if verdict is not None:
                return verdict
        result = DONE
        if effect.duration is None:
            execute(actor, spec, effect._writes or resolve(actor, spec))
        elif effect._simple:
            result = self.attach(spec, effect._numbers)
        else:
            if effect._captures:
                graph.refuse_cycles(live_edges(actor, spec))
            numbers = resolve_numbers(actor, spec)
            result = self.attach(spec, numbers) if actor.alive else Refusal("despawned")
        if not effect._simple and result:
            self.follow_up(spec, result)
        return result

    def follow_up(self, spec: Spec, applied: Result | None) -> None:
        effect, removes = spec.effect, spec.effect.removes
        if effect.cancels and not (isinstance(applied, EffectInstance) and applied.inhibited):
            self.actor.abilities.cancel_tagged(effect.cancels, effect.name)
        if removes is not None:
            for active in tuple(self.active):
                if active is not applied and matches(active.spec, removes):
                    self.remove(active, None)
        self._chain(spec, effect.on_apply)
        if effect.components:
            tell_components(self.actor, spec, "on_apply")

    def attach(
        self, spec: Spec, numbers: Numbers, active: EffectInstance | None = None, origin: Origin | None = None
    ) -> Result:
        """Add an instance or a stack. A replay passes the handle and the origin that the first run gave it."""
        actor, effect = self.actor, spec.effect
        runtime = actor.runtime
        if effect.stacking is not None and (stack := self.stack_for(spec)) is not None:
            return self._restack(stack, spec, numbers)
        key = runtime.key
        clock = runtime.clock if actor.peer is None else actor.peer.clock_for(effect, runtime)
        if active is None or active.stacks:
            active = EffectInstance(actor, spec, numbers, clock)
        else:
            active.spec, active.numbers, active.clock = spec, numbers, clock
            active.origin, active.fixed = origin, False
        if key is not None:
            active.origin = key.origin_of(effect, actor)
            key.record(actor, self.attach, spec, numbers, active, active.origin)
            key.made(active)
        active.stacks = 1
        active.inhibited = effect.active_if is not None and not actor.tags.shared_satisfy(effect.active_if)
        self.enlist(active)
        if numbers.duration is not None:
            active.expiry = clock.at(clock.now + numbers.duration, timing.expire, active)
        if effect.period is not None:
            timing.restart_period(active)
        if effect._captures:
            active.link()
        self.announce(active)
        active.switch_on()
        if numbers.period is not None and effect.execute_on_apply:
            timing.execute_now(active)
        return active

    def enlist(self, active: EffectInstance) -> None:
        effect = active.effect
        active.serial = self.actor.serial + 1
        self.actor.serial += len(effect.modifiers) or 1
        self.active[active] = None
        if effect._is_consulted:
            self.reactive += (active,)
            self.actor.tags.watched = True

    def remove(self, active: EffectInstance, stacks: int | None) -> None:
        """`drop`, as an operation of the open key."""
        key = self.actor.runtime.key
        if key is not None and active.stacks:
            key.record(self.actor, self.drop, active, stacks)
        self.drop(active, stacks)

    def drop(self, active: EffectInstance, stacks: int | None, expired: bool = False) -> None:
        """Take off some stacks, or with None the whole instance."""
        if not active.stacks:
            return
        if stacks is not None and stacks < active.stacks:
            active.stacks -= stacks
            self._reweigh(active)
            return
        active.stacks = 0
        del self.active[active]
        if active in self.reactive:
            self.reactive = _without(self.reactive, active)
        if active.expiry is not None:
            active.clock.cancel(active.expiry)
            active.expiry = None
        if active.tick is not None:
            timing.set_tick(active, None)
        if active.links:
            active.unlink()
        for activation in self.actor.abilities.active:
            if active in activation.effects:
                activation.effects = _without(activation.effects, active)
        leaving = self.actor.runtime.leaving
        leaving.append(active)
        active.switch_off()
        leaving.pop()
        self.announce(active)
        following = active.effect.on_expire if expired else active.effect.on_remove
        if following or active.effect.components:
            self.actor.react(active.effect.name, self._after_removal, active.spec, following)

    def _after_removal(self, spec: Spec, following: tuple[Effect, ...]) -> None:
        self._chain(spec, following)
        tell_components(self.actor, spec, "on_remove")

    def lift(self, effects: Iterable[EffectInstance]) -> list[Slot]:
        """The first step of a restore, for effects that include all the `reactive`. It gives the slots that they had.

        The instances keep their identity, since a game may hold them as handles, and for now their place in `active`.
        """
        slots = []
        for active in effects:
            active.unlink()
            active.stacks, active.inhibited, active.stage = 0, False, OFF
            active.expiry = active.tick = None
            active.cues = active.grants = ()
            slots += active.seat()
        self.reactive = ()
        return slots

    def restore(
        self, record: EffectRecord, active: EffectInstance, clock: Clock, for_owner: bool, serial: int | None
    ) -> None:
        """Put one effect back, as the newest or with the serial that it had."""
        active.spec, active.numbers, active.clock = record.spec, record.numbers, clock
        active.stacks, active.inhibited = record.stacks, record.inhibited
        active.origin, active.on_timeline, active.fixed = record.origin, record.on_timeline, record.fixed
        if serial is None:
            self.active.pop(active, None)
        self.enlist(active)
        active.serial = serial or active.serial
        if for_owner:
            timing.set_expiry(active, record.end)
            timing.set_tick(active, record.tick)
            if not active.inhibited:
                active.switch_on_quietly(record.revoked)
        else:  # it is only there to be seen: values, tags and cues are sent, and so is its removal
            self.reactive = ()
            active.expiry = None if record.end is None else Timer(record.end, 0, None, None)

    def tear_down(self) -> None:
        """Remove all, the newest first, and finish any removal that the despawn has interrupted."""
        for active in reversed(tuple(self.active)):
            self.drop(active, None)
        for active in [each for each in self.actor.runtime.leaving if each.target is self.actor.front]:
            active.switch_off()
            self.announce(active)

    def end_listeners(self) -> None:
        if self.listeners is not None:
            self.listeners.cancel_all()

    def retime(self, active: EffectInstance, flicks: int | None, relative: bool) -> None:
        """Set the time left, or add to it. With none left, the effect expires at once."""
        if not active.stacks or (relative and active.expiry is None):
            return
        actor, now = self.actor, active.clock.now
        if actor.runtime.key is not None:
            actor.runtime.key.record(actor, self.retime, active, flicks, relative)
        start = active.expiry.due if relative and active.expiry is not None else now
        due = None if flicks is None else start + flicks
        timing.set_expiry(active, due)
        if due is not None and due <= now:
            timing.expire(active, last_period=False)

    def stretch(self, active: EffectInstance, duration: int | None) -> None:
        """A live duration has changed, so the end moves by the same amount."""
        old = active.numbers.duration
        if old is not None and duration is not None and duration != old and active.expiry is not None:
            active.numbers = active.numbers._replace(duration=duration)
            # A charge that waits for others to refill has several durations left, and each one changes.
            due = active.expiry.due
            turns = max(1, -((active.clock.now - due) // old)) if old else 1
            timing.set_expiry(active, due + (duration - old) * turns)

    def respec(self, active: EffectInstance, spec: Spec, numbers: Numbers) -> None:
        """Give a running effect other magnitudes. Its timers stay as they are."""
        if active.stacks:
            key = self.actor.runtime.key
            if key is not None:
                key.record(self.actor, self.respec, active, spec, numbers)
            active.spec = spec
            active.numbers = numbers._replace(duration=active.numbers.duration)
            self._reweigh(active)

    def reseat(self) -> None:
        """This actor's attribute sets came or went, so modifiers and captures must find their slots again."""
        for active in self.touching():
            active.link()
            active.refollow()

    def touching(self) -> list[EffectInstance]:
        """The effects on this actor, and those on others that capture from it."""
        actor = self.actor
        others = (
            it for other in actor.runtime.actors.values() if other is not actor for it in other.effects.active
        )
        return [
            *self.active,
            *(active for active in others if active.source is actor.front and active.effect._captures),
        ]

    def react(self, changed: Iterable[Tag]) -> None:
        keys = {key for tag in changed for key in tag.path}
        for active in self.reactive:
            if not keys.isdisjoint(active.effect._watched):
                self.actor.runtime.call(active.effect, self._reconsider, active)

    def announce(self, active: EffectInstance, is_restored: bool = False) -> None:
        """Tell the trace and listeners how the effect differs from what they last heard."""
        actor = self.actor
        runtime = actor.runtime
        if actor.changed_effects is not None and not is_restored:
            actor.changed_effects[active] = None
        if runtime.outbox is not None:
            runtime.outbox.touch(actor)
        if not runtime.silent:
            old, active.heard = active.heard, -active.stacks if active.inhibited else active.stacks
            if (runtime.observers or self.listeners or actor.abilities.waiting) and old != active.heard:
                self._tell_change(active, old, active.heard)

    def _tell_change(self, active: EffectInstance, old: int, new: int) -> None:
        actor, runtime = self.actor, self.actor.runtime
        kinds: list[EffectEvent] = []
        if abs(old) != abs(new):
            kinds.append("apply" if not old else "stack" if new else "remove")
        if new and (old < 0) != (new < 0):
            kinds.append("inhibit" if new < 0 else "resume")
        for kind in kinds if runtime.observers else ():
            traced: Any = f"effect.{kind}"
            detail = {"stacks": abs(new)} if kind == "stack" or abs(new) > 1 else {}
            runtime.emit(traced, actor, active.effect.name, **detail)
        for kind in kinds:
            if self.listeners and active.heard == new:
                self.tell_listeners(kind, active.spec, active)
        if ("stack" in kinds or active.effect.blocks) and actor.abilities.waiting:
            actor.abilities.retry()

    def tell_listeners(self, kind: EffectEvent, spec: Spec, active: EffectInstance | None) -> None:
        assert self.listeners is not None
        change = EffectChange(kind, spec.effect, spec, active, 0 if active is None else active.stacks)
        self.listeners.post(self.actor.runtime, spec.effect, change)

    def _check(self, spec: Spec, immunities: bool) -> Result | None:
        actor, effect = self.actor, spec.effect
        tags, runtime = actor.tags, actor.runtime
        for active in self.reactive if immunities else ():
            if not active.inhibited and (refusal := immunity_of(active.effect, spec)) is not None:
                if active.effect.on_immune:
                    blocked = copy.copy(spec)
                    # Clients are sent the context, so it must not name an effect that they may not know of.
                    is_secret = runtime.secrets.hides_effect(effect.name, spec.tags + spec.granted_tags)
                    context = spec._context_to_pass_on or Context()
                    blocked._context = attrs.evolve(context, causer=None if is_secret else effect)
                    self._chain(blocked, active.effect.on_immune, immunities=False)
                return refusal
        if effect.apply_if is not None and not tags.shared_satisfy(effect.apply_if):
            return Refusal("apply_if", effect.apply_if.tags, f"needs {effect.apply_if}")
        if effect.remove_if is not None and tags.shared_satisfy(effect.remove_if):
            return Refusal("remove_if", tags.among(effect.remove_if.tags))
        inputs = Inputs(spec, actor.front)
        chance = inputs._evaluate(effect.chance)
        if chance < 1 and not runtime.authority:
            return LEFT_TO_SERVER
        if chance < 1 and runtime.random.random() >= chance:
            return Refusal("chance")
        if effect.check is not None and not runtime.ask(effect, effect.check, inputs):
            return Refusal("check")
        for component in effect.components:
            if not runtime.ask(effect, component.can_apply, inputs):
                return Refusal("check", detail=type(component).__name__)
        return None if actor.alive else Refusal("despawned")

    def _restack(self, active: EffectInstance, spec: Spec, numbers: Numbers) -> Result:
        actor, effect = self.actor, spec.effect
        runtime, stacking = actor.runtime, effect.stacking
        assert stacking is not None
        key = runtime.key
        full = stacking.limit is not None and active.stacks >= stacking.limit
        denied = full and stacking.deny_overflow
        if not denied:
            if key is not None:
                key.record(actor, self.attach, spec, numbers, active)
            if spec.granted_tags is not active.spec.granted_tags:
                spec = copy.copy(spec)
                spec.granted_tags = active.spec.granted_tags  # they are counted, and count once
            active.spec, active.numbers, active.fixed = spec, numbers, False
            active.stacks += not full
            if stacking.refresh:
                clock = runtime.clock if actor.peer is None else actor.peer.clock_for(effect, runtime)
                if clock is not active.clock:
                    timing.move(active, clock)
                timing.restart_duration(active)
            if stacking.reset_period:
                timing.restart_period(active)
            if effect._captures:
                active.link()
            self._reweigh(active)
            if stacking.reset_period and effect.period is not None and effect.execute_on_apply:
                timing.execute_now(active)
        if full and not runtime.silent:
            self._chain(spec, stacking.overflow)
            if stacking.clear_on_overflow:
                self.remove(active, None)
        return Refusal("overflow", detail=f"the limit is {stacking.limit}") if denied else active

    def _reweigh(self, active: EffectInstance) -> None:
        """The stacks or the magnitudes have changed. Values follow before anyone hears of it."""
        runtime, attributes = self.actor.runtime, self.actor.attributes
        slots = active.seat()
        with runtime.silenced():
            attributes.update(slots, active.spec)
        self.announce(active)
        attributes.update(slots, active.spec)

    def _reconsider(self, active: EffectInstance) -> None:
        actor, effect = self.actor, active.effect
        if not active.stacks:
            return
        if effect.remove_if is not None and actor.tags.shared_satisfy(effect.remove_if):
            self.drop(active, None)
            return
        muted = muted_modifiers(actor, active.spec)
        if muted != active.numbers.muted:
            active.numbers = active.numbers._replace(muted=muted)
            active.touch()
            actor.attributes.update(active.seat(), active.spec)
        if not active.stacks or effect.active_if is None:
            return
        if active.inhibited == actor.tags.shared_satisfy(effect.active_if):
            active.inhibited = not active.inhibited
            resumed = not active.inhibited and effect.on_resume != "keep_phase"
            if resumed:
                timing.restart_period(active)
            self.announce(active)
            (active.switch_off if active.inhibited else active.switch_on)()
            if effect.cancels and active.stacks and not active.inhibited and not actor.runtime.silent:
                if actor.writable or actor.runtime.key is not None or actor.reacts_to_an_end:
                    actor.react(effect.name, actor.abilities.cancel_tagged, effect.cancels, effect.name)
            if resumed and effect.on_resume == "execute" and effect.period is not None:
                actor.react(effect.name, timing.execute_now, active)

    def _chain(self, spec: Spec, effects: tuple[Effect, ...], immunities: bool = True) -> None:
        """Apply the effects that another sets off, with its source, level, values and context."""
        actor = self.actor
        runtime = actor.runtime

        def apply(effect: Effect) -> None:
            given = (spec.level, spec.set_by_caller, spec._context_to_pass_on, spec._ability)
            if runtime.authority or not reads_untold(effect, spec.source._actor, actor):
                self.apply(make_spec(spec.source._actor, effect, *given), immunities=immunities)

        for effect in effects:
            if not runtime.silent and (actor.writable or (actor.alive and runtime.key is not None)):
                runtime.call(effect, apply, effect)


def _stands_for(gone: Actor, present: Actor) -> bool:
    """Whether an actor is the same source as one that a save named, or as its player's from before a rejoin."""
    if gone.alive or gone.name != present.name or not gone.runtime.authority:
        return False
    return gone.id == 0 or gone.player_id == present.player_id != ""


def _without(all: tuple[EffectInstance, ...], gone: EffectInstance) -> tuple[EffectInstance, ...]:
    return tuple(each for each in all if each is not gone)
