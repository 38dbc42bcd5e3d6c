"""Finding the balls near a place, at a cost that does not grow with the world."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import product
from typing import Generic, NamedTuple, TypeAlias, TypeVar

T = TypeVar("T")
_Cell: TypeAlias = tuple[float, ...]


class Ball(NamedTuple):
    centre: tuple[float, ...]
    radius: float


class SpatialIndex(Generic[T]):
    """Grids of square cells, over the first three dimensions.

    A game may count in metres or in pixels, so no one size of cell would do. Each query takes the grid whose
    cells are about its own size, and that grid is made when it is first needed. `locate` gives an item's ball,
    or None if it is nowhere. It is asked at the next query, so moving costs little while nobody looks.
    """

    def __init__(self, locate: Callable[[T], Ball | None], items: Iterable[T]) -> None:
        self._locate = locate
        self._moved = dict.fromkeys(items)
        self._balls: dict[T, Ball] = {}
        self._radii: Counter[float] = Counter()
        self._grids: dict[float, dict[_Cell, dict[T, None]]] = {}

    def moved(self, item: T) -> None:
        self._moved[item] = None

    def remove(self, item: T) -> None:
        self._moved.pop(item, None)
        ball = self._balls.pop(item, None)
        if ball is None:
            return
        self._radii[ball.radius] -= 1
        if not self._radii[ball.radius]:
            del self._radii[ball.radius]
        for size, grid in self._grids.items():
            cell = _cell_of(ball.centre, size)
            del grid[cell][item]
            if not grid[cell]:
                del grid[cell]

    def near(self, centre: tuple[float, ...], radius: float) -> list[T]:
        """Every item whose ball touches this one, and some more."""
        self.refresh()
        reach = radius + max(self._radii, default=0.0)
        if not 0 < reach < 1e100:
            return list(self._balls)
        size = 4.0 ** math.ceil(math.log(reach, 4))
        if size not in self._grids:
            self._grids[size] = {}
            for item, ball in self._balls.items():
                self._file(item, ball, size)
        # A cell is at least as wide as the reach, so the neighbours of the centre's cell cover it.
        around = [(index - 1, index, index + 1) for index in _cell_of(centre, size)]
        return [item for cell in product(*around) for item in self._grids[size].get(cell, ())]

    def refresh(self) -> None:
        moved, self._moved = self._moved, {}
        for item in moved:
            ball = self._locate(item)
            if ball != self._balls.get(item):
                self.remove(item)
                if ball is not None:
                    self._balls[item] = ball
                    self._radii[ball.radius] += 1
                    for size in self._grids:
                        self._file(item, ball, size)

    def _file(self, item: T, ball: Ball, size: float) -> None:
        self._grids[size].setdefault(_cell_of(ball.centre, size), {})[item] = None


def _cell_of(point: tuple[float, ...], size: float) -> _Cell:
    return tuple([part // size for part in point[:3]])
