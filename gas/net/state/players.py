"""One player's actors as bytes, and back."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

from gas._core.actor import Replication
from gas._core.catalog import identify
from gas._core.effects.active import EffectInstance
from gas._core.system import AbilitySystem
from gas._state.codec import expect
from gas._state.saves.actors import encode, load
from gas._state.saves.capture import capture
from gas.net.player import Player

Outfit: TypeAlias = tuple[str, ...]
"""The sets, abilities, effects and tags that `on_join` gave an actor. Any other that it gives later is new."""


class StoredActor(NamedTuple):
    name: str
    replication: Replication
    save: bytes
    given: Outfit


def outfits_of(player: Player) -> dict[AbilitySystem, Outfit]:
    return {actor: tuple(_definitions_of(actor)) for actor in player.actors}


def _definitions_of(actor: AbilitySystem) -> dict[str, object]:
    """Not the effects that its abilities applied, since a new passive applies its own again."""
    effects = (it.effect for it in actor.effects() if it.spec._ability is None)
    definitions = (*map(type, actor.attribute_sets), *actor.abilities, *effects)
    return {" ".join(identify(it)): it for it in definitions} | {
        f"tag {it}": it for it in actor._actor.tags.loose
    }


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
                expect(save, bytes),
                tuple(expect(name, str) for name in given),
            )
            for it, replication, save, given in actors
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
                save = encode(saved, it._actor, group=group)
                actors.append(StoredActor(it.name, it._actor.replication, save, self._outfits.get(it, ())))
            self._stored, self._saves = StoredPlayer(self.name, tuple(actors)), []
        return self._stored


def restore(player: Player, stored: StoredPlayer) -> None:
    """Load each save into the actor of its name that `on_join` spawned, or else into a new one."""
    # An actor that is named after its player keeps up with the player's name.
    names = [player.name if saved.name == stored.name else saved.name for saved in stored.actors]
    for actor in player.actors:
        if actor.name in names:  # first, since a passive's `finally` block may despawn its pet
            actor._actor.abilities.end_all(actor._actor.abilities.active, "a save was loaded")
    free, group = player.actors, []
    for name, saved in zip(names, stored.actors, strict=True):
        found = next((actor for actor in free if actor.name == name), None)
        free = [actor for actor in free if actor is not found]
        if player.left is None:  # the game's code can disconnect a player at any step
            group.append(found or player.spawn(name, replication=saved.replication))
    for saved, actor in reversed(list(zip(stored.actors, group, strict=False))):  # a pet before its master
        if actor.alive:
            new = [it for name, it in _definitions_of(actor).items() if name not in saved.given]
            load(actor._actor, saved.save, None, group=group, keeping=new)
