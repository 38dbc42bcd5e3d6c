"""A scenario's players and actors: what each starts with, and finding each in a running lab."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import attrs

from gas._base.errors import UsageError, suggest
from gas._core.abilities.ability import Ability
from gas._core.abilities.sets import AbilitySet
from gas._core.system import AbilitySystem
from gas._definitions.attributes import AttributeSet
from gas._definitions.visibility import Team
from gas.lab.actors import LabActor, LabPlayer
from gas.lab.lab import Lab, simulation_of
from gas.lab.network import Network
from gas.lab.scenario.game import Game
from gas.lab.scenario.levels import Absent
from gas.lab.scenario.model import Player
from gas.lab.scenario.values import Values
from gas.lab.sightings import Told


class Loadout(NamedTuple):
    """What one actor starts with."""

    attributes: Sequence[AttributeSet | type[AttributeSet]]
    abilities: list[type[Ability]]
    sets: list[AbilitySet]


def read_loadouts(game: Game) -> dict[str, Loadout]:
    """Resolve the names under each of the file's `players` and `actors`."""
    loadouts = {}
    for name, actor in game.scenario.all_actors.items():
        place, sets = game.scenario.place_of(name), game.starting_sets(name)
        starting: dict[type[AttributeSet], dict[str, Any]] = {kind: {} for kind in sets}
        for member, value, where in game.members(name, actor.values, place / "values"):
            declared_in = member._declared_in
            home = next((kind for kind in starting if issubclass(kind, declared_in)), None)
            if home is None:
                raise where.error(f"{name} has no {declared_in.__name__}; list it under `attributes`")
            starting[home][member.field] = Values(game).of_member(member, value, where)
        if actor.team is not None:
            team = starting[next(kind for kind in starting if issubclass(kind, Team))]
            if team.setdefault("side", actor.team) != actor.team:
                raise (place / "team").error(f"`values` gives another side, {team['side']!r}")
        if actor.position is not None:
            walker = game.need_scenery(place / "position")._body
            home = next(kind for kind in starting if issubclass(kind, walker))
            with place / "position":
                starting[home] |= walker(position=actor.position)._starting
        abilities = [
            game.find("ability", ability, place / "abilities" / number)
            for number, ability in enumerate(actor.abilities)
        ]
        attributes = [_starting_with(kind, sets[kind], values) for kind, values in starting.items()]
        loadouts[name] = Loadout(attributes, abilities, game.ability_sets(name))
    return loadouts


def _starting_with(
    kind: type[AttributeSet], given: AttributeSet | None, values: dict[str, Any]
) -> AttributeSet:
    if given is None:
        try:
            return kind(**values)
        except TypeError:  # its `__init__` takes other arguments
            given = kind()
    changed = copy.copy(given)
    AttributeSet.__init__(changed, **{**given._starting, **values})
    return changed


@attrs.define
class Roster:
    """Adds the scenario's actors to a lab, and finds them by name for its steps and expectations."""

    lab: Lab
    _game: Game
    _loadouts: dict[str, Loadout]
    saves: dict[str, bytes] = attrs.Factory(dict)
    """What each `save` step has kept, by the name that it gave."""
    _added: dict[str, LabActor] = attrs.Factory(dict)
    _kept: dict[str, AbilitySystem] = attrs.Factory(dict)
    """The actor that the server had for each player whose client has started again."""

    def add(self, name: str, *, wait: bool, network: Network | None = None) -> None:
        actor, (attributes, abilities, sets) = self._game.scenario.all_actors[name], self._loadouts[name]
        add: Callable[..., LabActor] = self.lab.spawn
        if isinstance(actor, Player):
            if network is None and actor.network is not None:
                network = actor.network.over(self.lab.network)
            add = partial(self.lab.join, network=network)
        self._added[name] = add(
            name, attributes, abilities, sets=sets, replication=actor.replication, wait=wait
        )

    def drop(self, name: str) -> None:
        self.lab.drop(self._staying(name))

    def resume(self, name: str) -> None:
        self.lab.resume(self._staying(name), wait=False)

    def restart(self, name: str) -> None:
        """The client crashes, unless it has already ended, and a new one joins over the same network."""
        player = self.player(name)
        with contextlib.suppress(UsageError):
            self._kept[name] = player.server
        if simulation_of(self.lab).link_of(name).client.left is None:
            self.lab.crash(player)
        self.add(name, wait=False, network=Network(player.up.conditions, player.down.conditions))

    def _staying(self, name: str) -> LabPlayer:
        if (player := self.player(name)).left is not None:
            raise Absent(f"{name} has left ({player.left})")
        return player

    def connected(self) -> list[LabPlayer]:
        """The remote players whose clients are not waiting to come back."""
        sim = simulation_of(self.lab)
        return [it for it in self.linked() if not sim.link_of(it.name).client.reconnecting]

    def check_spawned(self, actor: str) -> None:
        """Refuse the name of an actor that the game was expected to spawn, and never has."""
        sim = simulation_of(self.lab)
        if actor in self._game.placed and self._game.served is not None and sim.find_actor(actor) is None:
            known = [it.name for it in self.lab.server.world.actors]
            raise Absent(f"the game has spawned no actor {actor!r}{suggest(actor, known)}")

    def player(self, name: str) -> LabPlayer:
        if name not in self.lab.players:
            raise Absent(f"{name} has not joined")
        return self.lab.players[name]

    def linked(self, name: str | None = None) -> list[LabPlayer]:
        """The player of this name, or with no name every player who has a link."""
        if name is not None:
            return [self.player(name)]
        return [it for it in self.lab.players.values() if it.machine != "server" and it.left is None]

    def told(self, actor: str, player: str) -> Told | None:
        """How much of an actor the server tells a remote player. None if it is out of view."""
        sim = simulation_of(self.lab)
        return sim.sightings.told(self.system(actor, "server")._actor, sim.link_of(player))

    def values(self, machine: str) -> Values:
        return Values(self._game, lambda actor: self.system(actor, machine))

    def system(self, actor: str, machine: str) -> AbilitySystem:
        self.check_spawned(actor)
        placed = actor in self._game.placed
        added = simulation_of(self.lab).find_actor(actor) if placed else self._added.get(actor)
        if added is None and placed:
            raise Absent(
                f"{actor} is not in this {self._game.scenery._noun if self._game.scenery else 'game'}"
            )
        missing = f"{actor} has not reached the server yet"
        if added is not None:
            with contextlib.suppress(UsageError):  # raised for an actor that a machine does not have yet
                system, missing = added.server, f"{machine}'s machine has not heard of {actor} yet"
                return system if machine == "server" else added.seen_by(self.player(machine))
        if machine == "server" and actor in self._kept and self._kept[actor].alive:
            return self._kept[actor]
        raise Absent(missing)
