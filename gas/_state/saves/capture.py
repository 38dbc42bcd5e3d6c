"""What a save keeps of an actor. Running abilities are code in mid-flight, so it leaves out them and what they hold."""

from __future__ import annotations

import copy
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import attrs

from gas._core.abilities import triggers
from gas._core.abilities.activation import Activation
from gas._core.actor import Actor
from gas._core.attributes.slot import FractionSlot
from gas._core.effects.active import EffectInstance
from gas._core.effects.spec import Spec, read
from gas._core.snapshot import EffectRecord, GrantId, State
from gas._core.system import AbilitySystem
from gas._definitions.attributes import Attribute, AttributeSet, Member

EffectTimer: TypeAlias = tuple[int, int, bool]
"""The order in which it fires among those due together, its effect's serial number, and whether it is a period."""


@attrs.define(eq=False, repr=False, weakref_slot=False)
class Saved:
    """Its own state refers to nothing that changes, so it can be encoded later."""

    state: State
    now: int
    """Its effects' times are on a clock that read this."""
    local_tags: dict[str, int]
    timers: list[EffectTimer]
    finished: set[GrantId]
    """The passives and held triggers that have had their run."""
    resuming: dict[GrantId, tuple[AbilitySystem, ...]] | None
    """Those that were running, oldest first, each with what it spawned as it began. Version 1 does not say."""
    sources: dict[AbilitySystem, None] = attrs.Factory(dict)
    """The other actors that its effects may read. They are read when it is encoded, as they are no part of it."""
    maximums: dict[Member[Any], tuple[float, float]] = attrs.Factory(dict)
    """Of each attribute that keeps its fraction, the base and the maximum. What raised that may not be saved."""
    life_left: int | None = None
    place: object = None
    """Where it is, in the terms of the world's `LiveSpace`. With None, a load leaves it where it is."""


def lent_effects(actors: Iterable[Actor]) -> Counter[EffectInstance]:
    """The stacks that these actors' running abilities keep on anyone."""
    loans = (loan for actor in actors for run in actor.abilities.active for loan in run.body.loans.values())
    return Counter(loan for loan in loans if isinstance(loan, EffectInstance))


def capture(
    actor: Actor,
    lent: Counter[EffectInstance],
    *,
    with_space: bool = False,
    on_error: Callable[[AttributeSet, Exception], object] | None = None,
) -> Saved:
    """`with_space` is for a world's save, in which the space saves itself.

    With `on_error`, a set whose `values_to_save` raises is saved with the values that its fields have.
    """
    runtime, now = actor.runtime, actor.runtime.clock.now
    state = State({}, {}, {}, dict(actor.tags.loose), {}, {}, {}, {})
    saved = Saved(state, now, dict(actor.tags.local), [], set(), resuming := {}, {}, {})
    for home, slots in actor.attributes.sets.items():  # defaults too, as the loading game may have others
        state.sets[type(home)], bases = True, state.bases
        for slot in slots:
            if (member := slot.member)._is_saved:
                bases[member._original] = slot.base
            if type(slot) is FractionSlot:
                saved.maximums[member._original] = (slot.base, slot.ceiling.value)
        try:
            if given := home.values_to_save():
                bases.update({field._original: field._check(value) for field, value in given.items()})
        except Exception as error:
            if on_error is None:
                raise
            on_error(home, error)
    actor.abilities.capture_grants(state)
    if actor.life_span is not None:
        saved.life_left = actor.life_span.due - now
    held: list[EffectInstance] = []
    for run in actor.abilities.active:
        held += run.effects
        if starts_by_itself(run):
            resuming[run.grant.ability, run.grant.number] = run.body.spawned
        elif not run.body.delivered:
            _refund(run, state)
            held += run.body.cooldowns
    _capture_effects(saved, actor, held, lent)
    for grants in actor.abilities.grants.values():
        for grant in grants:
            has_run = not grant.armed and (
                grant.rules.passive or (grant.seen and triggers.holds_a_tag(grant))
            )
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
    """A capture with `effects` is kept as it reads, for a loading game whose catalog lacks the source's sets."""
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


def _capture_effects(
    saved: Saved, actor: Actor, held: list[EffectInstance], lent: Counter[EffectInstance]
) -> None:
    """Their times move from the owner's timeline, if they are on that, to the world's clock."""
    front, now, records, timers = actor.front, saved.now, saved.state.effects, saved.timers
    for active in actor.effects.active:
        stacks = active.stacks - held.count(active) - lent.get(active, 0) if held or lent else active.stacks
        if stacks <= 0:
            continue
        serial, spec, end, tick = active.serial, active.spec, None, None
        if (source := spec.source) is not front:
            effect = active.effect
            if effect._captures:
                spec = _with_filtered_values(spec)
            if not effect._simple or effect.on_expire or effect.on_remove:
                saved.sources[source] = None
        if (timer := active.expiry) is not None:
            end = timer.due + now - active.clock.now
            timers.append((timer.order, serial, False))
        if (timer := active.tick) is not None:
            tick = timer.due + now - active.clock.now
            timers.append((timer.order, serial, True))
        revoked = active.revoked if active.grants else 0
        record = (
            spec,
            active.numbers,
            stacks,
            active.inhibited,
            end,
            tick,
            False,
            None,
            False,
            None,
            revoked,
        )
        records[serial] = tuple.__new__(EffectRecord, record)  # its constructor takes three times as long
