import math
from heapq import heappop, heappush
from itertools import pairwise
from random import Random

import pytest

from gas.topdown import Map
from tests.topdown.maps import WALL, box, clearance, clutter, crosses, open_place


def length(start, route):
    return sum(math.dist(*leg) for leg in pairwise((start, *route)))


def shortest(map, start, goal, radius):
    """By trying every pair of nodes."""
    nodes, queue, done = [*map._layout.routes(radius)._ring, goal], [(0, 0, start, start)], set()
    while queue:
        _, gone, before, here = heappop(queue)
        if here not in done and map.reach(before, here, radius) == here:
            if here == goal:
                return gone
            done.add(here)
            for node in nodes:
                if node not in done:
                    far = gone + math.dist(here, node)
                    heappush(queue, (far + math.dist(node, goal), far, here, node))
    return None


@pytest.mark.parametrize("seed", range(12))
def test_a_route_is_found_whenever_there_is_one_and_is_nearly_the_shortest(seed):
    map, random = clutter(seed), Random(seed)
    for _ in range(4):
        start, goal = open_place(map, random), open_place(map, random)
        route, best = map.route(start, goal), shortest(map, start, goal, 0.5)
        assert not any(crosses(map, *leg) for leg in pairwise((start, *route)))
        assert min(clearance(map, it) for it in route) >= 0.5
        assert (route[-1] == goal) == (best is not None)
        assert best is None or length(start, route) <= best * 1.15


def test_an_open_way_is_straight():
    assert WALL.route((0, 0), (5, 3)) == ((5, 3),)


@pytest.mark.parametrize(("gap", "passes"), [(1.02, True), (0.98, False)])
def test_a_door_lets_through_what_fits(gap, passes):
    room = Map([[(gap / 2, 0), (5, 0), (5, 5), (-5, 5), (-5, 0), (-gap / 2, 0)]])
    assert (room.route((3, -3), (-3, 3))[-1] == (-3, 3)) == passes


def test_a_goal_with_no_way_to_it_gives_the_nearest_place():
    end = Map([box(4, -1, 6, 1)]).route((0, 0), (5.8, 0))[-1]
    assert math.dist(end, (5.8, 0)) < 1.2


def test_a_goal_in_a_wall_gives_the_near_side_of_it():
    assert WALL.route((0, 0), (6, 0))[-1] == pytest.approx((5.5, 0), abs=0.01)
    assert WALL.route((9, 0), (6, 0))[-1] == pytest.approx((6.5, 0), abs=0.01)


def test_a_maze_is_solved():
    random, size = Random(1), 14
    walls = {
        ((x, y), (x + dx, y + dy))
        for x in range(size + 1)
        for y in range(size + 1)
        for dx, dy in ((1, 0), (0, 1))
    }
    seen, stack = {(0, 0)}, [(0, 0)]
    while stack:
        x, y = stack[-1]
        ways = [(x + dx, y + dy) for dx, dy in ((1, 0), (0, 1), (-1, 0), (0, -1))]
        if ways := [it for it in ways if it not in seen and min(it) >= 0 and max(it) < size]:
            to = random.choice(ways)
            corner = (max(x, to[0]), max(y, to[1]))
            walls.remove((corner, (corner[0] + (to[0] == x), corner[1] + (to[1] == y))))
            seen.add(to)
            stack.append(to)
        else:
            stack.pop()
    goal = (size - 0.5, size - 0.5)
    assert Map(sorted(walls)).route((0.5, 0.5), goal, radius=0.3)[-1] == goal
