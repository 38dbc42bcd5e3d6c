"""Finding the things near a place, at a cost that does not grow with the level."""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import pairwise, product
from typing import Generic, TypeVar

from gas.scene.solids import Bounds, around
from gas.scene.vectors import Vec3, lerp

T = TypeVar("T")

CELL = 400.0
_MOST_CELLS = 64


class Grid(Generic[T]):
    """Static things are filed in the cells of a map. Every query looks at the dynamic ones, which move or are vast."""

    def __init__(self) -> None:
        self.dynamic: dict[T, None] = {}
        self.static: dict[T, list[tuple[int, int]]] = {}
        self.version = 0
        """It changes with `static`."""
        self._cells: dict[tuple[int, int], dict[T, None]] = {}

    def add_dynamic(self, thing: T) -> None:
        if thing not in self.dynamic:
            self.remove(thing)
            self.dynamic[thing] = None

    def add_static(self, thing: T, centre: Vec3, radius: float) -> None:
        columns, rows = span(around(centre, centre, (radius, radius, radius)))
        if len(columns) * len(rows) > _MOST_CELLS:
            return self.add_dynamic(thing)
        self.remove(thing)
        self.static[thing] = cells = list(product(columns, rows))
        self.version += 1
        for cell in cells:
            self._cells.setdefault(cell, {})[thing] = None
        return None

    def remove(self, thing: T) -> None:
        self.dynamic.pop(thing, None)
        self.version += thing in self.static
        for cell in self.static.pop(thing, ()):
            del self._cells[cell][thing]
            if not self._cells[cell]:
                del self._cells[cell]

    def within(self, bounds: Bounds) -> Iterable[T]:
        """Every thing in the bounds, and some more."""
        return (*self.dynamic, *self._static_within(bounds))

    def static_along(self, start: Vec3, end: Vec3, half: Vec3) -> Iterable[T]:
        legs = 1 + int(math.dist(start[:2], end[:2]) / CELL / 2)
        if legs * 8 > len(self.static):
            return self.static
        points = (lerp(start, end, leg / legs) for leg in range(legs + 1))
        return {thing: None for leg in pairwise(points) for thing in self._static_within(around(*leg, half))}

    def _static_within(self, bounds: Bounds) -> Iterable[T]:
        columns, rows = span(bounds)
        if len(columns) * len(rows) > len(self.static):
            return self.static
        return {thing: None for cell in product(columns, rows) for thing in self._cells.get(cell, ())}


def span(bounds: Bounds) -> tuple[range, range]:
    low, high = bounds
    return (
        range(int(low[0] // CELL), int(high[0] // CELL) + 1),
        range(int(low[1] // CELL), int(high[1] // CELL) + 1),
    )
