"""What a save keeps of an actor. Running abilities are code in mid-flight, so it leaves out them and what they hold."""

from __future__ import annotations

import copy
from collections import Counter
from collections.abc import Iterable
from operator import attrgetter
from typing import Any, TypeAlias

import attrs

from gas._core.abilities import triggers
from gas._core.abilities.activation import Activation
from gas._core.actor import Actor
from gas._core.attributes.slot import FractionSlot
from gas._core.effects.active import EffectInstance
from gas._core.effects.spec import Spec, read
from gas._core.snapshot import EVERYTHING, EffectRecord, GrantId, State
from gas._core.system import AbilitySystem
from gas._definitions.attributes import Attribute, Member

LastValues: TypeAlias = tuple[tuple[Member[Any], ...], tuple[Any, ...], tuple[Any, ...]]
"""The members of an effect's source, their bases and their current values, for a world that lacks that actor."""
EffectTimer: TypeAlias = tuple[int, int, bool]
"""The order in which it fires among those due together, its effect's serial number, and whether it is a period."""

_BASE, _VALUE = attrgetter("base"), attrgetter("value")


@attrs.define(eq=False, repr=False, weakref_slot=False)
class Saved:
    """It refers to nothing that changes, so it can be encoded later."""

    state: State
    now: int
    """Its effects' times are on a clock that read this."""
    local_tags: dict[str, int]
    timers: list[EffectTimer]
    finished: set[GrantId]
    """The passives and held triggers that have had their run."""
    resuming: dict[GrantId, tuple[AbilitySystem, ...]] | None
    """Those that were running, oldest first, each with what it spawned as it began. Version 1 does not say."""
    sources: dict[AbilitySystem, LastValues] = attrs.Factory(dict)
    maximums: dict[Member[Any], tuple[float, float]] = attrs.Factory(dict)
    """Of each attribute that keeps its fraction, the base and the maximum. What raised that may not be saved."""
    life_left: int | None = None
    place: object = None
    """Where it is, in the terms of the world's `LiveSpace`. With None, a load leaves it where it is."""


def lent_effects(actors: Iterable[Actor]) -> Counter[EffectInstance]:
    """The stacks that these actors' running abilities keep on anyone."""
    loans = (loan for actor in actors for run in actor.abilities.active for loan in run.body.loans.values())
    return Counter(loan for loan in loans if isinstance(loan, EffectInstance))


def capture(actor: Actor, lent: Counter[EffectInstance], *, with_space: bool = False) -> Saved:
    """`with_space` is for a world's save, in which the space saves itself."""
    runtime, now = actor.runtime, actor.runtime.clock.now
    state = State.empty()
    for home, slots in actor.attributes.sets.items():  # defaults too, as the loading game may have others
        state.sets[type(home)] = True
        for slot in slots:
            if (member := slot.member)._is_saved:
                state.bases[member._original] = slot.base
        for field, value in home.values_to_save().items():
            state.bases[field._original] = field._check(value)
    actor.abilities.capture_grants(state)
    actor.abilities.capture_runs(state)
    actor.tags.capture(state, EVERYTHING)
    state.running.clear()
    saved = Saved(state, now, dict(actor.tags.local), [], set(), resuming := {})
    saved.life_left = None if actor.life_span is None else actor.life_span.due - now
    for slot in [it for it in actor.attributes.slots.values() if type(it) is FractionSlot]:
        saved.maximums[slot.member._original] = (slot.base, slot.ceiling.value)
    held: list[EffectInstance] = []
    for run in actor.abilities.active:
        held += run.effects
        if starts_by_itself(run):
            resuming[run.grant.ability, run.grant.number] = run.body.spawned
        elif not run.body.delivered:
            _refund(run, state)
            held += run.body.cooldowns
    for active in actor.effects.active:
        if (stacks := active.stacks - held.count(active) - lent.get(active, 0)) > 0:
            _capture_effect(saved, active, stacks)
    for grant in actor.abilities:
        has_run = not grant.armed and (grant.rules.passive or triggers.holds_a_tag(grant))
        if has_run and (grant.ability, grant.number) not in resuming:
            saved.finished.add((grant.ability, grant.number))
    if runtime.geometry.scene is not None and not with_space:
        runtime.geometry.scene.omit(actor.front, state)
        saved.place = runtime.geometry.scene.place_of(actor.front)
    return saved


def starts_by_itself(run: Activation) -> bool:
    """Whether a load starts it again."""
    return run.grant.usable and (run.rules.passive or triggers.holds_a_tag(run.grant))


def _refund(run: Activation, state: State) -> None:
    for member, before, after in reversed(run.body.payments):
        if member in state.bases and isinstance(member, Attribute):
            state.bases[member] += before - after
        elif member in state.bases and state.bases[member] == after:
            state.bases[member] = before


def _with_filtered_values(spec: Spec) -> Spec:
    """A source's last values do not say which effects made them up, so a capture with `effects` is kept as it reads."""
    source = spec.source
    values = {
        it._label: read(source, it)
        for it in spec.effect._captures
        if it.effects is not None and it.of == "source" and not it.snapshot and it.attribute in source._slots
    }
    if values:
        spec = copy.copy(spec)
        # A source that an earlier load lacked has only what that save kept.
        spec._snapshots = {**spec._snapshots, **values} if source.alive else {**values, **spec._snapshots}
    return spec


def _capture_effect(saved: Saved, active: EffectInstance, stacks: int) -> None:
    """Its times move from its owner's timeline, if they are on that, to the world's clock."""
    serial, spec, effect, shift = active.serial, active.spec, active.effect, saved.now - active.clock.now
    end = tick = None
    if effect._captures and spec.source is not active.target:
        spec = _with_filtered_values(spec)
    if (timer := active.expiry) is not None:
        end = timer.due + shift
        saved.timers.append((timer.order, serial, False))
    if (timer := active.tick) is not None:
        tick = timer.due + shift
        saved.timers.append((timer.order, serial, True))
    revoked = active.revoked if active.grants else 0
    record = (spec, active.numbers, stacks, active.inhibited, end, tick, False, None, False, None, revoked)
    saved.state.effects[serial] = EffectRecord._make(record)
    source, may_read_source = spec.source, not effect._simple or effect.on_expire or effect.on_remove
    if may_read_source and source is not active.target and source not in saved.sources:
        slots = source._slots
        saved.sources[source] = (
            tuple(slots),
            tuple(map(_BASE, slots.values())),
            tuple(map(_VALUE, slots.values())),
        )
