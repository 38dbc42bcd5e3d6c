"""What the arena adds to the kit: the match, scores, mud, and choosing a weapon by its number."""

from __future__ import annotations

from typing import ClassVar

import gas
from abilities import shooter
from abilities.weapons import WEAPONS, Loadout
from attributes import Mobility

OBITUARIES = 5


class Match(gas.AttributeSet):
    """On one actor, which whoever starts the server spawns. So a recording holds these choices too."""

    bots = gas.Replicated(0)
    host = gas.Replicated("")
    """The name of the person who plays on the server, if anyone does."""
    guest = gas.Replicated("")
    """The name of someone who is about to join, which no bot may take."""
    first_level = gas.Replicated("yard")
    cheats = gas.Replicated(False)
    goal = gas.Replicated(0)
    """The kills that win it. With 0 it has no end."""

    winner = gas.Replicated("")
    table: gas.Replicated[tuple[tuple[str, int, int], ...]] = gas.Replicated(())
    """Everyone's name, kills and deaths. A client has the `Score` only of those whom it sees or hears."""
    obituaries: gas.Replicated[tuple[tuple[float, str, str], ...]] = gas.Replicated(())
    """The latest deaths: when, the killer (or nothing), and the victim."""

    @staticmethod
    def within(world: gas.World) -> Match | None:
        return next(filter(None, (actor.attributes(Match) for actor in world.actors)), None)

    def tally(self) -> None:
        players = contestants(self.owner.world)
        self.owner.set(
            Match.table, tuple((it.name, int(it[Score.kills]), int(it[Score.deaths])) for it in players)
        )

    def announce(self, killer: str, victim: str) -> None:
        latest = (*self.obituaries, (self.owner.world.time, killer, victim))
        self.owner.set(Match.obituaries, latest[-OBITUARIES:])


class Score(gas.AttributeSet):
    kills = gas.Attribute(0, min=0)
    deaths = gas.Attribute(0, min=0)
    colour = gas.Replicated(0)
    """Her place in the palette."""


mud = gas.Effect(
    "mud",
    duration=gas.INFINITE,
    modifiers=[gas.Modifier(Mobility.move_speed, "multiply", 0.5)],
    granted_tags="State.Muddy",
)


class Select(gas.Ability):
    """Turns an input into the kit's predicted swap. Each weapon has a subclass, whose input is its name."""

    net = "local"
    weapon: ClassVar[str]

    async def activate(self) -> None:
        Loadout.of(self.owner).select(self.weapon)


SELECTIONS: list[type[gas.Ability]] = [
    type(f"Select{name.title().replace(' ', '')}", (Select,), {"input": name, "weapon": name})
    for name in WEAPONS
]


def contestant() -> shooter.Outfit:
    """What a person and a bot both have."""
    outfit = shooter.outfit()
    outfit["attributes"].append(Score)
    outfit["abilities"] += SELECTIONS
    return outfit


def contestants(world: gas.World) -> list[gas.AbilitySystem]:
    return [actor for actor in world.actors if actor.has_attributes(Score)]


def standings(world: gas.World) -> list[tuple[str, int, int]]:
    """Names, kills and deaths, with the leader first."""
    match = Match.within(world)
    return sorted(match.table if match else (), key=lambda row: (-row[1], row[2], row[0]))
