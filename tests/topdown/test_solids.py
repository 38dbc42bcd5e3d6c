import math
from itertools import product
from random import Random

import pytest

import gas
from gas.topdown import Map, Placed, Spawn, Walker
from tests.topdown.maps import box

ROCK = box(2, 2, 8, 8)
QUARRY = Map(solids=[ROCK])


@pytest.mark.parametrize("place", [(5, 5), (2.1, 5), (2, 5), (8, 5), (8, 8)])
def test_a_walker_is_neither_spawned_nor_teleported_into_a_solid(place):
    world = gas.World(space=QUARRY)
    with pytest.raises(gas.UsageError, match=r"imp cannot stand at .* inside a solid"):
        world.spawn("imp", [Walker(place)])
    assert not list(world.actors)
    walker = Walker.of(world.spawn("imp", [Walker((1, 1))]))
    with pytest.raises(gas.UsageError, match="inside a solid"):
        walker.teleport(place)
    assert walker.position == (1, 1)


def test_a_walker_set_down_against_a_solid_is_eased_out():
    walker = Walker.of(gas.World(space=QUARRY).spawn("imp", [Walker((1.9, 5))]))
    assert walker.position == pytest.approx((1.5, 5), abs=1e-3)


def test_no_start_lies_in_a_solid_unnoticed():
    with pytest.raises(gas.DefinitionError, match=r"spawn point 'red' .* inside a solid"):
        Map(solids=[ROCK], spawns=[Spawn("red", (5, 5))])
    with pytest.raises(gas.UsageError, match="no spawn point and its origin is solid"):
        gas.World(space=Map(solids=[box(0, 0, 1, 1)])).spawn("imp", [Walker])
    kinds = {"imp": lambda world, it: world.spawn("imp", [Walker(it.position)])}
    with pytest.raises(gas.UsageError, match="inside a solid"):
        gas.World(space=Map(solids=[ROCK], actors=[Placed("imp", (5, 5))], kinds=kinds))


def test_a_save_puts_nobody_into_a_solid_that_was_built_since():
    before, after = gas.World(space=Map()), gas.World(space=QUARRY)
    saved, imp = before.spawn("imp", [Walker((5, 5))]), after.spawn("imp", [Walker((1, 1))])
    imp.load(saved.save(), gas.Catalog())
    assert Walker.of(imp).position == (1, 1)
    with pytest.raises(gas.DataError, match="imp is inside a solid"):
        after.load(before.save(), gas.Catalog())
    assert Walker.of(imp).position == (1, 1)


def test_solids_side_by_side_share_their_walls_whichever_way_they_wind():
    map = Map(solids=[box(0, 0, 1, 1), box(1, 0, 2, 1)[::-1], box(0, 0, 1, 1)])
    assert sorted(map.walls) == [((0, 0), (0, 1)), ((0, 0), (2, 0)), ((0, 1), (2, 1)), ((2, 0), (2, 1))]
    assert map.is_solid((1, 0.5))


def test_a_solid_that_crosses_itself_keeps_every_wall():
    map = Map(solids=[[(0, 0), (4, 4), (4, 0), (0, 4)], box(0, 0, 4, 4)])
    assert map.reach((-1, 2), (5, 2))[0] < 0
    assert map.reach((5, 2), (-1, 2))[0] > 4


def test_a_solid_needs_an_area():
    with pytest.raises(gas.DefinitionError, match="solid 0 needs three corners"):
        Map(solids=[[(0, 0), (1, 1)]])


@pytest.mark.parametrize("seed", range(4))
def test_a_walker_a_tile_wide_reaches_each_open_tile_and_enters_no_other(seed):
    random, cells = Random(seed), list(product(range(10), repeat=2))
    solid = {it for it in cells if (random.random() < 0.3 and it != (4, 4)) or {0, 9} & set(it)}
    reached = [(4, 4)]
    for x, y in reached:
        reached += [
            it for it in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)) if it not in {*solid, *reached}
        ]
    world = gas.World(space=Map(solids=[box(x, y, x + 1, y + 1) for x, y in sorted(solid)]))
    walker = Walker.of(world.spawn("imp", [Walker((4.5, 4.5), speed=10)]))
    for x, y in random.choices(reached, k=5):
        for _ in range(30):
            walker.move((random.uniform(-1, 1), random.uniform(-1, 1)))
            world.advance(0.1)
            assert tuple(map(math.floor, walker.position)) in reached
        walker.go_to((x + 0.5, y + 0.5))
        world.advance(3)
        assert walker.position == pytest.approx((x + 0.5, y + 0.5), abs=0.01)


CAVE = """
############
#....#.#.#.#
##..#.####.#
#.#.#...#.##
##....#...##
#...#.##...#
###..#..##.#
#..##...##.#
##....#..#.#
##..#..#...#
#.##.#.....#
############
"""


@pytest.mark.parametrize("radius", [0.4, 0.5])
def test_a_route_follows_a_wall_past_a_block_that_stands_close_to_it(radius):
    cells = [(x, y) for y, row in enumerate(CAVE.split()) for x, cell in enumerate(row) if cell == "#"]
    map = Map(solids=[box(x, y, x + 1, y + 1) for x, y in cells])
    assert map.route((3.5, 8.5), (2.5, 5.5), radius)[-1] == (2.5, 5.5)
