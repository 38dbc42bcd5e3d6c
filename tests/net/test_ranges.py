"""Measuring only the borderline pairs gives what measuring all of them would."""

import math
from random import Random

import pytest

from gas.net.ranges import Placed, Ranges


@pytest.mark.parametrize("seed", range(6))
def test_ranges_agree_with_measuring_every_pair(seed):
    random, reach = Random(seed), 10 + seed % 3
    ranges, items, expected = Ranges(10, reach, lambda eye, seen: None), [Placed() for _ in range(25)], set()
    for _ in range(150):
        for item in items:
            chance = random.random()
            if chance < 0.01:
                ranges.move(item, None)
            elif chance < 0.02:
                ranges.set_eye(item, not item.is_eye)
            elif chance < 0.03 or item.place is None:
                ranges.move(item, (random.uniform(0, 30), random.uniform(0, 30)))
            elif chance < 0.7:
                ranges.move(item, tuple(part + random.uniform(-0.3, 0.3) for part in item.place))
        ranges.update()
        placed = [it for it in items if it.place is not None]
        pairs = [(eye, it) for eye in placed if eye.is_eye for it in placed]
        expected = {
            it for it in pairs if math.dist(it[0].place, it[1].place) <= (reach if it in expected else 10)
        }
        assert {(eye, it) for eye in items for it in eye.in_range} == expected
        assert {(eye, it) for it in items for eye in it.eyes} == expected
