"""Finding the things near a place, at a cost that does not grow with the level."""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import pairwise, product
from typing import TYPE_CHECKING

from gas.scene.solids import Bounds, around
from gas.scene.vectors import Vec3, lerp

if TYPE_CHECKING:
    from gas.scene.things import Thing

CELL = 400.0
_MOST_CELLS = 64


class Grid:
    """Things at rest lie in the cells of a map. The few that are on the move are always looked at."""

    def __init__(self) -> None:
        self.roaming: dict[Thing, None] = {}
        self.still: dict[Thing, list[tuple[int, int]]] = {}
        self.version = 0
        """It changes with `still`."""
        self._cells: dict[tuple[int, int], dict[Thing, None]] = {}

    def rouse(self, thing: Thing) -> None:
        if thing not in self.roaming:
            self.remove(thing)
            self.roaming[thing] = None

    def rest(self, thing: Thing) -> None:
        reach = thing._radius
        columns, rows = span(around(thing._centre, thing._centre, (reach, reach, reach)))
        if len(columns) * len(rows) > _MOST_CELLS:
            return self.rouse(thing)
        self.remove(thing)
        self.still[thing] = cells = list(product(columns, rows))
        self.version += 1
        for cell in cells:
            self._cells.setdefault(cell, {})[thing] = None
        return None

    def remove(self, thing: Thing) -> None:
        self.roaming.pop(thing, None)
        self.version += thing in self.still
        for cell in self.still.pop(thing, ()):
            del self._cells[cell][thing]
            if not self._cells[cell]:
                del self._cells[cell]

    def within(self, bounds: Bounds) -> Iterable[Thing]:
        """Every thing in the bounds, and some more."""
        return (*self.roaming, *self._still_within(bounds))

    def still_along(self, start: Vec3, end: Vec3, half: Vec3) -> Iterable[Thing]:
        legs = 1 + int(math.dist(start[:2], end[:2]) / CELL / 2)
        if legs * 8 > len(self.still):
            return self.still
        points = (lerp(start, end, leg / legs) for leg in range(legs + 1))
        return {thing: None for leg in pairwise(points) for thing in self._still_within(around(*leg, half))}

    def _still_within(self, bounds: Bounds) -> Iterable[Thing]:
        columns, rows = span(bounds)
        if len(columns) * len(rows) > len(self.still):
            return self.still
        return {thing: None for cell in product(columns, rows) for thing in self._cells.get(cell, ())}


def span(bounds: Bounds) -> tuple[range, range]:
    low, high = bounds
    return (
        range(int(low[0] // CELL), int(high[0] // CELL) + 1),
        range(int(low[1] // CELL), int(high[1] // CELL) + 1),
    )
