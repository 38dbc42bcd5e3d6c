"""One player's actors as bytes, and back."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import attrs

from gas._base.errors import GasError
from gas._core.actor import Replication
from gas._core.catalog import Catalog, Kind, identify
from gas._core.effects.active import EffectInstance
from gas._core.system import AbilitySystem
from gas._definitions.attributes import AttributeSet, Member
from gas._state.codec import expect
from gas._state.saves.actors import ActorCodec, encode, load
from gas._state.saves.capture import Saved, capture
from gas._state.saves.mending import mend
from gas.net.player import Player

Outfit: TypeAlias = tuple[str, ...]
"""The sets, abilities, effects and tags that `on_join` gave an actor."""


_CHOSEN_KINDS: tuple[Kind, ...] = ("ability", "effect")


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


@attrs.define(eq=False)
class KeptPlayer:
    outfits: Mapping[AbilitySystem, Outfit]
    bases: dict[AbilitySystem, Mapping[Member[Any], Any]]
    """Of each actor, as it last could be encoded."""


class CapturedPlayer:
    """A player at one moment. It can be encoded later, even when the actors have despawned."""

    __slots__ = ("_actors", "_kept", "_saves", "_stored", "faults", "name")

    def __init__(self, player: Player, kept: KeptPlayer, lent: Counter[EffectInstance]) -> None:
        self.name, self._actors, self._kept = player.name, player.actors, kept
        self.faults: tuple[str, ...] = ()
        """What of it is not saved as it was."""
        self._saves = [capture(actor._actor, lent, on_error=self._note) for actor in self._actors]
        self._stored: StoredPlayer | None = None

    @property
    def bases(self) -> dict[AbilitySystem, Mapping[Member[Any], Any]]:
        return {it: saved.state.bases for it, saved in zip(self._actors, self._saves, strict=True)}

    def encode(self, catalog: Catalog) -> StoredPlayer:
        """With the server's own catalog, so that nothing is stored which the server could not load."""
        if self._stored is None:
            actors = (
                StoredActor(
                    it.name,
                    it._actor.replication,
                    self._encode(it, saved, catalog),
                    self._kept.outfits.get(it, ()),
                )
                for it, saved in zip(self._actors, self._saves, strict=True)
            )
            self._stored = StoredPlayer(self.name, tuple(actors))
            self._kept.bases, self._saves = self.bases, []
        return self._stored

    def _encode(self, actor: AbilitySystem, saved: Saved, catalog: Catalog) -> bytes:
        codec = ActorCodec(actor._actor, catalog, self._actors)
        try:
            return encode(saved, actor._actor, codec)
        except Exception as error:  # a game's own classes are read here, and may raise anything
            fields = ", ".join(it.name for it in mend(saved, self._kept.bases.get(actor, {}), codec))
            self.faults += (f"{actor.name}'s {fields} stays as it was last saved: {cause_of(error)}",)
            return encode(saved, actor._actor, codec)

    def _note(self, home: AttributeSet, error: Exception) -> None:
        self.faults += (
            f"{home.owner.name} is saved without {type(home).__name__}.values_to_save: {cause_of(error)}",
        )


def cause_of(error: Exception) -> str:
    return str(error) if isinstance(error, GasError) else repr(error)


def restore(player: Player, stored: StoredPlayer, catalog: Catalog) -> None:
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
            load(actor._actor, saved.save, None, group=group, keeping=_additions(actor, saved.given, catalog))


def _additions(actor: AbilitySystem, before: Outfit, catalog: Catalog) -> list[object]:
    """What `on_join` has begun to give.

    If it has left out something that it gave before and that still exists, it has made another choice, as of a class
    or a team. Then the saved choice stands. Attribute sets are added even so, since the game's code may read them.
    """
    given = _definitions_of(actor)
    left_out = (name.partition(" ") for name in before if name not in given)
    has_chosen = any(
        kind == "tag" or any(kind == it and name in catalog.names(it) for it in _CHOSEN_KINDS)
        for kind, _, name in left_out
    )
    new = (name for name in given if name not in before)
    return [given[name] for name in new if not has_chosen or name.startswith("attribute set ")]
