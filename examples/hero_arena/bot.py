"""Fight until no enemy is left: `python -m examples.hero_arena.bot INVITATION NAME`."""

import math
import sys

import gas

from .game import game
from .stats import Stats
from .teams import enemies

POSITION = gas.Placement.position
REACH = 2
PATIENCE = 7
"""Seconds for which it looks for a target. A client is not told if one despawns out of its view."""


class Bot:
    """Attacks the nearest enemy. If its target leaves view, it searches where it last saw that target."""

    def __init__(self, hero: gas.AbilitySystem) -> None:
        self.hero = hero
        self.target: gas.AbilitySystem | None = None
        self.last_seen = 0.0

    def play(self) -> gas.AbilitySystem | None:
        """Make one move, and give the target, or None if there is nobody to fight or to look for."""
        world = self.hero.world
        seen = [enemy for enemy in enemies(self.hero, world.actors) if enemy[Stats.health] > 0]
        if seen:
            self.target, self.last_seen = min(seen, key=self.distance), world.time
            self.use("attack" if self.distance(self.target) <= REACH else "dash", self.target)
        elif self.target and not self.target.in_view and world.time < self.last_seen + PATIENCE:
            # An actor out of view keeps its last values, so this is where it was, and not where it is.
            self.use("flare", self.target)
        else:
            return None
        return self.target

    def distance(self, actor: gas.AbilitySystem) -> float:
        return math.dist(self.hero[POSITION], actor[POSITION])

    def use(self, skill: str, at: gas.AbilitySystem) -> None:
        self.hero.aim = at[POSITION]
        self.hero.press(skill)
        self.hero.release(skill)


if __name__ == "__main__":
    with gas.net.Connection(sys.argv[1], game, sys.argv[2]) as connection:
        bot = Bot(connection.actor)
        while not connection.left and (target := bot.play()):
            connection.run(0.25)
            news = f"has {target[Stats.health]:g} health" if target.in_view else "is out of view"
            print(target.name, news)
