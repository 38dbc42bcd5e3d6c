"""Queries against solids that never move.

A solid's own faces answer most of them exactly, and Bullet answers the rest: where a shape meets an edge or
a corner. Bullet alone is out by half a centimetre on a large floor, and loses a large wall that a ray starts
within 10 cm of.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

import numpy as np

from gas.scene import bullet
from gas.scene.grid import CELL, span
from gas.scene.shapes import Round
from gas.scene.solids import Bounds, Solid, Touch, around, overlap, pierce, sweep_faces
from gas.scene.vectors import Vec3, length, step

_GROUP = 256
_MOST_CELLS = 400
_RAY_HALF = (0.01, 0.01, 0.01)


class Collider:
    """It holds no state, so every machine of a process can share one."""

    def __init__(self, solids: Sequence[Solid]) -> None:
        self._groups = [(group, _corners([it.bounds for it in group])) for group in _split(list(solids))]
        self._outer = _corners([(it[0].min(axis=1), it[1].max(axis=1)) for _, it in self._groups])
        self._cells: dict[tuple[int, int], list[Solid]] = {}
        self._vast: list[Solid] = []
        for solid in solids:
            columns, rows = span(solid.bounds)
            if len(columns) * len(rows) > _MOST_CELLS:
                self._vast.append(solid)
            else:
                for cell in product(columns, rows):
                    self._cells.setdefault(cell, []).append(solid)

    def within(self, bounds: Bounds) -> list[Solid]:
        (west, south, _), (east, north, _) = bounds
        column, row = west // CELL, south // CELL
        near: Iterable[Solid]
        if column == east // CELL and row == north // CELL:
            near = self._cells.get((int(column), int(row)), ())
        else:
            columns, rows = span(bounds)
            cells = product(columns, rows) if len(columns) * len(rows) < len(self._cells) else self._cells
            near = {solid: None for cell in cells for solid in self._cells.get(cell, ())}
        return [solid for solid in (*self._vast, *near) if overlap(bounds, solid.bounds)]

    def first(self, shape: Round | None, start: Vec3, heading: Vec3, reach: float) -> Touch | None:
        """What a swept shape, or with None a ray, meets first."""
        half, nearest = _RAY_HALF if shape is None else shape.half, None
        if reach < CELL:
            candidates = [(0.0, it) for it in self.within(around(start, step(start, heading, reach), half))]
        else:
            candidates = self._crossed(start, heading, reach, half)
        for entry, solid in candidates:
            if entry <= reach and (touch := meet(solid, shape, start, heading, reach)) is not None:
                if nearest is None or touch.distance < nearest.distance:
                    nearest, reach = touch, max(touch.distance, 1e-3)
        return nearest

    def way_out(self, solid: Solid) -> Vec3 | None:
        """The shortest move that takes a solid out of the one that it is deepest in, if it is in any."""
        ways = [way for other in self.within(solid.bounds) if (way := bullet.way_out(solid, other))]
        return max(ways, key=length) if ways else None

    def _crossed(self, start: Vec3, heading: Vec3, reach: float, half: Vec3) -> list[tuple[float, Solid]]:
        """The solids whose bounds a long line crosses, nearest first, by whole arrays at a time."""
        (x, y, z), (east, north, up) = start, half
        origin = np.array([[[x + east], [y + north], [z + up]], [[x - east], [y - north], [z - up]]])
        rates = np.array([[1 / part if abs(part) > 1e-30 else 1e30] for part in heading])
        groups = self._groups
        if len(groups) > 1:
            groups = [groups[index] for _, index in _entries(self._outer, origin, rates, reach)]
        crossed = [
            (entry, solids[index])
            for solids, corners in groups
            for entry, index in _entries(corners, origin, rates, reach)
        ]
        return sorted(crossed, key=lambda it: it[0])


def meet(solid: Solid, shape: Round | None, start: Vec3, heading: Vec3, reach: float) -> Touch | None:
    if shape is None:
        return pierce(solid, start, heading, reach)
    sure, touch = sweep_faces(solid, shape, start, heading, reach)
    return touch if sure else bullet.sweep(solid, shape, start, heading, reach)


def nearest_touch(
    solids: Iterable[Solid], shape: Round | None, start: Vec3, heading: Vec3, reach: float
) -> Touch | None:
    touch = None
    for solid in solids:
        if (nearer := meet(solid, shape, start, heading, reach)) and nearer.distance <= reach:
            touch, reach = nearer, max(nearer.distance, 1e-3)
    return touch


def _entries(
    corners: np.ndarray, origin: np.ndarray, rates: np.ndarray, reach: float
) -> Iterable[tuple[float, int]]:
    near, far = (corners - origin) * rates
    enter, leave = np.minimum(near, far).max(axis=0), np.maximum(near, far).min(axis=0)
    crossed = (np.maximum(enter, 0.0) <= np.minimum(leave, reach)).nonzero()[0]
    return zip(enter[crossed].tolist(), crossed.tolist(), strict=True)


def _corners(boxes: Sequence[object]) -> np.ndarray:
    """By corner, axis and box."""
    return np.ascontiguousarray(np.array(boxes).reshape(-1, 2, 3).transpose(1, 2, 0))


def _split(solids: list[Solid]) -> Iterator[list[Solid]]:
    if len(solids) > _GROUP:
        axis = int(np.ptp([solid.position for solid in solids], axis=0).argmax())
        solids.sort(key=lambda solid: solid.position[axis])
        yield from _split(solids[: len(solids) // 2])
        yield from _split(solids[len(solids) // 2 :])
    elif solids:
        yield solids
