"""Whether one region of a level could see another."""

import math
from random import Random

import pytest

import gas
from gas.scene import Region
from gas.scene.vectors import add, rotate, rotation, sub, unit
from tests.scene.grounds import box, level


def region(x, y, z=0, radius=150, passes_walls=False):
    return Region((x, y, z + 100), (x, y), radius, z, z + 200, passes_walls)


def sees(text, one, other):
    there, back = (level(text).could_see([eye], [body])[0, 0] for eye, body in ((one, other), (other, one)))
    assert there == back
    return there


def turned(point, yaw):
    return rotate(point, rotation(yaw))


def room(yaw, length):
    """Its inside is 600 square. Walls of a length of 600 meet only at an edge, and longer ones overlap or stick out."""
    sides = range(yaw, yaw + 360, 90)
    walls = (box(turned((310, 0, 150), side), (20, length, 300), yaw=side) for side in sides)
    return "".join(walls) + box((0, 0, 310), (700, 700, 20), yaw=yaw)


@pytest.mark.parametrize("yaw", [0, 25])
@pytest.mark.parametrize("length", [600, 640, 760])
def test_a_closed_room_hides_from_every_side_even_one_whose_region_sticks_out_of_a_corner(yaw, length):
    inside = [region(*turned((x, y, 0), yaw)[:2]) for x, y in ((0, 0), (260, 260), (-260, 0))]
    outside = [
        region(*turned((far, 0, 0), angle)[:2], z, radius=400)
        for angle in range(0, 360, 15)
        for far, z in ((700, 0), (3000, 0), (900, 1200))
    ]
    assert not level(room(yaw, length)).could_see(outside, inside).any()
    assert level(room(yaw, length)).could_see(inside, inside).all()


def bricks(but=None):
    places = [(y, z) for y in range(-500, 501, 100) for z in (50, 150, 250) if (y, z) != but]
    return "".join(box((500, y, z), (20 + y % 300 / 10, 100, 100)) for y, z in places)


def test_a_wall_of_many_uneven_pieces_hides_until_one_is_missing():
    assert not sees(bricks(), region(0, 0), region(1000, 0))
    assert sees(bricks(but=(100, 150)), region(0, 0), region(1000, 0))
    assert not sees(bricks(but=(400, 150)), region(0, 0), region(1000, 0))


@pytest.mark.parametrize(("gap", "is_seen"), [(0, False), (0.5, False), (3, True)])
def test_a_slit_can_be_seen_through_but_a_crack_cannot(gap, is_seen):
    halves = "".join(box((500, 60 + side * (500 + gap / 2), 200), (20, 1000, 400)) for side in (1, -1))
    assert sees(halves, region(0, 0), region(1000, 0)) == is_seen


def test_a_tiled_floor_hides_the_storey_below():
    tiles = "".join(box((x, y, 310), (400, 400, 20)) for x in (-200, 200) for y in (-200, 200))
    assert not sees(tiles, region(0, 0, z=320), region(50, 50))
    assert sees(tiles, region(300, 0, z=320), region(350, 50))


def test_glass_hides_nothing_and_a_hedge_hides_only_from_those_who_cannot_walk_into_it():
    def wall(blocks):
        return "".join(box((500, y, 200), (50, 1000, 400), blocks=blocks) for y in (-500, 500))

    assert sees(wall(["move", "shot"]), region(0, 0), region(1000, 0))
    for y in (0, 500):  # at the seam, and away from it
        assert not sees(wall(["sight"]), region(0, y), region(1000, y))
        assert sees(wall(["sight"]), region(400, y), region(1000, y))
        assert not sees(wall(["sight", "move"]), region(400, y), region(1000, y))
        assert sees(wall(["sight", "move"]), region(400, y, passes_walls=True), region(1000, y))


def test_a_ramp_hides_only_what_is_below_its_slope():
    ramp = box((0, 1000, 500), (4000, 100, 1000), kind="ramp")
    assert not sees(ramp, region(1000, 500), region(1000, 1500))
    assert sees(ramp, region(-1600, 500), region(-1600, 1500))


@pytest.mark.parametrize("seed", range(3))
def test_no_clear_line_joins_two_regions_that_are_hidden_from_each_other(seed):
    chance = Random(seed)

    def anywhere():
        return chance.uniform(-1500, 1500), chance.uniform(200, 3200)

    def piece():
        size = (chance.uniform(200, 900), chance.uniform(10, 150), chance.uniform(150, 600))
        at = (*anywhere(), size[2] / 2 + chance.choice((0, 0, 0, 80)))
        kind = chance.choice(("box", "box", "ramp"))
        return box(add(at, (0, 400, 0)), size, kind, yaw=chance.choice((0, 90, chance.uniform(0, 360))))

    def is_clear(start, end):
        return not ground.colliders["sight"].first(None, start, unit(sub(end, start)), math.dist(start, end))

    def reached(it):
        rim = (turned((it.radius, 0, 0), angle) for angle in range(0, 360, 60))
        points = (add((*it.axis, height), offset) for offset in rim for height in (it.low + 1, it.high))
        return [point for point in (add(it.point, (0, 0, 1)), *points) if is_clear(it.point, point)]

    ground = level("".join(piece() for _ in range(40)))
    regions = [region(*anywhere(), radius=chance.uniform(40, 200)) for _ in range(12)]
    points, seen = list(map(reached, regions)), ground.could_see(regions, regions)
    hidden = [(one, other) for one, other in zip(*(~seen).nonzero(), strict=True) if one < other]
    assert 10 < len(hidden) < 66
    for one, other in hidden:
        assert not any(is_clear(start, end) for start in points[one] for end in points[other])


def test_only_the_pairs_that_are_asked_for_are_judged():
    regions = [region(0, 0), region(1000, 0)]
    among = [[False, True], [False, False]]
    assert level().could_see(regions, regions, among).tolist() == among
    with pytest.raises(gas.UsageError, match="a row for each eye"):
        level().could_see(regions, regions[:1], among)


@pytest.mark.parametrize("x", [-4000, 500, 4000])
def test_a_wall_hides_at_either_end_of_a_long_line_and_in_its_middle(x):
    assert not sees(box((x, 0, 200), (20, 1000, 400)), region(-4500, 0), region(4500, 0))
    assert sees(box((x, 900, 200), (20, 1000, 400)), region(-4500, 0), region(4500, 0))
