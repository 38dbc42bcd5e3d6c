"""A map's walls, as a circle of one radius meets them.

Each wall is thickened by the radius, and the circle shrinks to its centre. So every query is a plain ray. (A swept
circle in pymunk misses a wall that only its radius reaches.)
"""

from __future__ import annotations

import atexit
import ctypes
import math
from collections.abc import Sequence
from typing import TypeAlias
from weakref import WeakSet

from gas._base.errors import UsageError

try:
    import pymunk
except ImportError:
    raise UsageError(
        'top-down games need the extra `topdown`; in the folder of gas, run: pip install ".[topdown]"'
    ) from None

Point: TypeAlias = tuple[float, float]
"""A place or a direction on a map: x, y."""
Segment: TypeAlias = tuple[Point, Point]

SKIN = 1e-3
"""The gap that a circle keeps from a wall, as a share of its radius."""
_TURNS = 3
"""How many walls may deflect one move."""
_CELLS_KEPT = 200_000
_ANY = pymunk.ShapeFilter()
_ALIVE: WeakSet[Walls] = WeakSet()


@atexit.register
def _never_free() -> None:
    """Freed late in Python's shutdown, as a map in a pytest marker is, pymunk prints an error for each shape."""
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(list(_ALIVE)))


class Walls:
    def __init__(self, segments: Sequence[Segment], radius: float) -> None:
        self.radius, self._skin = radius, radius * SKIN
        self._cell = radius
        self._is_open: dict[Point, bool] = {}
        """For the squares that walkers have been in, whether no wall is within one more. Then no ray is needed."""
        self._space = space = pymunk.Space()
        _ALIVE.add(self)
        self._first = space.segment_query_first
        self.segment_of: dict[pymunk.Shape | None, Segment] = {
            pymunk.Segment(space.static_body, *segment, radius): segment for segment in segments
        }
        # A ray that starts beside a segment's round end can pass into it unseen, so each end is a circle too.
        ends = {end: segment for segment in segments for end in segment}
        self.segment_of |= {pymunk.Circle(space.static_body, radius, end): it for end, it in ends.items()}
        space.add(*filter(None, self.segment_of))

    def cast(self, start: Point, end: Point) -> pymunk.SegmentQueryInfo | None:
        """The first wall on the way. Its `alpha` is the share of the way that is clear."""
        return self._first(start, end, 0.0, _ANY)

    def advance(self, start: Point, end: Point) -> Point:
        """Go straight, until a wall."""
        hit = self.cast(start, end)
        return end if hit is None else self._short_of(hit, start, end)

    def slide(self, start: Point, end: Point) -> Point:
        """Go straight, and then along whatever is met."""
        x, y, size = start[0], start[1], self._cell
        if -size < end[0] - x < size and -size < end[1] - y < size:
            is_open = self._is_open.get(cell := (x // size, y // size))
            if is_open or (is_open is None and self._survey(cell)):
                return end
        if (hit := self._first(start, end, 0.0, _ANY)) is None:
            return end
        wanted = (end[0] - start[0], end[1] - start[1])
        if not hit.alpha and (freed := self.free(start)) != start:
            return freed
        for _ in range(_TURNS):
            start, (across, up) = self._short_of(hit, start, end), hit.normal
            x, y = end[0] - start[0], end[1] - start[1]
            into = (
                x * across + y * up - self._skin / 100
            )  # the little more keeps rounding from meeting it again
            x, y = x - across * into, y - up * into
            if x * wanted[0] + y * wanted[1] <= 0 or math.hypot(x, y) < self._skin:
                break
            end = (start[0] + x, start[1] + y)
            if (hit := self.cast(start, end)) is None:
                return end
        return start

    def free(self, point: Point) -> Point:
        """The point, moved out of any wall that it is in. If there is no room nearby, it stays."""
        moved = point
        for _ in range(16):
            nearest = self._space.point_query_nearest(moved, self._skin / 4, _ANY)
            if nearest is None:
                return moved
            out = self._skin - nearest.distance
            moved = (moved[0] + nearest.gradient.x * out, moved[1] + nearest.gradient.y * out)
            if self._is_across_a_wall(point, moved):
                break
        return point

    def _survey(self, cell: Point) -> bool:
        if len(self._is_open) > _CELLS_KEPT:
            self._is_open.clear()
        centre = ((cell[0] + 0.5) * self._cell, (cell[1] + 0.5) * self._cell)
        is_open = self._is_open[cell] = (
            self._space.point_query_nearest(centre, 2.2 * self._cell, _ANY) is None
        )
        return is_open

    def _is_across_a_wall(self, start: Point, end: Point) -> bool:
        met = (self.segment_of[it.shape] for it in self._space.segment_query(start, end, 0.0, _ANY))
        return any(
            side(*wall, start) * side(*wall, end) < 0
            and side(start, end, wall[0]) * side(start, end, wall[1]) <= 0
            for wall in met
        )

    def _short_of(self, hit: pymunk.SegmentQueryInfo, start: Point, end: Point) -> Point:
        x, y = end[0] - start[0], end[1] - start[1]
        approach = -(x * hit.normal.x + y * hit.normal.y)
        share = max(0.0, hit.alpha - self._skin / approach) if approach > 0 else 0.0
        return (start[0] + x * share, start[1] + y * share)


def side(start: Point, end: Point, point: Point) -> float:
    """Above 0 if the point is anticlockwise of the line, with y upwards."""
    return (end[0] - start[0]) * (point[1] - start[1]) - (end[1] - start[1]) * (point[0] - start[0])
