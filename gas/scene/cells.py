"""A level cut into convex cells, each empty or solid, and the portals between them.

It is a BSP tree, which is split only where it is asked about. So a large level costs nothing to open, and the cells
are the same in whatever order they are reached.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import Enum
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from gas.scene.shapes import REACH, Box, Plane
from gas.scene.solids import Solid
from gas.scene.vectors import UP, Vec3, cross, dot, length, lerp, rotate, scale, step, sub, unit, vec3

Polygon: TypeAlias = list[Vec3]

SEAM = 0.5
"""Each solid is grown by this many centimetres, which closes the cracks between those that are meant to touch."""
_FLAT = 0.01
"""A point this near to a plane is on it."""
_OUTSIDE = 4 * REACH
_FEW = 8
"""A cell with more solids than this is halved, to keep the tree shallow."""


class Fill(Enum):
    EMPTY = "empty"
    SOFT = "soft"
    """It blocks sight, but can be walked through, as a hedge can."""
    HARD = "hard"


class Portal(NamedTuple):
    cell: Cell
    """The one that it leads to."""
    fill: Fill
    planes: list[Plane]
    """It is what lies behind them all."""
    bounds: tuple[float, ...]
    """The x and y of its middle, half its width along each, and its lowest and highest z."""


class _Face(NamedTuple):
    plane: Plane
    polygon: Polygon
    beyond: Cell | None
    """Its other side, which may have been split since."""


class Blocks:
    """The solids that block sight, as columns of arrays: the hard ones first, and of those the largest."""

    def __init__(self, solids: Sequence[Solid]) -> None:
        self.solids = sorted(solids, key=lambda it: ("move" not in it.blocks, -length(it.shape.half)))
        self.centres = np.reshape([it.position for it in self.solids], (-1, 3)).T
        self.halves = np.reshape([it.shape.half for it in self.solids], (-1, 3)).T + SEAM
        turns = [rotate((1.0, 0.0, 0.0), it.rotation) for it in self.solids]
        self.cosines, self.sines, _ = np.reshape(turns, (-1, 3)).T
        self.is_box = np.array([isinstance(it.shape, Box) for it in self.solids], bool)
        self.is_soft = np.array(["move" not in it.blocks for it in self.solids], bool)

    def extents(self, normal: Vec3, which: np.ndarray) -> np.ndarray:
        """How far these reach from their centres, along a direction."""
        (x, y, z), cosine, sine = normal, self.cosines[which], self.sines[which]
        long, wide, tall = self.halves[:, which]
        reach: np.ndarray = abs(x * cosine + y * sine) * long + abs(y * cosine - x * sine) * wide
        reach += abs(z) * tall
        return reach


class Cell:
    def __init__(self, blocks: Blocks, inside: np.ndarray, faces: list[_Face]) -> None:
        """`inside` has the numbers of the blocks that may be in it."""
        self._blocks, self._inside, self._faces = blocks, inside, faces

    @classmethod
    def around(cls, blocks: Blocks) -> Cell:
        """The root of a tree."""
        planes = Box((1.0, 1.0, 1.0))._planes()
        planes = [(normal, _OUTSIDE) for normal, _ in planes]
        faces = [_Face(it, _section(it, [other for other in planes if other != it]), None) for it in planes]
        return cls(blocks, np.arange(len(blocks.solids)), faces)

    def split_all(self) -> None:
        """Do now what would otherwise be done when each cell is first reached."""
        if self._content is Fill.EMPTY:
            _ = self.portals
        for part in () if isinstance(self._content, Fill) else self._content[1:]:
            part.split_all()

    def leaf_at(self, point: Vec3) -> Cell:
        cell = self
        while not isinstance(split := cell._content, Fill):
            (normal, offset), behind, in_front = split
            cell = behind if dot(normal, point) < offset else in_front
        return cell

    @cached_property
    def portals(self) -> list[Portal]:
        """Of a leaf."""
        return [
            Portal(cell, fill, _planes_round(piece, plane), _bounds_of(piece))
            for plane, polygon, beyond in self._faces
            if beyond is not None
            for cell, fill, piece in beyond._leaves_under(polygon)
        ]

    def _leaves_under(self, polygon: Polygon) -> Iterator[tuple[Cell, Fill, Polygon]]:
        waiting = [(self, polygon)]
        while waiting:
            cell, polygon = waiting.pop()
            if isinstance(content := cell._content, Fill):
                yield cell, content, polygon
            else:
                plane, behind, in_front = content
                halves = (behind, _clip(polygon, plane)), (in_front, _clip(polygon, _flipped(plane)))
                waiting += [it for it in halves if it[1]]

    @cached_property
    def _content(self) -> Fill | tuple[Plane, Cell, Cell]:
        """What fills it, or else the plane that splits it, and its parts behind and in front of that."""
        corners = np.array([corner for face in self._faces for corner in face.polygon]).reshape(-1, 3)
        inside = self._inside
        if len(inside) > _FEW:
            normal, offset = plane = self._median(inside)
            gaps = (corners * normal).sum(axis=1) - offset
            is_even = max(map(len, self._shared_out(plane, inside))) < 0.8 * len(inside)
            if is_even and gaps.min(initial=0) < -_FLAT and gaps.max(initial=0) > _FLAT:
                return self._split(plane, inside)
        for rank, number in enumerate(inside):
            planes = _outer_planes(self._blocks.solids[number])
            normals, offsets = map(np.array, zip(*planes, strict=True))
            gaps = (corners[:, None] * normals).sum(axis=2) - offsets
            if (gaps > -_FLAT).all(axis=0).any():
                continue  # it is not in this cell after all
            if not (cuts := (gaps > _FLAT).any(axis=0)).any():
                return Fill.SOFT if self._blocks.is_soft[number] else Fill.HARD
            return self._split(planes[cuts.argmax()], inside[rank:])
        return Fill.EMPTY

    def _median(self, inside: np.ndarray) -> Plane:
        centres = self._blocks.centres[:, inside]
        axis = np.ptp(centres, axis=1).argmax()
        normal = vec3(np.eye(3)[axis].tolist())
        return normal, float(np.sort(centres[axis] - self._blocks.extents(normal, inside))[len(inside) // 2])

    def _shared_out(self, plane: Plane, inside: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        normal, offset = plane
        gaps = (self._blocks.centres[:, inside].T * normal).sum(axis=1) - offset
        extents = self._blocks.extents(normal, inside) - _FLAT
        return inside[gaps < extents], inside[gaps > -extents]

    def _split(self, plane: Plane, inside: np.ndarray) -> tuple[Plane, Cell, Cell]:
        behind, in_front = (Cell(self._blocks, it, []) for it in self._shared_out(plane, inside))
        section = _section(plane, [face.plane for face in self._faces])
        for part, side, other in ((behind, plane, in_front), (in_front, _flipped(plane), behind)):
            faces = [face._replace(polygon=_clip(face.polygon, side)) for face in self._faces]
            part._faces = [face for face in (*faces, _Face(side, section, other)) if face.polygon]
        return plane, behind, in_front


def _outer_planes(solid: Solid) -> list[Plane]:
    """Its sides, the broadest first, and then its top and bottom. In that order they leave cells with few portals."""
    planes = sorted(solid._planes, key=lambda it: (abs(it[0][2]), it[1] - dot(it[0], solid.position)))
    return [(normal, offset + SEAM) for normal, offset in planes]


def _flipped(plane: Plane) -> Plane:
    return scale(plane[0], -1), -plane[1]


def _section(plane: Plane, sides: Sequence[Plane]) -> Polygon:
    """The part of a plane that is behind all the sides."""
    normal, offset = plane
    across = unit(cross(normal, UP if abs(normal[2]) < 0.9 else (1.0, 0.0, 0.0)))
    along, centre, far = cross(normal, across), scale(normal, offset), 4 * _OUTSIDE
    corners = ((far, far), (-far, far), (-far, -far), (far, -far))
    polygon = [step(step(centre, across, right), along, up) for right, up in corners]
    for side in sides:
        polygon = _clip(polygon, side)
    return polygon


def _clip(polygon: Polygon, plane: Plane) -> Polygon:
    """The part that is behind a plane. It is empty if that is no more than an edge."""
    (east, north, up), offset = plane
    gaps = [east * x + north * y + up * z - offset for x, y, z in polygon]
    if min(gaps, default=0.0) > -_FLAT:
        return []
    if max(gaps) < _FLAT:
        return polygon
    kept = []
    for index, (corner, gap) in enumerate(zip(polygon, gaps, strict=True)):
        last = gaps[index - 1]
        if min(last, gap) <= -_FLAT and max(last, gap) >= _FLAT:
            kept.append(lerp(polygon[index - 1], corner, last / (last - gap)))
        if gap < _FLAT:
            kept.append(corner)
    return kept


def _bounds_of(polygon: Polygon) -> tuple[float, ...]:
    (west, east), (south, north), heights = ((min(it), max(it)) for it in zip(*polygon, strict=True))
    return ((west + east) / 2, (south + north) / 2, (east - west) / 2, (north - south) / 2, *heights)


def _planes_round(polygon: Polygon, plane: Plane) -> list[Plane]:
    centre, planes = vec3([sum(parts) / len(polygon) for parts in zip(*polygon, strict=True)]), []
    for index, corner in enumerate(polygon):
        if length(edge := sub(corner, polygon[index - 1])) > _FLAT:
            normal = unit(cross(edge, plane[0]))
            side = (normal, dot(normal, corner))
            planes.append(side if dot(normal, centre) < side[1] else _flipped(side))
    return [*planes, plane, _flipped(plane)]
