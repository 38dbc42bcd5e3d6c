"""The actors of one world, and how they come and go."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import get_args

from gas._base.errors import UsageError, check_choice
from gas._core.abilities.ability import Ability
from gas._core.abilities.container import Abilities, check_ability
from gas._core.actor import Actor, OwningPlayer, Replication
from gas._core.attributes.values import AttributeValues
from gas._core.cues.player import CuePlayer
from gas._core.effects.container import ActiveEffects
from gas._core.listeners import Listeners
from gas._core.peers import Peer
from gas._core.runtime import Runtime
from gas._core.system import AbilitySystem
from gas._core.tags import TagCounts
from gas._definitions.attributes import AttributeSet


class Actors(dict[int, Actor]):
    """The living, by id, oldest first."""

    def __init__(self, runtime: Runtime) -> None:
        self.spawned, self.gained_attributes, self.despawned = Listeners(), Listeners(), Listeners()
        self._spawns_nothing = False
        self.owned: dict[Peer, dict[Actor, None]] = {}
        """On a server, those of each remote player who has any."""
        self._runtime = runtime
        self.entered_view, self.left_view = Listeners(), Listeners()
        self.despawning = Listeners()
        self._doomed: set[Actor] = set()
        """Those of which `despawning` is being told. To despawn one of them again does nothing."""
        self.last_id = 0
        self.choose_id: Callable[[str], int] = lambda name: self.last_id + 1

    def front(self, id: int) -> AbilitySystem | None:
        return self[id].front if id in self else None

    def create(self, id: int, name: str, replication: Replication, peer: Peer | None) -> Actor:
        """An empty actor, which is not yet among the living. One with the id 0 is a stand-in or a trial."""
        actor = Actor(self._runtime, id, name, replication, peer, writable=self._runtime.authority)
        actor.attributes, actor.tags, actor.cues = AttributeValues(actor), TagCounts(actor), CuePlayer(actor)
        actor.effects, actor.abilities = ActiveEffects(actor), Abilities(actor)
        actor.front = AbilitySystem(actor)
        for observer in self._runtime.observers if id else ():
            observer.on_create(actor.front)
        return actor

    def spawn(
        self,
        name: str,
        attributes: Iterable[AttributeSet | type[AttributeSet]],
        abilities: Iterable[type[Ability]],
        replication: Replication,
        peer: Peer | None = None,
        player: OwningPlayer | None = None,
    ) -> AbilitySystem:
        """A passive that starts again after a load gets what it spawned before."""
        runtime, retraced = self._runtime, self._runtime.retraced_spawns
        run = None if runtime.running is None else runtime.running.activation
        if run is not None:
            run.actor.report_call("spawn", name)
        spawned = next((it for it in retraced if it.name == name), None) if retraced else None
        if retraced and spawned is not None:
            retraced.remove(spawned)
        elif self._spawns_nothing:
            spawned = self.stand_in(name)
        if spawned is not None:
            if not spawned.alive and not spawned.attribute_sets:
                spawned._actor.attributes.add(attributes)
            else:
                spawned._actor.attributes.take_plain_state(attributes)
        else:
            spawned = self._spawn(name, attributes, abilities, replication, peer, player).front
        if run is not None and run.began == run.clock.elapsed:
            run.body.spawned += (spawned,)
        return spawned

    def _spawn(
        self,
        name: str,
        attributes: Iterable[AttributeSet | type[AttributeSet]],
        abilities: Iterable[type[Ability]],
        replication: Replication,
        peer: Peer | None,
        player: OwningPlayer | None,
    ) -> Actor:
        if not isinstance(name, str) or not name or not name.isprintable():
            raise UsageError(f"an actor's name is a string of printable characters, not {name!r}")
        check_choice("`replication`", replication, get_args(Replication))
        if not isinstance(attributes, Iterable) or not isinstance(abilities, Iterable):
            raise UsageError("`attributes` and `abilities` are lists, even of one")
        actor = self.create(self.choose_id(name), name, replication, peer)
        actor.player = player
        actor.attributes.add(attributes)
        grants = [actor.abilities.obtain(check_ability(it), None) for it in dict.fromkeys(abilities)]
        for grant in grants:
            grant.given = True
        self.last_id = max(self.last_id, actor.id)
        self[actor.id] = actor
        if peer is not None:
            self.owned.setdefault(peer, {})[actor] = None
        actor.touch()
        errors, earlier = self._runtime.errors, len(self._runtime.errors)
        self._runtime.geometry.sync(actor)
        if len(errors) > earlier:  # the level or the map has no place for it
            self._take_out(actor)
            self._runtime.geometry.remove(actor)
            raise errors.pop(earlier)
        sets = tuple(actor.attributes.sets)
        if self.spawned:
            self.spawned.tell(self._runtime, "on_spawn", actor.front)
        self.tell_gained(actor, sets)
        for grant in grants:
            actor.abilities.welcome(grant)
        return actor

    def tell_gained(self, actor: Actor, sets: Iterable[AttributeSet]) -> None:
        for home in sets if self.gained_attributes else ():
            if actor.alive and home in actor.attributes.sets:  # unless a listener has taken it away
                self.gained_attributes.tell(self._runtime, "on_attributes", home)

    def despawn(self, actor: Actor) -> None:
        if actor in self._doomed:
            return
        if self.despawning and actor.alive:
            self._doomed.add(actor)
            try:
                self.despawning.tell(self._runtime, "on_despawning", actor.front)
            finally:
                self._doomed.remove(actor)
        if self._runtime.outbox is not None and actor.alive:
            self._runtime.outbox.despawning(actor)
        self._take_out(actor)
        self.despawned.tell(self._runtime, "on_despawn", actor.front)
        self._runtime.geometry.remove(actor)

    def _take_out(self, actor: Actor) -> None:
        if actor.in_view:
            self.pop(actor.id, None)
        if actor.peer is not None and actor in (owned := self.owned.get(actor.peer, {})):
            del owned[actor]
            if not owned:
                del self.owned[actor.peer]
        actor.tear_down()

    def stand_in(self, name: str) -> AbilitySystem:
        """A despawned actor, for a reference to one that this world does not have."""
        actor = self.create(0, name, "minimal", None)
        actor.alive = actor.writable = False
        return actor.front

    def as_spawned(self, saved: Iterable[tuple[int, str]]) -> list[AbilitySystem]:
        """For `retracing`, the actors of these ids and names, with a stand-in for each that has despawned."""
        return [self.front(id) or self.stand_in(name) for id, name in saved]

    @contextmanager
    def retracing(self, *, spawns_nothing: bool = False) -> Iterator[list[AbilitySystem]]:
        """Run code again after a load, when what it did the first time is in the save.

        Its writes are skipped, and what it holds is taken up again. Its spawns give the actors in the list.
        With `spawns_nothing`, any other spawn gives a stand-in.
        """
        actors, spawned = tuple(self.values()), list[AbilitySystem]()
        for actor in actors:
            actor.writable = False
        self._runtime.retraced_spawns, self._spawns_nothing = spawned, spawns_nothing
        try:
            yield spawned
        finally:
            self._runtime.retraced_spawns, self._spawns_nothing = None, False
            for actor in actors:
                actor.writable = actor.alive
