"""Two levels, and shooters to save in them."""

from pathlib import Path

import gas
from abilities import shooter
from gas.scene import Scene

FILES = (Path(__file__).with_name("works.toml"), Path(__file__).parents[1] / "damage/roof.toml")
LEVELS = shooter.levels(*FILES)


def new_world(seed=0):
    return gas.World(seed, catalog=shooter.catalog, space=LEVELS)


def new_shooter(world=None, name="hero", start="west"):
    actor = (world or new_world()).spawn(name, **shooter.outfit(start=start))
    actor.world.advance(0.1)
    return actor


def named(world, name):
    return next(actor for actor in world.actors if actor.name == name)


def thing(world, name):
    return Scene.of(world).thing(named(world, name))


def pawn_of(actor):
    return Scene.of(actor).pawn(actor)


def tap(actor, name):
    actor.press(name)
    actor.release(name)
