"""A level cut into convex cells, each empty or solid, and the portals between them.

It is a BSP tree, built whole before play. What it keeps is plain tuples of numbers, which Python's garbage collector
stops scanning. A large level has a million of them, and as objects they would lengthen every full collection.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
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


EMPTY, SOFT, HARD = range(3)
"""What fills a cell. A soft one blocks sight but can be walked through, as a hedge can."""

Portal: TypeAlias = tuple[int, int, tuple[Plane, ...], tuple[float, ...]]
"""The cell that it leads to, that cell's fill, the planes that it lies behind, and its bounds.

The bounds are the x and y of its middle, half its width along each, and its lowest and highest z.
"""


class _Face(NamedTuple):
    plane: Plane
    polygon: Polygon
    beyond: int | None
    """The cell on its other side, which may have been split since. Only one of the two cells notes the other."""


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


class Cells:
    """Each cell has a number, and the root's is 0."""

    def __init__(self, blocks: Blocks) -> None:
        self._nodes: list[int | tuple[Plane, int, int]] = [EMPTY]
        """By cell: its fill, or else the plane that splits it, and its parts behind and in front of that."""
        planes = [(normal, _OUTSIDE) for normal, _ in Box((1.0, 1.0, 1.0))._planes()]
        faces = [_Face(it, _section(it, [other for other in planes if other != it]), None) for it in planes]
        waiting, leaves = [(0, np.arange(len(blocks.solids)), faces)], []
        while waiting:
            cell, inside, faces = waiting.pop()
            if isinstance(content := _content(blocks, inside, faces), int):
                self._nodes[cell] = content
                leaves.append((cell, content, faces))
                continue
            (plane, inside), first = content, len(self._nodes)
            self._nodes[cell] = (plane, first, first + 1)
            self._nodes += (EMPTY, EMPTY)
            parts = _shared_out(blocks, plane, inside), _halves(faces, plane, in_front=first + 1)
            waiting += zip((first, first + 1), *parts, strict=True)
        self.portals = self._connect(leaves)
        """By cell."""

    def leaf_at(self, point: Vec3) -> int:
        cell = 0
        while not isinstance(split := self._nodes[cell], int):
            (normal, offset), behind, in_front = split
            cell = behind if dot(normal, point) < offset else in_front
        return cell

    def _connect(self, leaves: list[tuple[int, int, list[_Face]]]) -> list[tuple[Portal, ...]]:
        portals: list[list[Portal]] = [[] for _ in self._nodes]
        for cell, fill, faces in leaves:
            for plane, polygon, beyond in faces:
                for other, other_fill, piece in () if beyond is None else self._leaves_under(beyond, polygon):
                    planes, bounds = _planes_round(piece, plane), _bounds_of(piece)
                    portals[cell].append((other, other_fill, planes, bounds))
                    portals[other].append((cell, fill, planes, bounds))
        return list(map(tuple, portals))

    def _leaves_under(self, cell: int, polygon: Polygon) -> Iterator[tuple[int, int, Polygon]]:
        """Each leaf of a cell that the polygon touches, with its fill and its piece of the polygon."""
        waiting = [(cell, polygon)]
        while waiting:
            cell, polygon = waiting.pop()
            if isinstance(content := self._nodes[cell], int):
                yield cell, content, polygon
            else:
                plane, behind, in_front = content
                halves = (behind, _clip(polygon, plane)), (in_front, _clip(polygon, _flipped(plane)))
                waiting += [it for it in halves if it[1]]


def _content(blocks: Blocks, inside: np.ndarray, faces: list[_Face]) -> int | tuple[Plane, np.ndarray]:
    """A cell's fill, or else the plane to split it by and the blocks to share out. It may hold those `inside`."""
    if not len(inside):
        return EMPTY
    corners = np.array([corner for face in faces for corner in face.polygon]).reshape(-1, 3)
    if len(inside) > _FEW:
        normal, offset = plane = _median(blocks, inside)
        gaps = (corners * normal).sum(axis=1) - offset
        is_even = max(map(len, _shared_out(blocks, plane, inside))) < 0.8 * len(inside)
        if is_even and gaps.min(initial=0) < -_FLAT and gaps.max(initial=0) > _FLAT:
            return plane, inside
    for rank, number in enumerate(inside):
        planes = _outer_planes(blocks.solids[number])
        normals, offsets = map(np.array, zip(*planes, strict=True))
        gaps = (corners[:, None] * normals).sum(axis=2) - offsets
        if (gaps > -_FLAT).all(axis=0).any():
            continue  # it is not in this cell after all
        if not (cuts := (gaps > _FLAT).any(axis=0)).any():
            return SOFT if blocks.is_soft[number] else HARD
        return planes[cuts.argmax()], inside[rank:]
    return EMPTY


def _median(blocks: Blocks, inside: np.ndarray) -> Plane:
    centres = blocks.centres[:, inside]
    axis = np.ptp(centres, axis=1).argmax()
    normal = vec3(np.eye(3)[axis].tolist())
    return normal, float(np.sort(centres[axis] - blocks.extents(normal, inside))[len(inside) // 2])


def _shared_out(blocks: Blocks, plane: Plane, inside: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The blocks that reach behind a plane, and those that reach in front of it."""
    normal, offset = plane
    gaps = (blocks.centres[:, inside].T * normal).sum(axis=1) - offset
    extents = blocks.extents(normal, inside) - _FLAT
    return inside[gaps < extents], inside[gaps > -extents]


def _halves(faces: list[_Face], plane: Plane, in_front: int) -> Iterator[list[_Face]]:
    """The faces of a cell's part behind a plane, and then those of its part `in_front`."""
    section = _section(plane, [face.plane for face in faces])
    for side, beyond in ((plane, in_front), (_flipped(plane), None)):
        clipped = [_Face(it.plane, _clip(it.polygon, side), it.beyond) for it in faces]
        yield [face for face in (*clipped, _Face(side, section, beyond)) if face.polygon]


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


def _planes_round(polygon: Polygon, plane: Plane) -> tuple[Plane, ...]:
    centre, planes = vec3([sum(parts) / len(polygon) for parts in zip(*polygon, strict=True)]), []
    for index, corner in enumerate(polygon):
        if length(edge := sub(corner, polygon[index - 1])) > _FLAT:
            normal = unit(cross(edge, plane[0]))
            side = (normal, dot(normal, corner))
            planes.append(side if dot(normal, centre) < side[1] else _flipped(side))
    return (*planes, plane, _flipped(plane))
