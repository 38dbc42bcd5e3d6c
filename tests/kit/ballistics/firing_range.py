"""A level made to order, and a gun that fires whatever it is told to."""

import tempfile
from pathlib import Path

import attrs

import gas
from abilities.ballistics import FIRE_CUE, Projectile, fly_tracers, launch, shield
from attributes import Vitals
from effects import Damage
from gas.scene import Avatar, Levels, Scene, load_level

FLOOR = {"at": (0, 0, -50), "size": (40_000, 40_000, 100), "surface": "dirt"}
CHEST = 120
BULLET = Projectile(speed=93_000, impacts={"default": "Cue.Impact.Hole", "flesh": "Cue.Impact.Blood"})
TEN = Damage(10)


def wall(x, thick=10, high=1000, wide=2000, surface="brick", **more):
    """Its near face is at `x`."""
    return {"at": (x + thick / 2, 0, high / 2), "size": (thick, wide, high), "surface": surface, **more}


def level(*boxes, name="range", extra=""):
    lines = [f'name = "{name}"', "[[spawn]]", "at = [0, 0, 0]"]
    for box in (FLOOR, *boxes):
        lines += [
            "[[box]]",
            *(f"{key} = {list(it) if type(it) is tuple else it!r}" for key, it in box.items()),
        ]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "range.toml")
        path.write_text("\n".join([*lines, extra]))
        return load_level(path)


def shoot(shooter, projectile=BULLET, origin=(0, 0, CHEST), directions=((1, 0, 0),), damage=TEN):
    order = Order(origin, tuple(directions))
    Gun.loaded = (projectile, damage)
    assert shooter.activate(Gun, event=gas.Event("Event.Shoot", order))


@attrs.frozen
class Order:
    origin: tuple[float, ...]
    directions: tuple[tuple[float, ...], ...]


class Gun(gas.Ability):
    loaded = (BULLET, TEN)

    async def activate(self):
        (projectile, damage), order = Gun.loaded, self.event.payload
        launch(self, projectile, order.origin, order.directions, damage=damage)


def handlers(seen):
    """Note each impact and blast that a machine shows."""
    return gas.CueHandlers({FIRE_CUE: fly_tracers, "Cue.Impact": seen.append, "Cue.Explosion": seen.append})


class Range:
    """One machine, with a shooter who has no body."""

    def __init__(self, *levels, tick_rate=60):
        self.seen = []
        self.world = gas.World(
            space=Levels(*levels, uses=[shield], tick_rate=tick_rate), cues=handlers(self.seen)
        )
        self.shooter = self.world.spawn("shooter", abilities=[Gun])
        self.scene = Scene.of(self.world)

    def shoot(self, *arguments, then=0.0, **keywords):
        shoot(self.shooter, *arguments, **keywords)
        if then:
            self.world.advance(then)

    def target(self, x, y=0):
        actor = self.world.spawn("target", [Vitals(max_health=1000, health=1000), Avatar])
        self.scene.pawn(actor).teleport((x, y, 0))
        self.world.advance(0.2)
        return actor


def lost(actor):
    return actor[Vitals.max_health] - actor[Vitals.health]
