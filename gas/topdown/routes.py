"""Finding a way round the walls.

A short way turns only at corners that stick out, so each such corner has a few *nodes* round it, just clear of the
wall. The nodes of one outline form a ring. The search is A*, with no graph built beforehand: it heads for the goal,
and when a wall is in the way it tries the nodes at that wall's ends. From a node that it reaches, it tries the goal
and the next nodes of the ring. So it looks only at walls that are in the way, and its cost does not grow with the map.
Another outline may stand between two nodes of a ring. So before the search gives up, it tries each node that it missed
in that way again, from all round that outline. The way found is pulled tight.
It is short, though not always the shortest.

A client and the server must find the same way, so the result depends on nothing but the arguments.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Iterable, Sequence
from heapq import heappop, heappush
from itertools import pairwise
from typing import NamedTuple

from gas.topdown.walls import SKIN, Point, Segment, Walls

MOST_TRIES = 20_000
_FACET = math.pi / 4
"""The most that a way turns at one node."""


class Route(NamedTuple):
    points: tuple[Point, ...]
    """It ends at the goal, or as near to it as there is a way."""
    tries: int
    """What the search cost, in rays."""


class Routes:
    def __init__(self, segments: Sequence[Segment], walls: Walls) -> None:
        self._walls = walls
        self._ring: dict[Point, list[Point]] = {}
        """For each node, its neighbours."""
        self._ends: dict[Segment, list[Point]] = {}
        """For each wall, the nodes by which to go round it."""
        self._outline: dict[Segment, list[Point]] = {}
        """For each wall, all the nodes of its ring."""
        self.find = functools.lru_cache(maxsize=512)(self._find)
        outgoing: dict[Point, list[tuple[float, Point]]] = {}
        for start, end in (way for segment in segments for way in (segment, segment[::-1])):
            outgoing.setdefault(start, []).append((_angle(start, end), end))
        for segment in segments:
            for way in (segment, segment[::-1]):
                if way not in self._ends:
                    self._trace_outline(way, outgoing)

    def _trace_outline(self, way: Segment, outgoing: dict[Point, list[tuple[float, Point]]]) -> None:
        """Follow the walls, on their left, until they come back to this one."""
        corners: dict[Segment, list[Point]] = {}
        while way not in corners:
            back, corner = _angle(way[1], way[0]), way[1]
            gap, onwards = min(
                ((back - angle) % math.tau or math.tau, end) for angle, end in outgoing[corner]
            )
            corners[way], way = self._nodes(corner, back, gap - math.pi), (corner, onwards)
        nodes = [node for made in corners.values() for node in made]
        for index, node in enumerate(nodes):
            self._ring.setdefault(node, []).extend((nodes[index - 1], nodes[(index + 1) % len(nodes)]))
        index, behind = 0, next(reversed(corners.values()))
        for wall, ahead in corners.items():
            nearest = [nodes[index - 1], nodes[index % len(nodes)]] if nodes else []
            self._ends[wall], index, behind = [*behind, *nearest, *ahead], index + len(ahead), ahead
            self._outline[wall] = nodes

    def _nodes(self, corner: Point, back: float, turn: float) -> list[Point]:
        """The corners of a polygon that just holds the circle's way round a turn."""
        if turn < 1e-6:
            return []
        count = math.ceil(turn / _FACET - 1e-6)
        far = self._walls.radius * (1 + 4 * SKIN) / math.cos(turn / count / 2)
        angles = (back - math.pi / 2 - (number + 0.5) * turn / count for number in range(count))
        return [(corner[0] + far * math.cos(it), corner[1] + far * math.sin(it)) for it in angles]

    def _find(self, start: Point, goal: Point) -> Route:
        walls, dist = self._walls, math.dist
        start, goal = walls.free(start), self._standing_room(goal, start)
        gone, came_from = {start: 0.0}, {start: start}
        queue, offered = [(0.0, start, goal)], {(start, goal)}
        best, tries = (math.inf, start, start), 0
        missed: dict[tuple[Point, Segment], None] = {}
        """Each next node of a ring that could not be reached, with the wall that was in the way."""

        def offer(here: Point, nodes: Iterable[Point]) -> None:
            for node in nodes:
                if node not in gone and (here, node) not in offered:
                    offered.add((here, node))
                    heappush(queue, (gone[here] + dist(here, node) + dist(node, goal), here, node))

        while (queue or missed) and tries < MOST_TRIES:
            if not queue:
                (node, wall), _ = missed.popitem()
                if node not in gone:
                    for here in (*self._outline[wall], *self._outline[wall[::-1]]):
                        if here in gone:
                            offer(here, [node])
                continue
            _, here, there = heappop(queue)
            if there in gone:
                continue
            tries += 1
            if (hit := walls.cast(here, there)) is not None:
                wall = walls.segment_of[hit.shape]
                onwards = self._ends[wall] + self._ends[wall[::-1]]
                if there == goal:
                    best = min(best, (round((1 - hit.alpha) * dist(here, goal), 6), here, goal))
                elif there in self._ring.get(here, ()):
                    missed[there, wall] = None
            elif there == goal:
                best = (0.0, here, goal)
                break
            else:
                gone[there], came_from[there] = gone[here] + dist(here, there), here
                here, onwards = there, [goal, *self._ring[there]]
            offer(here, onwards)
        _, last, end = best
        stop = walls.advance(last, end)
        points = [walls.slide(stop, end), stop, last] if best[0] else [end, last]
        while points[-1] != start:
            points.append(came_from[points[-1]])
        return Route(self._tightened(points[::-1]), tries)

    def _standing_room(self, goal: Point, start: Point) -> Point:
        """For a goal in a wall, the nearest place beside it. On the very line, that is on the walker's side."""
        share = SKIN * self._walls.radius / (math.dist(start, goal) or 1.0)
        nudged = (goal[0] + (start[0] - goal[0]) * share, goal[1] + (start[1] - goal[1]) * share)
        return goal if self._walls.free(goal) == goal else self._walls.free(nudged)

    def _tightened(self, points: list[Point]) -> tuple[Point, ...]:
        kept = [points[0]]
        for point, following in pairwise(points[1:]):
            if self._walls.cast(kept[-1], following) is not None:
                kept.append(point)
        return (*kept[1:], points[-1])


def _angle(start: Point, end: Point) -> float:
    return math.atan2(end[1] - start[1], end[0] - start[0])
