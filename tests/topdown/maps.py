"""Maps and checks that the tests of walking share."""

import math
from random import Random

from gas.topdown import Map

WALL = Map(walls=[((6, -4), (6, 4))])


def box(west, south, east, north):
    return [(west, south), (east, south), (east, north), (west, north), (west, south)]


def clutter(seed, count=25, size=20):
    """A closed room with walls that cross, meet at sharp angles and leave narrow gaps."""
    random, walls = Random(seed), [box(0, 0, size, size)]
    for _ in range(count):
        x, y = random.uniform(0, size), random.uniform(0, size)
        if random.random() < 0.3:
            walls.append(box(x, y, x + random.uniform(0.2, 3), y + random.uniform(0.2, 3)))
        else:
            ends = [
                (x + random.uniform(-4, 4), y + random.uniform(-4, 4)) for _ in range(random.randint(1, 2))
            ]
            walls.append([ends[0], (x, y), *ends[1:]])
    return Map(walls)


def clearance(map, point):
    def to_wall(start, end):
        x, y = end[0] - start[0], end[1] - start[1]
        share = max(0, min(1, ((point[0] - start[0]) * x + (point[1] - start[1]) * y) / (x * x + y * y)))
        return math.dist(point, (start[0] + x * share, start[1] + y * share))

    return min(to_wall(*wall) for wall in map.walls)


def crosses(map, start, end):
    def side(one, other, point):
        return (other[0] - one[0]) * (point[1] - one[1]) - (other[1] - one[1]) * (point[0] - one[0])

    return any(
        side(*wall, start) * side(*wall, end) < 0
        and side(start, end, wall[0]) * side(start, end, wall[1]) < 0
        for wall in map.walls
    )


def open_place(map, random, radius=0.5, size=20):
    while clearance(map, place := (random.uniform(0, size), random.uniform(0, size))) < radius * 1.05:
        pass
    return place


def run_until(lab, holds):
    for _ in range(600):
        if holds():
            return
        lab.step()
    raise AssertionError("it never held")
