"""Putting saved state in place. All that could refuse has been tried by now."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from gas._core.abilities import triggers
from gas._core.abilities.ability import Ability
from gas._core.abilities.grant import Grant
from gas._core.actor import Actor
from gas._core.attributes.slot import FractionSlot
from gas._core.builds import Build, Builds
from gas._core.catalog import Catalog
from gas._core.definitions import Definitions
from gas._core.effects import timing
from gas._core.effects.active import EffectInstance
from gas._core.runtime import Runtime
from gas._core.scenery import SpaceLoad
from gas._core.snapshot import EVERYTHING
from gas._core.system import AbilitySystem
from gas._definitions.attributes import Attribute
from gas._definitions.formula import ADD, OVERRIDE
from gas._definitions.tag import Tag
from gas._state.rebuild import Rebuild
from gas._state.saves.capture import Saved


def stop_abilities(actor: Actor) -> None:
    abilities, loads = actor.abilities, actor.runtime.loads
    loads[actor.id] = loads.get(actor.id, 0) + 1
    abilities.waiting = ()
    for grant in abilities:
        grant.given, grant.lenders = False, ()  # so that nothing starts again while the old state ends
    for activation in abilities.active:
        activation.effects = ()  # the rebuild takes them off, and sets off nothing
    abilities.end_all(abilities.active, "a save was loaded")


class Load:
    """Of one actor or of all, whose abilities have been stopped. Make it, and call its methods in their order.

    Actors capture from each other and hold effects on each other, so each step is taken for all before the next.
    """

    def __init__(self, runtime: Runtime, saves: Mapping[Actor, Saved], catalog: Catalog) -> None:
        self._runtime, self._saves = runtime, saves
        self._handles: dict[Actor, dict[int, EffectInstance]] = {actor: {} for actor in saves}
        _take_relations(runtime, catalog)
        with runtime.silenced():
            self._rebuilds = {actor: _begin(actor, saved, catalog) for actor, saved in saves.items()}
            for actor, rebuild in self._rebuilds.items():
                rebuild.load(saves[actor].state, EVERYTHING, self._handles[actor], {})
            for actor, rebuild in self._rebuilds.items():
                rebuild.finish()
                for grant in actor.abilities:
                    actor.abilities.forget(grant)  # if what lent it was not saved

    def renew_timer(self, actor: Actor, serial: int, is_period: bool) -> None:
        """Timers due at one moment fire in the order of their creation, so they are made again in that order."""
        active = self._handles[actor].get(serial)
        if active is not None and (timer := active.tick if is_period else active.expiry) is not None:
            (timing.set_tick if is_period else timing.set_expiry)(active, timer.due)

    def announce(
        self, arrived: Iterable[Actor] = (), space: SpaceLoad | None = None, builds: Sequence[Build] = ()
    ) -> None:
        """Tell listeners of the net difference, and start what starts by itself."""
        runtime, saves, scene = self._runtime, self._saves, self._runtime.geometry.scene
        clamped = {actor: _clamped(actor, saved) for actor, saved in saves.items()}
        for actor in saves:
            actor.tags.spelt()
            actor.touch_all()
            if scene is not None and space is None:
                runtime.call("the scene", scene.loaded, actor.front, saves[actor].place)
        if space is not None:
            runtime.call("the scene", space.build)
        if builds:
            Builds.of(runtime).retrace(builds)
        if arrived and runtime.actors.spawned:
            with runtime.actors.retracing():
                for actor in arrived:
                    runtime.actors.spawned.tell(runtime, "on_spawn", actor.front)
        for actor, rebuild in self._rebuilds.items():
            rebuild.announce_values("load")
            for place, holders in tuple(actor.cues.holders.items()):
                if place in actor.cues.holders:
                    actor.cues.resume(holders[0])
        unwelcomed: dict[Grant, None] = {}
        for rebuild in self._rebuilds.values():
            rebuild.announce_ends(welcome=unwelcomed.setdefault)
        self._start_abilities(unwelcomed)
        for actor, writes in clamped.items():
            # Passives have started again, and may have raised a maximum that was missing when the bases went in.
            if writes:
                actor.attributes.write([(it, ADD, amount) for it, amount in writes], "load")
            _restore_fractions(actor, saves[actor])
            # What a running ability held was not saved, and an effect may have depended on it.
            if actor.effects.reactive:
                watched = [key for active in actor.effects.reactive for key in active.effect._watched]
                actor.effects.react(map(Tag, watched))

    def tell_abilities(self) -> None:
        for actor in self._saves:
            for grant in tuple(actor.abilities):
                if grant.ability.after_load is not Ability.after_load and grant.usable and actor.alive:
                    self._runtime.call(grant.rules.name, _after_load, grant)

    def _start_abilities(self, grants: dict[Grant, None]) -> None:
        """Those that were running come first, since they may be what blocks the others."""
        running = [pair for actor in self._saves for pair in self._were_running(actor) if pair[0] in grants]
        if running:
            with self._runtime.actors.retracing() as spawned:
                for grant, actors in running:
                    spawned[:] = actors
                    self._runtime.call(grant.rules.name, triggers.resume, grant)
                    del grants[grant]
        for grant in grants:
            if grant.usable:
                triggers.welcome(grant, (grant.ability, grant.number) in self._saves[grant.actor].finished)

    def _were_running(self, actor: Actor) -> Iterable[tuple[Grant, tuple[AbilitySystem, ...]]]:
        saved, abilities = self._saves[actor], actor.abilities
        if saved.resuming is not None:
            found = ((abilities.numbered(*id), spawned) for id, spawned in saved.resuming.items())
            return [(grant, spawned) for grant, spawned in found if grant is not None]
        # Version 1 does not say. One that could start would have done so before it was saved.
        due = [
            it for it in abilities if triggers.is_due(it) and (it.ability, it.number) not in saved.finished
        ]
        return [(it, ()) for it in due if self._runtime.answer(it.rules.name, _can_start, it)]


def _take_relations(runtime: Runtime, catalog: Catalog) -> None:
    """A world with no catalog of its own plays on by the relations of the one that it loads with."""
    if catalog._relations:
        definitions = runtime.definitions = runtime.definitions or Definitions(runtime.tag, None)
        if definitions.use_relations_of(catalog):
            for grant in (it for actor in runtime.actors.values() for it in actor.abilities):
                grant.rules = definitions.rules(grant.ability)


def _after_load(grant: Grant) -> None:
    (grant.instance or grant.instantiate()).after_load()


def _can_start(grant: Grant) -> bool:
    return grant.actor.abilities.examine(grant) is None


def _begin(actor: Actor, saved: Saved, catalog: Catalog) -> Rebuild:
    tags, tag, state = actor.tags, actor.runtime.tag, saved.state
    tags.spelt()
    had = set(actor.attributes.sets)
    for slot in actor.attributes:
        if slot.member.transient:
            state.bases.setdefault(slot.member._original, slot.base)
    rebuild = Rebuild(actor)
    for key, count in tuple(tags.local.items()):
        tags.change_local(tag(key), -count)
    for key, count in saved.local_tags.items():
        tags.change_local(tag(key), count)
    actor.attributes.restore_sets(state, EVERYTHING)  # now, for the effects on others that capture from it
    for home in actor.attributes.sets.keys() - had:
        home._is_from_a_save = True
    actor.attributes.take_plain_state(catalog._templates.values())
    return rebuild


def _restore_fractions(actor: Actor, saved: Saved) -> None:
    writes: list[Any] = []
    for member, base in saved.state.bases.items():
        if type(slot := actor.attributes.slots.get(member)) is FractionSlot:
            of_base, most = saved.maximums.get(member, (None, 0))
            wanted = base * slot.ceiling.value / most if of_base == base and most else base
            writes += [(member, OVERRIDE, wanted)] if not math.isclose(wanted, slot.base) else []
    if writes:
        actor.attributes.write(writes, "load")


def _clamped(actor: Actor, saved: Saved) -> list[tuple[Attribute, float]]:
    slots = actor.attributes.slots
    return [
        (member, base - slots[member].base)
        for member, base in saved.state.bases.items()
        if isinstance(member, Attribute) and base != slots[member].base
    ]
