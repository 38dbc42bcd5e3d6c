"""The save of a whole world: its actors under their ids, its time, its generator, and the order of its timers."""

from __future__ import annotations

import copy
import gc
from collections.abc import Iterator
from contextlib import contextmanager
from random import Random
from typing import Any, get_args

from gas._base.errors import DataError, UsageError
from gas._core.actor import Actor, Replication
from gas._core.attributes.graph import refuse_cycles
from gas._core.builds import Build, Builds
from gas._core.catalog import Catalog
from gas._core.effects.active import live_edges
from gas._core.everyone import Everyone, Terms
from gas._core.runtime import MAX_DEPTH, Runtime
from gas._core.scenery import SpaceLoad
from gas._core.system import AbilitySystem
from gas._state.codec import expect
from gas._state.saves import unsaved
from gas._state.saves.actors import catalog_for, check_authority, has_catalog
from gas._state.saves.capture import Saved, capture, lent_effects
from gas._state.saves.format import MAX_WORLD_BYTES, SaveCodec, refusing, seal, unseal
from gas._state.saves.loading import Load, stop_abilities
from gas._state.saves.reading import read_actor, try_sets
from gas._state.saves.sources import read_sources, write_sources
from gas._state.saves.writing import write_actor

_EXPIRY, _PERIOD, _LIFE_SPAN = range(3)
"""A timer is [actor, kind, effect's serial number], or for a life span [actor, kind, time left]."""


class _WorldCodec(SaveCodec):
    """A living actor is its id, and one that has despawned is [name, number]."""

    def __init__(self, runtime: Runtime, catalog: Catalog) -> None:
        super().__init__(catalog, self._find)
        self.actors: dict[int, Actor] = {}
        self._runtime = runtime
        self._gone: dict[object, AbilitySystem] = {}
        self.despawned: dict[AbilitySystem, int] = {}
        """Those that have been written, with their numbers."""

    def actor_out(self, actor: AbilitySystem) -> object:
        return (
            actor.id if actor.alive else [actor.name, self.despawned.setdefault(actor, len(self.despawned))]
        )

    def _find(self, data: Any) -> AbilitySystem:
        if type(data) is int:
            return self.actors[data].front
        if data not in self._gone:
            self._gone[data] = self._runtime.actors.stand_in(expect(data[0], str))
        return self._gone[data]


@contextmanager
def _uncollected() -> Iterator[None]:
    """A save or a load makes many objects and no garbage, and the cycle collector would scan them again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_uncollected()
def save(runtime: Runtime, remainder: float, on_unsaved: unsaved.OnUnsaved) -> bytes:
    check_authority(runtime)
    if not runtime.is_at_rest:
        raise UsageError(
            "a world cannot be saved from inside an ability or a listener; use a timer: world.after(0, ...)"
        )
    builds = [] if runtime.builds is None else runtime.builds.living()
    unlisted = {it.kind: it for it in builds if it.kind not in Builds.of(runtime).builders}
    losses = [
        f"the listeners of {it.actors[0][1]}, until the world's level or map is given the placeable {kind!r}"
        for kind, it in unlisted.items()
    ]
    unsaved.report(losses + unsaved.pending_timers(runtime), runtime.actors.values(), on_unsaved)
    codec = _WorldCodec(runtime, Catalog(grows=True))
    lent, now = lent_effects(runtime.actors.values()), runtime.clock.now
    actors: list[object] = []
    timers: list[tuple[int, ...]] = []
    for actor in runtime.actors.values():
        saved = capture(actor, lent, with_space=True)
        actors.append([actor.id, actor.name, actor.replication, write_actor(saved, actor, codec)])
        timers += [(order, actor.id, int(is_period), serial) for order, serial, is_period in saved.timers]
        if (timer := actor.life_span) is not None:
            timers.append((timer.order, actor.id, _LIFE_SPAN, timer.due - now))
    parts: dict[str, object] = {
        "time": [now, remainder],
        "random": runtime.random.getstate(),
        "last id": runtime.actors.last_id,
        "actors": actors,
        "timers": [timer[1:] for timer in sorted(timers)],
    }
    if runtime.everyone is not None and runtime.everyone.gifts:
        parts["everyone"] = [codec.encode((gift, *terms)) for gift, terms in runtime.everyone.gifts.items()]
    if runtime.geometry.scene is not None:
        parts["space"] = runtime.geometry.scene.save(codec.encode)
    if builds := [it for it in builds if it.kind not in unlisted]:
        parts["builds"] = [[it.kind, codec.encode(it.arguments), it.actors] for it in builds]
    # Last, since a missile or a context may be all that refers to one.
    parts["sources"] = write_sources(codec.despawned, codec)
    return seal(parts, MAX_WORLD_BYTES)


def _read_space(runtime: Runtime, body: Any, codec: _WorldCodec) -> SpaceLoad | None:
    scene = runtime.geometry.scene
    if (scene is None) == ("space" in body):
        has = "a level or a map" if scene is None else "no level or map"
        raise DataError(f"it is of a world with {has}, unlike this one; give both worlds the same `space`")
    return (
        None if scene is None else scene.read(body["space"], {it[0] for it in body["actors"]}, codec.decode)
    )


class _Reading:
    """A world's save, decoded and tried. It uses a present actor that has the id and the name of a saved one."""

    def __init__(self, runtime: Runtime, body: Any, version: int, catalog: Catalog) -> None:
        if "actors" not in body:
            raise DataError("it is one actor's, which `actor.load` takes")
        codec = _WorldCodec(runtime, catalog)
        self.now, self.remainder = expect(body["time"][0], int), expect(body["time"][1], float)
        self.last_id, self.random = expect(body["last id"], int), Random()
        self.random.setstate(body["random"])
        self.space = space = _read_space(runtime, body, codec)
        for id, name, replication, _ in body["actors"]:
            if (
                not 0 < expect(id, int) <= self.last_id
                or id in codec.actors
                or replication not in get_args(Replication)
            ):
                raise DataError(f"the actor {expect(name, str)[:40]!r} is malformed")
            known = runtime.actors.get(id)
            if (
                known is None
                or (known.name, known.replication) != (name, replication)
                or (space is not None and not space.keeps(known.front))
            ):
                known = runtime.actors.create(id, expect(name, str), replication, None)
            codec.actors[id] = known
        self.builds = self._read_builds(runtime, body.get("builds", ()), codec)
        read_sources(body["sources"], codec)
        self.saves: dict[Actor, Saved] = {}
        tried = set[object]()
        for actor, (*_, parts) in zip(codec.actors.values(), body["actors"], strict=True):
            self.saves[actor] = saved = read_actor(parts, version, actor, codec, self.now)
            if (shape := (*saved.state.sets, *saved.state.bases)) not in tried:
                tried.add(shape)
                try_sets(actor, saved.state)
        self.timers = [
            (codec.actors[id], expect(kind, int), expect(n, int)) for id, kind, n in body["timers"]
        ]
        gifts = map(codec.decode, body.get("everyone", ()))
        self.gifts = {
            gift: Terms(expect(level, float, int), having)
            for gift, level, having in gifts
            if gift is not None
        }
        self._check_graph()
        if space is not None:
            space.complete({actor.front: saved.state for actor, saved in self.saves.items()}, self.now)

    def _read_builds(self, runtime: Runtime, data: Any, codec: _WorldCodec) -> list[Build]:
        """Those to run again, because this world lacks one of their actors. The rest of those are replaced too."""
        lacking = []
        for kind, arguments, spawned in data:
            builds = Builds.of(runtime)
            actors = tuple((expect(id, int), expect(name, str)) for id, name in spawned)
            living = [codec.actors[id] for id, _ in actors if id in codec.actors]
            present = [builds.by_actor.get(it.front) for it in living]
            is_intact = all(it is not None and (it.kind, it.actors) == (kind, actors) for it in present)
            if kind in builds.builders and not is_intact:
                lacking.append((kind, arguments, actors))
                for it in living:
                    codec.actors[it.id] = runtime.actors.create(it.id, it.name, it.replication, None)
        return [Build(kind, expect(codec.decode(it), tuple), actors) for kind, it, actors in lacking]

    def _check_graph(self) -> None:
        """Look for a cycle of live captures among trial actors."""
        trials: dict[Actor, Actor] = {}

        def trial(actor: Actor) -> Actor:
            if actor not in trials:
                trials[actor] = try_sets(actor, self.saves[actor].state) if actor in self.saves else actor
            return trials[actor]

        edges = []
        for actor, saved in self.saves.items():
            for record in saved.state.effects.values():
                if any(not each.snapshot for each in record.spec.effect._captures):
                    spec = copy.copy(record.spec)
                    spec.source = trial(spec.source._actor).front
                    edges += live_edges(trial(actor), spec)
        refuse_cycles(edges)


@_uncollected()
def load(runtime: Runtime, data: bytes, catalog: Catalog | None) -> float:
    """It gives what the last step of the clock had left over."""
    if runtime.encode is not None:
        raise UsageError("a server's or a client's world cannot be replaced; load its actors one by one")
    if runtime.chain:
        raise UsageError("a world cannot be loaded from inside an ability or a callback")
    (version, body), actors, clock = unseal(data, MAX_WORLD_BYTES), runtime.actors, runtime.clock
    is_given, catalog = has_catalog(runtime, catalog), catalog_for(runtime, catalog, actors.values())
    for _ in range(MAX_DEPTH):  # again if a listener has despawned an actor that was to stay
        with refusing(is_given):
            read = _Reading(runtime, body, version, catalog)
        if _clear(runtime, read.saves):
            break
    clock.skip(read.now - clock.now)
    arrived = [actor for actor in read.saves if actor.id not in actors]
    actors.clear()
    actors.update((actor.id, actor) for actor in read.saves)
    actors.last_id = read.last_id
    if read.gifts or runtime.everyone is not None:
        Everyone.of(runtime).gifts = {}  # the saved actors have theirs
    loading = Load(runtime, read.saves, catalog)
    for actor, kind, number in read.timers:
        if kind == _LIFE_SPAN:
            actor.despawn_in(max(0, number))
        else:
            loading.renew_timer(actor, number, kind == _PERIOD)
    loading.announce(arrived, read.space, read.builds)
    if runtime.everyone is not None:
        runtime.everyone.gifts |= read.gifts
    if read.space is not None:
        read.space.finish()
    loading.tell_abilities()
    runtime.random.setstate(read.random.getstate())  # last, as a passive may roll when it starts again
    return float(read.remainder)


def _clear(runtime: Runtime, staying: dict[Actor, Saved]) -> bool:
    """End the present game, and say whether those who were to stay are still alive."""
    actors = runtime.actors
    for actor in tuple(actors.values()):
        stop_abilities(actor)
    for _ in range(MAX_DEPTH):  # a listener may spawn more, such as loot
        leaving = [actor for actor in actors.values() if actor not in staying]
        if not leaving:
            break
        for actor in leaving:
            if actor.alive:
                actors.despawn(actor)
    unsaved.cancel_timers_of_abilities(runtime)
    for actor in staying:
        actor.cancel_life_span()
    return all(actor.alive for actor in staying)
