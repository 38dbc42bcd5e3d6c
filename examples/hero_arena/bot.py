"""Beat the training dummy: `python -m examples.hero_arena.bot INVITATION NAME`."""

import sys

import gas

from .game import game
from .stats import Stats

with gas.net.Connection(sys.argv[1], game, sys.argv[2]) as connection:
    hero, dummy = connection.actor, connection.world.actors[0]
    hero.aim = dummy[gas.Placement.position]
    while dummy[Stats.health] > 0 and not connection.left:
        hero.press("attack")
        hero.release("attack")
        connection.run(0.25)
        print(f"the dummy has {dummy[Stats.health]:g} health")
