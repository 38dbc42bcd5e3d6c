"""Seeded random input. GAS_TEST_SEEDS=200 runs more of it."""

import math
import os
import random

import pytest

from gas.scene import Capsule, Levels, Scene
from gas.scene.vectors import UP, angles_of, step, sub
from tests.scene.grounds import LANES, alone, box, level, ticks

SEEDS = range(int(os.environ.get("GAS_TEST_SEEDS", "3")))
INPUTS = ("jump", "jump", "sprint", "crouch", "prone", "stand", "fast_walk")


def wander(hero, pawn, chance, seconds, home):
    """Mostly towards the obstacles, or it would spend its time in the open."""
    scene = Scene.of(hero)
    (west, south, bottom), (east, north, _) = scene.level.bounds
    before = pawn.position
    for _ in ticks(hero, seconds):
        if chance.random() < 0.06:
            yaw = angles_of(sub(home, pawn.position))[0] + chance.gauss(0, 50)
            hero.steer(chance.choice([1, 1, 1, 0.05, 0, -1]), chance.choice([0, 0, 1, -1, 0.3]), yaw)
        if chance.random() < 0.05:
            chance.choice([hero.press, hero.press, hero.release])(chance.choice(INPUTS))
        x, y, z = pawn.position
        inside = Capsule(pawn.radius - 0.05, pawn.half_height - 0.05)
        centre = step(pawn.position, UP, pawn.half_height + 0.5)
        assert not scene.overlaps(inside, centre, ignore=scene.world.actors), (before, pawn.position)
        assert west < x < east
        assert south < y < north
        assert z > bottom + 99.4
        assert math.dist(before, pawn.position) < 90
        before = pawn.position


def can_get_away(hero, pawn):
    hero.release("crouch")
    hero.press("stand")
    start = pawn.position
    for yaw in range(0, 360, 45):
        hero.steer(1, 0, yaw)
        if any(math.dist(start, pawn.position) > 15 for _ in ticks(hero, 0.5)):
            return True
        hero.press("jump")
        if any(math.dist(start, pawn.position) > 15 for _ in ticks(hero, 0.5)):
            return True
    return False


@pytest.mark.parametrize("seed", SEEDS)
def test_on_the_course_the_capsule_never_enters_a_solid_or_leaves_the_level(seed):
    for lane in LANES:
        hero, pawn = alone(lane)
        wander(hero, pawn, random.Random(f"{seed}/{lane}"), 5, (450, LANES[lane], 0))
        assert can_get_away(hero, pawn), lane


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("tick_rate", [30, 120])
def test_nor_does_it_among_rubble(seed, tick_rate):
    chance, text = random.Random(seed), ""
    for _ in range(40):
        size = [chance.choice([1, 20, 60, 150, 300]), chance.uniform(5, 300), chance.uniform(5, 200)]
        at = [
            chance.uniform(-1100, -300),
            chance.uniform(-400, 400),
            size[2] / 2 + chance.choice([0, 0, 0, 130]),
        ]
        text += box(at, size, chance.choice(["box", "ramp"]), yaw=chance.uniform(0, 360))
    hero, pawn = alone("west", Levels(level(text), tick_rate=tick_rate))
    wander(hero, pawn, chance, 15, (-700, 0, 0))
    assert can_get_away(hero, pawn)
