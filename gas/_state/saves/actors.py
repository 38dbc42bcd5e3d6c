"""The save of one actor. Ids do not outlive a world, so it names other actors, and calls its own None."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import attrs

from gas._base.errors import DataError, UsageError
from gas._core.abilities.activation import Activation
from gas._core.actor import Actor
from gas._core.attributes.graph import refuse_cycles
from gas._core.catalog import Catalog
from gas._core.definitions import relations_in
from gas._core.effects.active import EffectInstance, live_edges
from gas._core.everyone import Everyone
from gas._core.runtime import Runtime
from gas._core.snapshot import State
from gas._core.system import AbilitySystem
from gas._definitions.effect import Effect
from gas._state.codec import expect
from gas._state.saves import unsaved
from gas._state.saves.capture import Saved, capture, lent_effects
from gas._state.saves.format import MAX_BYTES, SaveCodec, refusing, seal, unseal
from gas._state.saves.loading import Load, stop_abilities
from gas._state.saves.reading import read_actor, try_sets
from gas._state.saves.selection import Selection
from gas._state.saves.sources import read_sources, write_sources
from gas._state.saves.writing import write_actor


class ActorCodec(SaveCodec):
    """A `group` is saved and loaded together, and its members go by their places in it."""

    def __init__(self, actor: Actor, catalog: Catalog, group: Sequence[AbilitySystem]) -> None:
        super().__init__(catalog, self._find)
        self._saved, self._group = actor, group
        self._gone: dict[tuple[str, int], AbilitySystem] = {}
        self._numbers: dict[AbilitySystem, int] = {}

    def actor_out(self, actor: AbilitySystem) -> object:
        if actor is self._saved.front:
            return None
        if actor in self._group:
            return self._group.index(actor)
        return [actor.name, actor.id if actor.alive else -self._numbers.setdefault(actor, len(self._numbers))]

    def _find(self, data: Any) -> AbilitySystem | None:
        if data is None:
            return self._saved.front
        if type(data) is int:
            return self._group[data]
        name, id, actors = expect(data[0], str), expect(data[1], int), self._saved.runtime.actors
        named = [actor.front for actor in actors.values() if actor.name == name and id > 0]
        named = [actor for actor in named if actor not in self._group]
        found = next((actor for actor in named if actor.id == id), named[0] if len(named) == 1 else None)
        return found or self._gone.setdefault((name, id), actors.stand_in(name))


def save(actor: Actor, only: Iterable[object] | None = None, on_unsaved: unsaved.OnUnsaved = None) -> bytes:
    runtime = actor.runtime
    check_authority(runtime)
    selection = None if only is None else Selection(runtime, only)
    if selection is None:
        unsaved.report_of_actor(actor, on_unsaved)
    saved = capture(actor, lent_effects(runtime.actors.values()))
    return encode(saved, actor, ActorCodec(actor, Catalog(grows=True), ()), selection)


def encode(saved: Saved, actor: Actor, codec: ActorCodec, selection: Selection | None = None) -> bytes:
    saved = saved if selection is None else attrs.evolve(selection.of(saved), maximums=saved.maximums)
    parts = write_actor(saved, actor, codec)
    parts["timer order"] = [[serial, int(is_period)] for _, serial, is_period in sorted(saved.timers)]
    if saved.sources:
        parts["sources"] = write_sources(saved.sources, codec)
    if saved.place is not None:
        parts["place"] = saved.place
    if saved.life_left is not None and selection is None:
        parts["life span"] = saved.life_left
    if selection is not None:
        parts["only"] = [codec.encode(item) for item in selection.items]
    return seal(parts, MAX_BYTES)


def load(
    actor: Actor,
    data: bytes,
    catalog: Catalog | None,
    *,
    group: Sequence[AbilitySystem] = (),
    keeping: Sequence[object] | None = None,
) -> None:
    """With `keeping`, the actor keeps those definitions and tags, and any attribute, that the save lacks."""
    runtime = actor.runtime
    if not actor.alive or not runtime.authority:
        raise UsageError("only the authority loads a save, into an actor that has not been despawned")
    if not runtime.is_at_rest:
        raise UsageError(
            "a save cannot be loaded from inside an ability or a listener; use a timer: world.after(0, ...)"
        )
    version, body = unseal(data, MAX_BYTES)
    codec = ActorCodec(actor, catalog_for(runtime, catalog, [actor]), group)
    with refusing(has_catalog(runtime, catalog)):
        if "actors" in body:
            raise DataError("it is a whole world's, which `World.load` takes")
        read_sources(body.get("sources", ()), codec)
        saved = read_actor(body, version, actor, codec, runtime.clock.now)
        saved.timers = [(0, expect(serial, int), bool(it)) for serial, it in body["timer order"]]
        if runtime.geometry.scene is not None and ("place" in body or version == 1):
            saved.place = runtime.geometry.scene.read_place(body.get("place"))
        if "only" in body:
            selection = Selection(runtime, [it for it in map(codec.decode, body["only"]) if it is not None])
            present = capture(actor, lent_effects(runtime.actors.values()))
            present.timers.sort()
            saved = attrs.evolve(selection.merge(saved, present), maximums=present.maximums | saved.maximums)
        saved.life_left = max(0, expect(body["life span"], int)) if "life span" in body else None
        if keeping is not None:
            saved = _with_additions(saved, actor, keeping)
        _check_graph(actor, saved.state, try_sets(actor, saved.state))
    with runtime.within(None), runtime.under(None):
        stop_abilities(actor)
        if "only" not in body:
            unsaved.cancel_timers_of_abilities(runtime, actor)
        if actor.alive:  # unless a `finally` block has despawned it
            # What a passive spawned is no part of this save, so where the world lacks it the passive spawns it again.
            if saved.resuming is not None:
                saved.resuming = {
                    id: tuple(it for it in all if it.alive) for id, all in saved.resuming.items()
                }
            # Version 1 records no life span, and nor does a partial save.
            if saved.life_left is not None or (version > 1 and "only" not in body and keeping is None):
                actor.cancel_life_span()
            if saved.life_left is not None:
                actor.despawn_in(saved.life_left)
            auras = _auras_on(actor)
            loading = Load(runtime, {actor: saved}, codec.catalog)
            for _, serial, is_period in saved.timers:
                loading.renew_timer(actor, serial, is_period)
            loading.announce()
            actor.effects.reseat()  # for the effects of actors loaded earlier, which capture from this one
            for run, effect in auras:
                runtime.call(effect, _renew_aura, run, actor, effect)
            loading.tell_abilities()
            (runtime.everyone or Everyone(runtime)).renew(actor.front)


def _auras_on(actor: Actor) -> list[tuple[Activation, Effect]]:
    """What running abilities keep on this actor with `hold_on`. No save holds it, so a load takes it off."""
    return [
        (run, effect)
        for other in actor.runtime.actors.values()
        for run in other.abilities.active
        for (target, effect), loan in run.body.loans.items()
        if target is actor and isinstance(loan, EffectInstance) and loan.active
    ]


def _renew_aura(run: Activation, actor: Actor, effect: Effect) -> None:
    body, pair = run.body, (actor, effect)
    loan = body.loans.get(pair)  # a listener of the load may have ended or renewed the aura
    if actor.alive and isinstance(loan, EffectInstance) and not loan.active:
        loan = run.lend(actor, run.actor.front.make_spec(effect, run.grant.level))
        body.loans = {**body.loans, pair: loan}
        if not body.running:
            body.end_loans([pair])


def _with_additions(saved: Saved, actor: Actor, keeping: Sequence[object]) -> Saved:
    state, present = saved.state, capture(actor, Counter())
    had = [
        *state.sets,
        *(id[0] for id in state.grants),
        *(it.spec.effect for it in state.effects.values()),
        *state.tags,
    ]
    selection = Selection(actor.runtime, [it for it in keeping if it not in had])
    additions = selection.of(present)
    members = {member._original for kind in state.sets for member in kind.members.values()}
    additions.state.bases.update((it, base) for it, base in present.state.bases.items() if it in members)
    additions.resuming, additions.finished = {}, set()  # a new passive starts afresh
    additions.place = saved.place
    additions.state.bases.update(saved.state.bases)
    return selection.merge(additions, saved)


def check_authority(runtime: Runtime) -> None:
    if not runtime.authority:
        raise UsageError("only the authority saves: a client knows too little, and some of that is a guess")


def has_catalog(runtime: Runtime, given: Catalog | None) -> bool:
    return given is not None or (runtime.definitions is not None and runtime.definitions.catalog is not None)


def catalog_for(runtime: Runtime, given: Catalog | None, actors: Iterable[Actor]) -> Catalog:
    """With no catalog given, the world's; or else the definitions that the actors already have."""
    if given is not None and not isinstance(given, Catalog):
        raise UsageError(f"`catalog` takes a gas.Catalog, not a {type(given).__name__}")
    catalog = given or (None if runtime.definitions is None else runtime.definitions.catalog)
    if catalog is None:
        catalog = Catalog()
        for actor in actors:
            effects = (active.effect for active in actor.effects.active)
            catalog.add(*actor.attributes.sets, *actor.front.abilities, *effects)
    relations_in(catalog, runtime.tag)  # an undeclared tag raises now, before anything has changed
    if runtime.geometry.scene is None:
        return catalog
    return Catalog(catalog, *runtime.geometry.scene.definitions(), grows=catalog.grows)


def _check_graph(actor: Actor, state: State, trial: Actor) -> None:
    """Look for a cycle as things will be: without the present effects, and with the sets still to come."""
    lent = [member for member in trial.attributes.slots if member not in actor.attributes.slots]
    actor.attributes.slots.update((member, trial.attributes.slots[member]) for member in lent)
    linked = [active for active in actor.effects.active if active.links]
    for active in linked:
        active.unlink()
    try:
        refuse_cycles([edge for record in state.effects.values() for edge in live_edges(actor, record.spec)])
    finally:
        for member in lent:
            del actor.attributes.slots[member]
        for active in linked:
            active.link()
