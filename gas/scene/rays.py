"""Rays against a level's solids. Bullet's own lose a large wall that they start within 10 cm of."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from gas.scene.solids import Solid, Touch
from gas.scene.vectors import Vec3

_GROUP = 256


class RayIndex:
    """Bounds are tested a whole array at a time, and the nearest few solids exactly."""

    def __init__(self, solids: Sequence[Solid]) -> None:
        self._groups = [(group, _corners(group)) for group in _split(list(solids))]
        self._outer = np.array([[it[0].min(axis=1), it[1].max(axis=1)] for _, it in self._groups]).reshape(
            -1, 2, 3
        )
        self._outer = self._outer.transpose(1, 2, 0)

    def trace(self, start: Vec3, heading: Vec3, reach: float) -> Touch | None:
        origin = np.array(start)[:, None]
        rates = np.array([1 / part if abs(part) > 1e-30 else 1e30 for part in heading])[:, None]
        groups, nearest = self._groups, None
        if len(groups) > 1:
            groups = [groups[index] for _, index in _crossed(self._outer, origin, rates, reach)]
        for solids, corners in groups:
            for entry, index in _crossed(corners, origin, rates, reach):
                if entry <= reach and (touch := solids[index]._pierce(start, heading, reach)) is not None:
                    nearest, reach = touch, touch.distance
        return nearest


def _crossed(
    corners: np.ndarray, origin: np.ndarray, rates: np.ndarray, reach: float
) -> list[tuple[float, int]]:
    """Where the ray enters each box that it crosses, nearest first."""
    near, far = (corners - origin) * rates
    enter, leave = np.minimum(near, far).max(axis=0), np.maximum(near, far).min(axis=0)
    crossed = (np.maximum(enter, 0.0) <= np.minimum(leave, reach)).nonzero()[0]
    return sorted(zip(enter[crossed].tolist(), crossed.tolist(), strict=True)) if len(crossed) else []


def _corners(solids: Sequence[Solid]) -> np.ndarray:
    """By corner, axis and solid."""
    return np.ascontiguousarray(np.array([solid.bounds for solid in solids]).transpose(1, 2, 0))


def _split(solids: list[Solid]) -> Iterator[list[Solid]]:
    if len(solids) > _GROUP:
        axis = int(np.ptp([solid.position for solid in solids], axis=0).argmax())
        solids.sort(key=lambda solid: solid.position[axis])
        yield from _split(solids[: len(solids) // 2])
        yield from _split(solids[len(solids) // 2 :])
    elif solids:
        yield solids
