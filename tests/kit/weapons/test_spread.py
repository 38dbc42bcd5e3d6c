import math
import statistics
from random import Random

import pytest

from abilities.weapons.spread import Heat, Spread
from attributes import Tags
from gas import Curve
from gas.scene.vectors import direction, dot, rotation

HOT = Spread(
    angle=Curve({0: 1, 1: 5}),
    heat_per_shot=Curve({0: 0.4, 0.8: 0.2}),
    cooling=Curve({0: 0.5, 1: 2}),
    cooling_delay=0.5,
)


def after_shots(count):
    heat = Heat(HOT)
    for _ in range(count):
        heat.add_shot(0)
    return heat


def test_each_shot_adds_the_heat_that_the_curve_gives_up_to_the_most():
    assert [after_shots(count).at(0) for count in range(5)] == pytest.approx([0, 0.4, 0.7, 0.925, 1])


def test_cooling_starts_after_the_delay_and_follows_its_curve():
    heat = after_shots(9)
    assert heat.at(0.5) == 1
    assert heat.at(0.8) == pytest.approx(4 / 3 * math.exp(-1.5 * 0.3) - 1 / 3, abs=0.02)
    assert heat.at(1e6) == 0


def test_heat_does_not_depend_on_how_often_it_is_read():
    often = after_shots(9)
    for frame in range(144):
        often.at(frame / 144)
    assert 0 < often.at(1.001) == after_shots(9).at(1.001)


@pytest.mark.parametrize(
    ("tags", "scale"),
    [
        ([Tags.MOVING], 1),
        ([], 0.8),
        ([Tags.MOVING, Tags.AIMING], 0.5),
        ([Tags.CROUCHED, Tags.AIMING], 0.8 * 0.6 * 0.5),
        ([Tags.PRONE], 0.8 * 0.3),
        ([Tags.FALLING], 2),
    ],
)
def test_the_cone_follows_heat_and_tags(tags, scale):
    spread = Spread(angle=HOT.angle, aiming=0.5, still=0.8, crouched=0.6, prone=0.3, falling=2)
    assert spread.cone(0.5, tags.__contains__) == pytest.approx(3 * scale)


@pytest.mark.parametrize("exponent", [0.5, 1, 3])
def test_bullets_stay_in_the_cone_and_the_exponent_draws_them_to_its_centre(exponent):
    random, centre = Random(0), direction(130, 70)
    rays = [Spread(exponent=exponent).deflect(rotation(130, 70), 4, random) for _ in range(2000)]
    angles = [math.degrees(math.acos(min(1, dot(ray, centre)))) for ray in rays]
    assert 3.9 < max(angles) <= 4
    assert statistics.median(angles) == pytest.approx(4 * 0.5**exponent, rel=0.1)
    assert [statistics.fmean(axis) for axis in zip(*rays, strict=True)] == pytest.approx(centre, abs=0.004)
