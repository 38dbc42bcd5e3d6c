"""Finding the things that are near a place, or lately were, at a cost that does not grow with the level."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable
from itertools import count, product
from typing import Generic, TypeAlias, TypeVar

import attrs

from gas._base.clock import FLICKS
from gas._movement.track import HISTORY
from gas.scene.solids import Bounds
from gas.scene.vectors import Vec3

T = TypeVar("T")
_Cell: TypeAlias = tuple[int, int] | None
"""A column and a row. None has the things that are too big to file, and every query looks at it."""

CELL = 400.0
_WIDEST = 4 * CELL
_MARGIN = 25.0
"""A rewind finds a thing between two of the places at which it was filed."""
_KEPT = HISTORY + FLICKS // 10
_STILL_THERE = math.inf


@attrs.define(eq=False)
class _Filing:
    span: tuple[float, ...] | None = ()
    cells: Iterable[_Cell] = ()
    trail: deque[tuple[int, _Cell]] = attrs.Factory(deque)
    """The cells that it has left, and when."""


class Grid(Generic[T]):
    """A thing is filed under each cell of a map that it is in, and each that it has left in the last second.

    So a query of the past is as quick as one of the present. It gives things in the order in which they were added.
    """

    def __init__(self) -> None:
        self.dynamic: dict[T, None] = {}
        self.static: dict[T, None] = {}
        self.version = 0
        """It changes with `static`."""
        self.jumps = 0
        """It changes when a thing comes, goes, or moves clean out of its cells."""
        self._filings: dict[T, _Filing] = {}
        self._ages: dict[T, int] = {}
        self._serials = count()
        self._cells: dict[_Cell, dict[T, float]] = {}
        """With the time at which each left."""

    def add(self, thing: T, is_dynamic: bool) -> None:
        """It may be here already. `move` says where it is."""
        if is_dynamic and thing in self.dynamic:
            return
        if thing not in self._filings:
            self._filings[thing], self._ages[thing] = _Filing(), next(self._serials)
        self.version += not is_dynamic or thing in self.static
        self.static.pop(thing, None)
        self.dynamic.pop(thing, None)
        (self.dynamic if is_dynamic else self.static)[thing] = None

    def move(self, thing: T, centre: Vec3, radius: float, now: int) -> None:
        """It does nothing to a thing that is not here."""
        (x, y, _), far, filing = centre, radius + _MARGIN, self._filings.get(thing)
        span = None
        if far < _WIDEST:
            span = ((x - far) // CELL, (x + far) // CELL, (y - far) // CELL, (y + far) // CELL)
        if filing is None or span == filing.span:
            return
        for cell in filing.cells:
            self._cells[cell][thing] = now
            filing.trail.append((now, cell))
        cells: list[_Cell] = [None] if span is None else list(product(_run(*span[:2]), _run(*span[2:])))
        self.jumps += set(cells).isdisjoint(filing.cells)
        filing.span, filing.cells = span, cells
        for cell in filing.cells:
            self._cells.setdefault(cell, {})[thing] = _STILL_THERE
        while filing.trail and filing.trail[0][0] < now - _KEPT:
            left, cell = filing.trail.popleft()
            if self._cells.get(cell, {}).get(thing) == left:
                self._take_out(thing, cell)

    def remove(self, thing: T) -> None:
        if (filing := self._filings.pop(thing, None)) is not None:
            self.version += thing in self.static
            self.jumps += 1
            for table in (self.dynamic, self.static, self._ages):
                table.pop(thing, None)
            for cell in (*filing.cells, *(cell for _, cell in filing.trail)):
                self._take_out(thing, cell)

    def within(self, bounds: Bounds, since: float = -math.inf) -> list[T]:
        """Every thing that has been in the bounds since a time, and some more."""
        columns, rows = span(bounds)
        if len(columns) * len(rows) > 2 * len(self._ages):
            return list(self._ages)
        return self._things_in(product(columns, rows), since)

    def along(self, start: Vec3, end: Vec3, wide: float, since: float) -> list[T]:
        """Likewise for those within `wide` of a line."""
        (x, y, _), (last_x, last_y, _) = (start, end) if start[0] <= end[0] else (end, start)
        if last_x - x + abs(last_y - y) + 2 * wide > CELL * len(self._ages):
            return list(self._ages)
        cells: list[_Cell] = []
        for column in _run((x - wide) // CELL, (last_x + wide) // CELL):
            enters, leaves, west, east = y, last_y, column * CELL - wide, (column + 1) * CELL + wide
            if x < west < last_x:
                enters = y + (last_y - y) * (west - x) / (last_x - x)
            if x < east < last_x:
                leaves = y + (last_y - y) * (east - x) / (last_x - x)
            south, north = (enters, leaves) if enters < leaves else (leaves, enters)
            cells += [(column, row) for row in _run((south - wide) // CELL, (north + wide) // CELL)]
        return self._things_in(cells, since)

    def _things_in(self, cells: Iterable[_Cell], since: float) -> list[T]:
        filed = filter(None, map(self._cells.get, (None, *cells)))
        found = {thing for things in filed for thing, left in things.items() if left >= since}
        return sorted(found, key=self._ages.__getitem__)

    def _take_out(self, thing: T, cell: _Cell) -> None:
        if self._cells.get(cell, {}).pop(thing, None) is not None and not self._cells[cell]:
            del self._cells[cell]


def span(bounds: Bounds) -> tuple[range, range]:
    low, high = bounds
    return (
        range(int(low[0] // CELL), int(high[0] // CELL) + 1),
        range(int(low[1] // CELL), int(high[1] // CELL) + 1),
    )


def _run(first: float, last: float) -> range:
    return range(int(first), int(last) + 1)
