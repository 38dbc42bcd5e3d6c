"""Two teams, and what each is told of the other."""

from collections.abc import Iterable

import gas

from .stats import Stats

SIDES = ("red", "blue")

rules = gas.Visibility(
    radius=20,
    hidden_by="State.Hidden",
    revealed_by="State.Revealed",
    team_only=[Stats.mana, "Cooldown"],
)


def side(actor: gas.AbilitySystem) -> str:
    """The actor's team, or "" if it has none."""
    return actor[gas.Team.side] if actor.has_attributes(gas.Team) else ""


def smaller_side(world: gas.World) -> str:
    taken = [side(actor) for actor in world.actors]
    return min(SIDES, key=taken.count)


def enemies(hero: gas.AbilitySystem, actors: Iterable[gas.AbilitySystem]) -> list[gas.AbilitySystem]:
    """Those of `actors` that can be hurt, and are not on the hero's team."""
    return [
        actor
        for actor in actors
        if actor is not hero
        and actor.has_attributes(Stats)
        and not (side(hero) and side(hero) == side(actor))
    ]
