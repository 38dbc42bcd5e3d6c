"""What a deathmatch adds to the kit: the match, scores, and choosing a weapon by its number."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import ClassVar

import gas
from abilities import shooter
from abilities.classes import PlayerClass
from abilities.weapons import Loadout, Weapon
from attributes import Vitals

__all__ = ["standings"]

OBITUARIES = 5


class Match(gas.AttributeSet):
    """On one actor, which whoever starts the server spawns. So a recording holds these choices too."""

    bots = gas.Replicated(0)
    host = gas.Replicated("")
    """The name of the person who plays on the server, if anyone does."""
    guest = gas.Replicated("")
    """The name of someone who is about to join, which no bot may take."""
    first_level = gas.Replicated("")
    cheats = gas.Replicated(False)
    goal = gas.Replicated(0)
    """The kills that win it. If none is chosen, the game's own number holds, and `has_rounds` is set."""

    has_rounds = gas.Replicated(False)
    """Whether a win is followed by another round, or ends the match."""
    winner = gas.Replicated("")
    table: gas.Replicated[tuple[tuple[str, int, int], ...]] = gas.Replicated(())
    """Everyone's score. It is here because a client is not told of the players whom it cannot see."""
    obituaries: gas.Replicated[tuple[tuple[float, str, str, str], ...]] = gas.Replicated(())
    """The latest deaths: when, the killer (or nothing), the victim, and the weapon (or nothing)."""

    @staticmethod
    def within(world: gas.World) -> Match | None:
        return next(filter(None, (actor.attributes(Match) for actor in world.actors)), None)

    def announce(self, killer: str, victim: str, weapon: str) -> None:
        latest = (*self.obituaries, (self.owner.world.time, killer, victim, weapon))
        self.owner.set(Match.obituaries, latest[-OBITUARIES:])


class Score(gas.AttributeSet):
    kills = gas.Attribute(0, min=0)
    deaths = gas.Attribute(0, min=0)
    colour = gas.Replicated(0)
    """The player's place in the palette."""


class Select(gas.Ability):
    """Turns an input into the kit's predicted swap, so that a listen host's recording has it."""

    net = "local"
    weapon: ClassVar[str]

    async def activate(self) -> None:
        Loadout.of(self.owner).select(self.weapon)


@functools.cache
def _selection(weapon: str) -> type[gas.Ability]:
    """Its input is the weapon's name."""
    return type(f"Select{weapon.title().replace(' ', '')}", (Select,), {"input": weapon, "weapon": weapon})


def weapons_in(catalog: gas.Catalog) -> dict[str, Weapon]:
    loadouts = (it for it in catalog if isinstance(it, type) and issubclass(it, Loadout))
    return {weapon.name: weapon for loadout in loadouts for weapon in loadout.weapons}


def contestant(
    offered: Sequence[PlayerClass] = shooter.CLASSES, vitals: Vitals | type[Vitals] = Vitals
) -> shooter.Outfit:
    """What a person and a bot both have."""
    outfit = shooter.outfit(offered, vitals=vitals)
    outfit["attributes"].append(Score)
    outfit["abilities"] += map(_selection, weapons_in(gas.Catalog(*(each.grants for each in offered))))
    return outfit


def contestants(world: gas.World) -> list[gas.AbilitySystem]:
    """On a client, only those in view."""
    return [actor for actor in world.actors if actor.has_attributes(Score)]


def standings(world: gas.World) -> list[tuple[str, int, int]]:
    """Names, kills and deaths, with the leader first."""
    match = Match.within(world)
    return list(match.table) if match else []
