"""Filled polygons: the walls round them, and whether a point is in one."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import TypeAlias

from gas.topdown.walls import Point, Segment, side

Polygon: TypeAlias = tuple[Point, ...]
_EDGE = 1e-6
"""A point this near to a solid is in it. On the very line, a circle could be eased out to either side."""


class Solids:
    """Each is filed under the horizontal bands that it reaches, so a query looks at few."""

    def __init__(self, polygons: Sequence[Polygon]) -> None:
        self.polygons = tuple(polygons)
        boxes = [bounds_of(it) for it in polygons]
        (_, least), (_, most) = bounds_of([corner for box in boxes for corner in box])
        self._band = (most - least) / math.isqrt(len(boxes) + 1) or 1.0
        self._bands: dict[float, list[tuple[float, float, Polygon]]] = {}
        for polygon, (low, high) in zip(polygons, boxes, strict=True):
            for band in range(int(low[1] // self._band), int(high[1] // self._band) + 1):
                self._bands.setdefault(band, []).append((low[0], high[0], polygon))

    def __contains__(self, point: Point) -> bool:
        probes = product(*((part - _EDGE, part + _EDGE) for part in point))
        return any(
            west <= x <= east and encloses(polygon, (x, y))
            for x, y in probes
            for west, east, polygon in self._bands.get(y // self._band, ())
        )

    def walls(self) -> Iterator[Segment]:
        """Their edges, but for where two lie side by side. Edges that continue each other are one wall."""
        lines: dict[tuple[float, float, float], list[Segment]] = defaultdict(list)
        for polygon in self.polygons:
            edges = [it for it in pairwise((*polygon, polygon[0])) if it[0] != it[1]]
            turns = _turns(edges)
            if abs(turns) != 1:  # it crosses itself, so its inside is not always on the same hand
                yield from edges
                continue
            for start, end in edges if turns == 1 else (it[::-1] for it in edges):
                length = math.dist(start, end)
                across, up = (round((end[axis] - start[axis]) / length, 9) for axis in (0, 1))
                across, up = max((across, up), (-across, -up))
                lines[across, up, round(start[1] * across - start[0] * up, 7)].append((start, end))
        for (across, up, _), edges in lines.items():
            yield from _exposed(edges, across, up) if len(edges) > 1 else edges


def _turns(edges: list[Segment]) -> int:
    """How many times the outline turns round: 1 anticlockwise, or -1 clockwise, with y upwards."""
    angles = [math.atan2(end[1] - start[1], end[0] - start[0]) for start, end in (*edges, edges[0])]
    return round(sum(math.remainder(new - old, math.tau) for old, new in pairwise(angles)) / math.tau)


def _exposed(edges: list[Segment], across: float, up: float) -> Iterator[Segment]:
    """Of edges on one line, each with its solid on its left, the stretches that have a solid on just one side."""

    def along(point: Point) -> float:
        return point[0] * across + point[1] * up

    changes: dict[Point, list[int]] = defaultdict(lambda: [0, 0])
    for edge in edges:
        first, last = sorted(edge, key=along)
        hand = 0 if first == edge[0] else 1
        changes[first][hand] += 1
        changes[last][hand] -= 1
    left, right, facing, start = 0, 0, 0, edges[0][0]
    for point in sorted(changes, key=along):
        left, right = left + changes[point][0], right + changes[point][1]
        if (now := bool(left) - bool(right)) != facing:
            if facing:
                yield start, point
            facing, start = now, point


def encloses(polygon: Polygon, point: Point) -> bool:
    crossed = (
        (one[1] <= point[1]) != (other[1] <= point[1])
        and (side(one, other, point) > 0) == (other[1] > one[1])
        for one, other in pairwise((*polygon, polygon[0]))
    )
    return sum(crossed) % 2 == 1


def bounds_of(points: Sequence[Point]) -> tuple[Point, Point]:
    xs, ys = zip(*(points or [(0.0, 0.0)]), strict=True)
    return (min(xs), min(ys)), (max(xs), max(ys))
