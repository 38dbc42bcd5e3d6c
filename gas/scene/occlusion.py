"""Whether someone who is anywhere in one region could see someone who is anywhere in another.

Every line between two regions lies in their convex hull, the *shaft*. So one can come to see the other only if open
space joins them within the shaft. That is a flood through the level's cells, by the portals that touch the shaft. It
makes walls that touch hide together, at any angle, and a region may stick out through a wall and gain nothing by it.

The answer errs only towards yes: a way through the shaft may be too crooked to see along.

A flood is slow, and few pairs need one. The rest are decided first, all at once: yes if the line between their two
points meets nothing, and no if one box cuts the whole shaft.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

import numpy as np

from gas.scene.cells import EMPTY, HARD, SOFT, Blocks, Cells
from gas.scene.shapes import Plane
from gas.scene.solids import Solid
from gas.scene.vectors import Vec3, unit

_AT_ONCE = 30_000
"""The most pairs of a line and a group of solids that go into one array."""
_GROUP = 8
"""A line is tested against the bounds of so many neighbouring solids together, and only then against each."""
_FIRST_LOOK = 3000.0
"""A long line passes many solids, and is nearly always cut by one of those in so many centimetres from the eye."""
_OWN_AXIS = np.eye(3, dtype=bool)[:, :, None]


class Region(NamedTuple):
    """An upright cylinder, from the height `low` to `high`: where someone who is now at its `point` can get to."""

    point: Vec3
    """It must be inside the cylinder."""
    axis: tuple[float, float]
    """The x and y of the cylinder's centre."""
    radius: float
    low: float
    high: float
    passes_walls: bool = False
    """Whether it includes the parts of the cylinder that a wall cuts off from the point."""


class Occlusion:
    def __init__(self, solids: Sequence[Solid]) -> None:
        self._blocks = blocks = Blocks(solids)
        self._cells = Cells(blocks)
        every = np.arange(len(solids))
        extents = np.array([blocks.extents(vec, every) for vec in ((1, 0, 0), (0, 1, 0), (0, 0, 1))])
        self._groups = np.array(list(_grouped(blocks.centres, every)), int).reshape(-1, _GROUP)
        self._bounds = np.concatenate((blocks.centres, extents)).take(self._groups.T, 1)
        """The centre and then the extents of each solid, by its place in its group and then by group."""
        centres, extents = self._bounds[:3], self._bounds[3:]
        low, high = (centres - extents).min(axis=1), (centres + extents).max(axis=1)
        self._group_bounds = np.concatenate(((high + low) / 2, (high - low) / 2))

    def could_see(self, eyes: Sequence[Region], bodies: Sequence[Region], among: np.ndarray) -> np.ndarray:
        seen, near, far = among.copy(), _table(eyes), _table(bodies)
        lengths = np.hypot(*(far[:2, None] - near[:2, :, None]))
        for rows, columns in self._batches(seen & (lengths > 2 * _FIRST_LOOK)):
            share = _FIRST_LOOK / lengths[rows, columns]
            seen[rows, columns] = ~self._test_solids(near[:, rows], far[:, columns], share)[1]
        leaf_at = functools.cache(self._cells.leaf_at)
        for rows, columns in self._batches(seen):
            is_crossed, is_cut = self._test_solids(near[:, rows], far[:, columns], 1.0)
            seen[rows, columns] = ~is_cut
            for pair in (is_crossed & ~is_cut).nonzero()[0]:
                one, other = eyes[rows[pair]], bodies[columns[pair]]
                starts = leaf_at(tuple(one.point)), leaf_at(tuple(other.point))
                seen[rows[pair], columns[pair]] = self._floods(one, other, starts)
        return seen

    def _batches(self, pairs: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        (rows, columns), size = pairs.nonzero(), max(1, _AT_ONCE // max(1, len(self._groups)))
        return ((rows[at : at + size], columns[at : at + size]) for at in range(0, len(rows), size))

    def _test_solids(
        self, eyes: np.ndarray, bodies: np.ndarray, share: np.ndarray | float
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each pair, whether a solid may be on the line between its points, and whether one cuts its shaft.

        It looks only at the solids along the first `share` of each line.
        """
        blocks, (pairs, solids) = self._blocks, self._near(eyes[:3], (bodies[:3] - eyes[:3]) * share)
        is_crossed, is_cut = np.zeros((2, eyes.shape[1]), bool)
        one, other = self._seen_from(solids, eyes[:, pairs]), self._seen_from(solids, bodies[:, pairs])
        halves = blocks.halves[:, solids]
        is_crossed[pairs[_crosses(one.point, other.point, halves)]] = True
        is_cut[pairs[_cuts(one, other, halves) & blocks.is_box[solids]]] = True
        return is_crossed, is_cut

    def _near(self, starts: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each line and solid such that the line comes within the solid's bounds, or nearly."""
        segments = np.concatenate((starts + offsets / 2, offsets / 2))
        lines, groups = _may_meet(segments[:, :, None], self._group_bounds[:, None]).nonzero()
        members, pairs = _may_meet(segments.take(lines, 1)[:, None], self._bounds.take(groups, 2)).nonzero()
        return lines[pairs], self._groups[groups[pairs], members]

    def _seen_from(self, solids: np.ndarray, regions: np.ndarray) -> _Boxes:
        blocks, (radius, low, high, passes_walls) = self._blocks, regions[5:]
        centres, cosines, sines = blocks.centres[:, solids], blocks.cosines[solids], blocks.sines[solids]
        x, y = regions[0:4:3] - centres[0], regions[1:5:3] - centres[1]  # of the point, and of the axis
        x, y = x * cosines + y * sines, y * cosines - x * sines
        return _Boxes(
            np.array((x[0], y[0], regions[2] - centres[2])),
            np.array((x[1] - radius, y[1] - radius, low - centres[2])),
            np.array((x[1] + radius, y[1] + radius, high - centres[2])),
            (passes_walls > 0) | blocks.is_soft[solids],
        )

    def _floods(self, one: Region, other: Region, starts: tuple[int, int]) -> bool:
        """It floods from their two cells in turn, so a small room at either is soon found to be closed."""
        if starts[0] == starts[1]:
            return True
        portals, reached, order = self._cells.portals, ({starts[0]}, {starts[1]}), count(1)
        waiting = ([(0.0, 0, starts[0])], [(0.0, 0, starts[1])])
        passes_walls, end = one.passes_walls or other.passes_walls, 0
        closed, low, high = None if passes_walls else HARD, min(one.low, other.low), max(one.high, other.high)
        east, north, _ = unit((one.axis[1] - other.axis[1], other.axis[0] - one.axis[0], 0.0))
        offset, radius = east * one.axis[0] + north * one.axis[1], max(one.radius, other.radius)
        across, along = abs(east), abs(north)
        while waiting[end]:
            for cell, fill, planes, (x, y, wide, deep, bottom, top) in portals[heappop(waiting[end])[2]]:
                if fill == closed or bottom > high or top < low or cell in reached[end]:
                    continue
                if abs(east * x + north * y - offset) > radius + across * wide + along * deep:
                    continue  # well to one side, as most are
                if (span := _touches(planes, one, other)) is None:
                    continue
                if fill != EMPTY and not _can_enter(fill, span, one, other):
                    continue
                if cell in reached[1 - end]:
                    return True
                reached[end].add(cell)
                heappush(waiting[end], (span[0] if end else -span[1], next(order), cell))  # farthest first
            end = 1 - end if waiting[end] else end
        return False


class _Boxes(NamedTuple):
    """Regions, each in the frame of one solid. The first three are by axis."""

    point: np.ndarray
    low: np.ndarray
    high: np.ndarray
    passes: np.ndarray
    """Whether it can go through that solid."""


def _grouped(centres: np.ndarray, solids: np.ndarray) -> Iterator[np.ndarray]:
    """Groups of `_GROUP` neighbours. One that is short of that repeats its members."""
    if len(solids) > _GROUP:
        along = centres[np.ptp(centres[:, solids], axis=1).argmax(), solids]
        half = math.ceil(len(solids) / _GROUP / 2) * _GROUP
        for part in np.split(solids[along.argsort(kind="stable")], [half]):
            yield from _grouped(centres, part)
    elif len(solids):
        yield np.resize(solids, _GROUP)


def _may_meet(segments: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Whether segments come within boxes. A segment is its middle and half its offset, and a box is likewise."""
    (x, y, z, east, north, up), (box_x, box_y, box_z, wide, deep, tall) = segments, bounds
    x, y, across, along = box_x - x, box_y - y, abs(east), abs(north)
    meets: np.ndarray = abs(x * north - y * east) <= wide * along + deep * across
    meets &= (abs(x) <= wide + across) & (abs(y) <= deep + along) & (abs(box_z - z) <= tall + abs(up))
    return meets


def _table(regions: Sequence[Region]) -> np.ndarray:
    return np.array([(*it.point, *it.axis, *it[2:]) for it in regions], float).reshape(-1, 9).T


def _crosses(starts: np.ndarray, ends: np.ndarray, halves: np.ndarray) -> np.ndarray:
    along = ends - starts
    along[along == 0] = 1e-12
    to_low, to_high = (-halves - starts) / along, (halves - starts) / along
    enters, leaves = np.minimum(to_low, to_high).max(axis=0), np.maximum(to_low, to_high).min(axis=0)
    crosses: np.ndarray = np.maximum(enters, 0) <= np.minimum(leaves, 1)
    return crosses


def _cuts(one: _Boxes, other: _Boxes, halves: np.ndarray) -> np.ndarray:
    """Whether one of a box's three middle planes has the points on its two sides, and meets the shaft only in the box.

    The shaft is the first region, changing evenly into the second as a share goes from 0 to 1.
    """
    rises = other.point > 0
    fronts = [np.where(rises, it.high, -it.low) for it in (one, other)]
    backs = [np.where(rises, it.low, -it.high) for it in (one, other)]
    cuts = one.point * other.point < 0
    cuts &= ((fronts[0] < 0) | ~one.passes) & ((backs[1] > 0) | ~other.passes)
    for start, end in (fronts, backs):
        share = (-start / np.maximum(end - start, 1e-9)).clip(0, 1)[:, None]
        low, high = one.low + (other.low - one.low) * share, one.high + (other.high - one.high) * share
        cuts &= ((np.maximum(-low, high) <= halves) | _OWN_AXIS).all(axis=1)
    return np.asarray(cuts.any(axis=0))


def _touches(planes: Sequence[Plane], one: Region, other: Region) -> tuple[float, float] | None:
    """The first and last shares of the way at which the shaft is partly behind each of a portal's planes, if any."""
    (_, (x, y), radius, low, high, _), (_, (far_x, far_y), far_radius, far_low, far_high, _) = one, other
    first, last = 0.0, 1.0
    for (east, north, up), offset in planes:
        if up:
            level = math.hypot(east, north)
            start = east * x + north * y - level * radius + up * (low if up > 0 else high) - offset
            end = east * far_x + north * far_y - level * far_radius - offset
            end += up * (far_low if up > 0 else far_high)
        else:
            start, end = (
                east * x + north * y - radius - offset,
                east * far_x + north * far_y - far_radius - offset,
            )
        if start > 0:
            if end > 0:
                return None
            if (share := start / (start - end)) > first:
                first = share
        elif end > 0 and (share := start / (start - end)) < last:
            last = share
    return (first, last) if first <= last else None


def _can_enter(fill: int, span: tuple[float, float], one: Region, other: Region) -> bool:
    """Sight cannot go into a solid, but someone whose own region touches it may."""
    is_soft = fill == SOFT
    return (span[0] == 0 and (is_soft or one.passes_walls)) or (
        span[1] == 1 and (is_soft or other.passes_walls)
    )
