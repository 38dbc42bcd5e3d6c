"""The test course, and small levels written on the spot."""

import functools
import math
import tempfile
from pathlib import Path

import gas
from abilities.locomotion import LOCOMOTION, Character
from attributes import Mobility
from examples.scenarios.locomotion import course
from gas.scene import Levels, Scene, load_level

COURSE = load_level(Path(course.__file__).parent / "levels/course.toml")
LANES = {spawn.name: spawn.at[1] for spawn in COURSE.spawns}
FLOOR = """
[[box]]
at = [0, 0, -50]
size = [10000, 10000, 100]
surface = "concrete"

[[spawn]]
name = "west"
at = [0, 0, 0]

[[spawn]]
name = "east"
at = [1000, 0, 0]
yaw = 180
"""


@functools.cache
def level(text="", name="yard"):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"{name}.toml")
        path.write_text(FLOOR + text)
        return load_level(path)


def box(at, size, kind="box", **fields):
    more = "".join(f"{name} = {value!r}\n" for name, value in fields.items())
    return f"\n[[{kind}]]\nat = {list(at)}\nsize = {list(size)}\n{more}"


def on_the_course(tick_rate=60):
    return Levels(COURSE, uses=[course], tick_rate=tick_rate)


def alone(start="track", space=None, character=Character, tick_rate=60):
    """A runner in a world with no network, and its pawn."""
    world = gas.World(space=space or on_the_course(tick_rate), trace=True)
    hero = world.spawn("hero", [Mobility, character(start=start)], [*LOCOMOTION, course.Haste])
    world.advance(0.1)
    return hero, pawn_of(hero)


def join(lab, name="alice", start="track", abilities=(), **options):
    player = lab.join(
        name, [Mobility, Character(start=start)], [*LOCOMOTION, course.Haste, *abilities], **options
    )
    lab.run(0.1)
    return player


def pawn_of(actor):
    return Scene.of(actor).pawn(actor)


def corrections(player):
    return Scene.of(player.client).corrections(player.client)


def speed(pawn):
    return math.hypot(*pawn.velocity[:2])


def tap(actor, input):
    result = actor.press(input)
    actor.release(input)
    return result


def ticks(actor, seconds):
    """Advance a world on its own, and yield after each tick."""
    tick = Scene.of(actor).tick
    for _ in range(round(seconds / tick)):
        actor.world.advance(tick)
        yield


def started(actor):
    return [
        event.name for event in actor.world.trace.select(kind="ability.activate")[1:]
    ]  # after the passive
