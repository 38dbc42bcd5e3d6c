"""A scenario's cast in a lab."""

from __future__ import annotations

import contextlib
import copy
from typing import Any, NamedTuple

from gas._base.errors import UsageError
from gas._core.abilities.ability import Ability
from gas._core.abilities.sets import AbilitySet
from gas._core.system import AbilitySystem
from gas._definitions.attributes import AttributeSet
from gas.files.places import Place
from gas.lab.actors import LabActor, LabPlayer
from gas.lab.lab import Lab, simulation_of
from gas.lab.scenario.game import Game
from gas.lab.scenario.model import Player
from gas.lab.scenario.places import Absent
from gas.lab.scenario.values import Values


class Part(NamedTuple):
    """What one actor starts with."""

    attributes: list[AttributeSet]
    abilities: list[type[Ability]]
    sets: list[AbilitySet]
    place: Place


def cast_parts(game: Game) -> dict[str, Part]:
    parts = {}
    for name, actor in game.scenario.cast.items():
        place, sets = game.place_of(name), game.starting_sets(name)
        starting: dict[type[AttributeSet], dict[str, Any]] = {kind: {} for kind in sets}
        for member, value, where in game.members(name, actor.values, place / "values"):
            home = next((kind for kind in starting if issubclass(kind, member._declared_in)), None)
            if home is None:
                raise where.error(f"{name} has no {member._declared_in.__name__}; list it under `attributes`")
            starting[home][member.field] = Values(game).of_member(member, value, where)
        abilities = [
            game.find("ability", ability, place / "abilities" / number)
            for number, ability in enumerate(actor.abilities)
        ]
        attributes = [_starting_with(kind, sets[kind], values) for kind, values in starting.items()]
        parts[name] = Part(attributes, abilities, game.ability_sets(name), place)
    return parts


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


class Stage:
    def __init__(self, lab: Lab, game: Game, parts: dict[str, Part]) -> None:
        self.lab = lab
        self._cast = game.scenario.cast
        self._parts = parts
        self._entered: dict[str, LabActor] = {}
        self._placed = game.placed

    def enter(self, name: str, *, wait: bool) -> None:
        lab, actor, (attributes, abilities, sets, _) = self.lab, self._cast[name], self._parts[name]
        if isinstance(actor, Player):
            network = None if actor.network is None else actor.network.over(lab.network)
            self._entered[name] = lab.join(
                name,
                attributes,
                abilities,
                sets=sets,
                replication=actor.replication,
                network=network,
                wait=wait,
            )
        else:
            self._entered[name] = lab.spawn(
                name, attributes, abilities, sets=sets, replication=actor.replication, wait=wait
            )

    def player(self, name: str) -> LabPlayer:
        if name not in self.lab.players:
            raise Absent(f"{name} has not joined")
        return self.lab.players[name]

    def connected(self) -> list[LabPlayer]:
        """The players who have a link."""
        return [it for it in self.lab.players.values() if it.machine != "server" and it.left is None]

    def system(self, actor: str, machine: str) -> AbilitySystem:
        placed = actor in self._placed
        entered = simulation_of(self.lab).find_actor(actor) if placed else self._entered.get(actor)
        if entered is None and placed:
            raise Absent(f"{actor} is not in this level")
        missing = f"{actor} has not reached the server yet"
        if entered is not None:
            with contextlib.suppress(UsageError):  # raised for an actor that a machine does not have yet
                system, missing = entered.server, f"{machine}'s machine has not heard of {actor} yet"
                return system if machine == "server" else entered.seen_by(self.player(machine))
        raise Absent(missing)
