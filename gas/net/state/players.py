"""One player's actors as bytes, and back."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from types import NoneType
from typing import Any, NamedTuple

from gas._core.actor import Replication
from gas._core.catalog import identify
from gas._core.effects.active import EffectInstance
from gas._core.system import AbilitySystem
from gas._state.codec import expect
from gas._state.saves.actors import encode, load
from gas._state.saves.capture import capture
from gas.net.player import Player


class StoredActor(NamedTuple):
    name: str
    replication: Replication
    place: int | None
    """Among the actors that `on_join` spawned. None for one that the player gained later."""
    save: bytes
    given: tuple[str, ...]
    """The attribute sets and abilities that `on_join` gave it. Any other that it gives later is new to the game."""


class Outfit(NamedTuple):
    """How `on_join` spawned an actor."""

    place: int | None
    given: tuple[str, ...]


def outfits_of(player: Player) -> dict[AbilitySystem, Outfit]:
    return {actor: Outfit(place, tuple(_definitions_of(actor))) for place, actor in enumerate(player.actors)}


def _definitions_of(actor: AbilitySystem) -> dict[str, type]:
    return {identify(it)[1]: it for it in (*map(type, actor.attribute_sets), *actor.abilities)}


class StoredPlayer(NamedTuple):
    name: str
    actors: tuple[StoredActor, ...]

    @classmethod
    def read(cls, data: Any) -> StoredPlayer:
        name, actors = data
        stored = (
            StoredActor(
                expect(it, str),
                expect(replication, str),
                expect(place, int, NoneType),
                expect(save, bytes),
                tuple(expect(name, str) for name in given),
            )
            for it, replication, place, save, given in actors
        )
        return cls(expect(name, str), tuple(stored))


class CapturedPlayer:
    """A player at one moment. It can be encoded later, even when the actors have despawned."""

    __slots__ = ("_actors", "_outfits", "_saves", "_stored", "name")

    def __init__(
        self, player: Player, outfits: Mapping[AbilitySystem, Outfit], lent: Counter[EffectInstance]
    ) -> None:
        self.name, self._actors, self._outfits = player.name, player.actors, outfits
        self._saves = [capture(actor._actor, lent) for actor in self._actors]
        self._stored: StoredPlayer | None = None

    def encode(self) -> StoredPlayer:
        if self._stored is None:
            group = self._actors
            actors = []
            for it, saved in zip(group, self._saves, strict=True):
                place, given = self._outfits.get(it, Outfit(None, ()))
                save = encode(saved, it._actor, group=group)
                actors.append(StoredActor(it.name, it._actor.replication, place, save, given))
            self._stored, self._saves = StoredPlayer(self.name, tuple(actors)), []
        return self._stored


def restore(player: Player, stored: StoredPlayer) -> None:
    """Load each save into the actor that `on_join` spawned for it, or else into a new one."""
    group = []
    for saved, actor in zip(stored.actors, _match(stored.actors, player.actors), strict=True):
        if player.left is None:  # the game's code can disconnect a player at any step
            group.append(actor or player.spawn(saved.name, replication=saved.replication))
    for saved, actor in zip(stored.actors, group, strict=False):
        if actor.alive:
            new = [it for name, it in _definitions_of(actor).items() if name not in saved.given]
            load(actor._actor, saved.save, None, group=group, keeping=new)


def _match(stored: Sequence[StoredActor], spawned: Sequence[AbilitySystem]) -> list[AbilitySystem | None]:
    """By name, with namesakes in their order. Those that are left go by their places."""
    free = dict(enumerate(spawned))
    found: list[AbilitySystem | None] = []
    for saved in stored:
        place = next((place for place, actor in free.items() if actor.name == saved.name), None)
        found.append(None if place is None else free.pop(place))
    for index, saved in enumerate(stored):
        if found[index] is None and saved.place is not None:
            found[index] = free.pop(saved.place, None)
    return found
