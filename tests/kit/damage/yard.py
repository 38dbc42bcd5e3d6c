"""A small level, and players to stand in it."""

from pathlib import Path

import pytest

from abilities.kick import cage
from abilities.locomotion import LOCOMOTION, Character
from attributes import Mobility, Vitals
from gas.scene import Levels, Scene, load_level

LEVELS = Levels(*(load_level(Path(__file__).with_name(f"{it}.toml")) for it in ("yard", "roof")), uses=[cage])

in_yard = pytest.mark.gas_lab(space=LEVELS)
with_and_without_host = pytest.mark.parametrize("host", [None, "alice"])


def join(lab, name, abilities=(), attributes=(), start=None, vitals=Vitals):
    """She starts at the spawn point of her name, and has landed."""
    sets = [vitals, Mobility, Character(start=start or name), *attributes]
    player = lab.join(name, sets, [*LOCOMOTION, *abilities])
    lab.run(0.1)
    lab.settle()
    return player


def scene_of(lab):
    return Scene.of(lab.server.world)


def pawn_of(actor):
    return Scene.of(actor).pawn(actor)


def thing_named(actor, name):
    """On the machine of this actor."""
    return next(thing for thing in Scene.of(actor).things if thing.actor.name == name)


def story(lab, machine, *kinds, actor="alice"):
    """What one machine did to an actor, in order, apart from starting her passives."""
    events = lab.trace.select(machine="server" if machine == lab.host else machine, actor=actor)
    passives = {each.name for each in LOCOMOTION if each.passive}
    return [f"{it.kind} {it.name}" for it in events if it.kind.startswith(kinds) and it.name not in passives]
