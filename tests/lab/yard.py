"""A small game with levels, for the lab's own tests. `FILES` are written beside a copy of this file."""

import enum
from pathlib import Path

import attrs

import gas
from gas.scene import Avatar, Box, Hinge, Scene, placeable

YARD = """
box = [{ at = [0, 0, -50], size = [6000, 6000, 100] }]
spawn = [{ name = "west", at = [0, 0, 0] }, { name = "north", at = [0, 500, 0] }, { name = "deck", at = [0, -800, 20] }]
volume = [{ name = "bog", at = [600, 0, 50], size = [200, 200, 100], effect = "bog" }]
body = [{ name = "crate", at = [0, 1000, 40], size = [80, 80, 80] }]
platform = [{ name = "ferry", at = [0, -800, 10], size = [400, 300, 20], to = [[1000, -800, 10]] }]
actor = [{ kind = "gate", name = "gate", at = [-500, 0, 110], settings = { locked = true } }]
"""
CELLAR = """
box = [{ at = [0, 0, -50], size = [2000, 2000, 100] }]
spawn = [{ at = [300, 300, 0] }]
actor = [{ kind = "gate", name = "hatch", at = [-500, 0, 110] }]
"""
FILES = {"levels/yard.toml": YARD, "levels/cellar.toml": CELLAR}


class Swing(enum.Enum):
    SHUT = 0
    OPEN = 1


class Gate(gas.AttributeSet):
    locked = gas.Replicated(False)
    swing = gas.Replicated(Swing.SHUT)
    sign = gas.Replicated("keep out")
    keeper = gas.Replicated(None)
    knocks = gas.Replicated(0)
    strength = gas.Attribute(100)


@attrs.frozen
class GateSettings:
    locked: bool = False


@placeable("gate", GateSettings)
def gate(scene, placed, settings):
    shape, sets = Box((100, 6, 200)), [Gate(locked=settings.locked)]
    scene.spawn(
        placed.name, placed.at, shape, mass=20, hinge=Hinge((-50, 0, 0)), placed=placed, attributes=sets
    )


class Walker(Avatar):
    speed = gas.Attribute(600, moves=True)
    rounds = gas.Attribute(0)

    def intent(self, pawn):
        return super().intent(pawn)._replace(speed=self.owner[Walker.speed])

    def doing(self, pawn):
        return ("State.East",) if pawn.position[0] > 300 else ()


bog = gas.Effect("bog", duration=gas.INFINITE, modifiers=[gas.Modifier(Walker.speed, "multiply", 0.5)])
vigour = gas.Effect("vigour", duration=gas.INFINITE, granted_tags=["State.Vigorous"])
reloading = gas.Montage("reloading", 0.6, notifies={"shell in": 0.3})


class Reload(gas.Ability):
    input = "reload"
    tags = ["Ability.Reload"]

    async def activate(self):
        playing = self.play(reloading)
        await playing.notify("shell in")
        self.owner.add_base(Walker.rounds, 1)
        await playing


class Bell:
    """A service that does something by itself."""

    def __init__(self, scene: Scene):
        self.actor = scene.world.spawn("bell")
        scene.world.after(0.2, lambda: self.actor.cue("Cue.Rung"))


walker = gas.AbilitySet(
    attributes=[Walker(start="west", rounds=2)], effects=[vigour], abilities=[gas.GrantedAbility(Reload)]
)


def write_into(folder):
    (folder / "levels").mkdir()
    for name, text in {**FILES, "yard.py": Path(__file__).read_text()}.items():
        (folder / name).write_text(text)
    return folder
