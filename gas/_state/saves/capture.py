"""What a save keeps of an actor. Running abilities are code in mid-flight, so it leaves out them and what they hold."""

from __future__ import annotations

import copy
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import attrs

from gas._core.abilities import triggers
from gas._core.abilities.activation import Activation
from gas._core.actor import Actor
from gas._core.effects.active import EffectInstance
from gas._core.effects.spec import Spec, read
from gas._core.snapshot import EVERYTHING, GrantId, State
from gas._core.system import AbilitySystem
from gas._definitions.attributes import Attribute

LastValues: TypeAlias = dict[Attribute, tuple[float, float]]
"""The base and the current value of each attribute of an effect's source, for a world that lacks that actor."""


class EffectTimer(NamedTuple):
    order: int
    """Timers that fall due together fire in this order."""
    serial: int
    is_period: bool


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
    place: object = None
    """Where it is, in the terms of the world's `LiveSpace`. With None, a load leaves it where it is."""


def lent_effects(actors: Iterable[Actor]) -> Counter[EffectInstance]:
    """The stacks that these actors' running abilities keep on anyone."""
    loans = (loan for actor in actors for run in actor.abilities.active for loan in run.body.loans.values())
    return Counter(loan for loan in loans if isinstance(loan, EffectInstance))


def capture(actor: Actor, lent: Counter[EffectInstance], *, with_space: bool = False) -> Saved:
    """`with_space` is for a world's save, in which the space saves itself."""
    runtime, now = actor.runtime, actor.runtime.clock.now
    state = actor.capture(EVERYTHING, defaults=True)
    state.running.clear()
    for member in [member for member in state.bases if member.transient]:
        del state.bases[member]
    saved = Saved(state, now, dict(actor.tags.local), [], set(), resuming := {})
    held: list[EffectInstance] = []
    for run in actor.abilities.active:
        held += run.effects
        if starts_by_itself(run):
            resuming[run.grant.ability, run.grant.number] = run.body.spawned
        elif not run.body.delivered:
            _refund(run, state)
            held += run.body.cooldowns
    for active in actor.effects.active:
        _capture_effect(saved, active, active.stacks - held.count(active) - lent.get(active, 0))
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


def _capture_effect(saved: Saved, active: EffectInstance, stacks: int) -> None:
    effects, serial, expiry, tick = saved.state.effects, active.serial, active.expiry, active.tick
    if stacks < 1:
        del effects[serial]
        return
    record, source = effects[serial], active.source
    if stacks != active.stacks or record.on_timeline:
        shift = saved.now - active.clock.now
        end, next_period = (None if timer is None else timer.due + shift for timer in (expiry, tick))
        effects[serial] = record = record._replace(
            stacks=stacks, end=end, tick=next_period, on_timeline=False, origin=None
        )
    elif tick is not None:
        effects[serial] = record = record._replace(tick=tick.due)
    if source is not active.target and _may_read_source(active.spec):
        effects[serial] = record._replace(spec=_with_last_values(active.spec))
        if source not in saved.sources:
            slots = (it for it in source._actor.attributes if isinstance(it.member, Attribute))
            saved.sources[source] = {it.member._original: (it.base, it.value) for it in slots}  # type: ignore[misc]
    if expiry is not None:
        saved.timers.append(EffectTimer(expiry.order, serial, False))
    if tick is not None:
        saved.timers.append(EffectTimer(tick.order, serial, True))


def _may_read_source(spec: Spec) -> bool:
    effect = spec.effect
    return not effect._simple or bool(effect.on_expire or effect.on_remove)


def _with_last_values(spec: Spec) -> Spec:
    """These are kept even where the loading game's catalog lacks the source's attribute sets."""
    spec, source = copy.copy(spec), spec.source
    live = (each for each in spec.effect._captures if each.of == "source" and not each.snapshot)
    last = {each._label: read(source, each) for each in live if each.attribute in source._slots}
    spec._snapshots = {**spec._snapshots, **last}
    return spec
