"""Meshes made of a few kinds of coloured solid."""

from __future__ import annotations

import array
import itertools
import math
from collections.abc import Sequence
from typing import Self, TypeAlias

from panda3d import core

from cues import Transform
from gas.scene.vectors import (
    UNROTATED,
    ZERO,
    Rotation,
    Vec3,
    angles_of,
    cross,
    direction,
    dot,
    length,
    lerp,
    rotation,
    scale,
    sub,
    unit,
    vec3,
)

from .palette import Colour

Node: TypeAlias = "core.NodePath[core.PandaNode]"

_AROUND = ((-1, -1), (1, -1), (1, 1), (-1, 1))


def _format() -> core.GeomVertexFormat:
    columns = core.GeomVertexArrayFormat()
    columns.add_column("vertex", 3, core.Geom.NT_float32, core.Geom.C_point)
    columns.add_column("normal", 3, core.Geom.NT_float32, core.Geom.C_normal)
    columns.add_column("color", 4, core.Geom.NT_float32, core.Geom.C_color)
    return core.GeomVertexFormat.register_format(columns)


_FORMAT = _format()


def place(node: Node, position: Vec3, turned: Rotation) -> None:
    node.set_pos_quat(position, core.LQuaternion(*turned))


def facing(way: Vec3) -> Rotation:
    """The rotation that takes +X to a direction."""
    return rotation(*angles_of(way))


class Mesh:
    """Each solid is convex and is given about its own centre, which tells its faces' outsides."""

    def __init__(self) -> None:
        self._numbers = array.array("f")

    def box(
        self, size: Vec3, at: Vec3, colour: Colour, turned: Rotation = UNROTATED, bevel: float = 0
    ) -> Self:
        """Add a box about `at`, with `bevel` cut off its edges."""
        bevel = min(bevel, min(size) / 3)

        def corner(signs: Sequence[int], axis: int) -> Vec3:
            """Of the face that is square to this axis."""
            return vec3([signs[i] * (size[i] / 2 - bevel * (i != axis)) for i in range(3)])

        def signs(axis: int, along: int, one: int, other: int) -> list[int]:
            return [(along, one, other)[(i - axis) % 3] for i in range(3)]

        faces = [
            [corner(signs(axis, side, *pair), axis) for pair in _AROUND]
            for axis in range(3)
            for side in (-1, 1)
        ]
        if bevel:
            faces += [
                [corner(signs(axis, end, *pair), (axis + 1 + (side > 0)) % 3) for end, side in _AROUND]
                for axis in range(3)
                for pair in _AROUND
            ]
            faces += [[corner(it, axis) for axis in range(3)] for it in itertools.product((-1, 1), repeat=3)]
        return self._solid(faces, Transform(at, turned), colour)

    def ramp(self, size: Vec3, at: Vec3, colour: Colour, turned: Rotation) -> Self:
        """Add a wedge about `at` that rises towards +X."""
        x, y, z = scale(size, 0.5)
        right, left = ([(-x, side, -z), (x, side, -z), (x, side, z)] for side in (-y, y))
        return self._solid(_prism(right, left), Transform(at, turned), colour, inside=(x / 2, 0, -z / 2))

    def rod(
        self,
        start: Vec3,
        end: Vec3,
        radius: float,
        colour: Colour,
        *,
        tip: float | None = None,
        sides: int = 10,
    ) -> Self:
        """`tip` is its radius at the end, for a cone."""
        half = length(sub(end, start)) / 2
        ring = [direction(360 * side / sides) for side in range(sides)]
        near = [(-half, y * radius, z * radius) for y, z, _ in ring]
        far = [(half, y * (tip or radius), z * (tip or radius)) for y, z, _ in ring]
        return self._solid(
            _prism(near, far), Transform(lerp(start, end, 0.5), facing(sub(end, start))), colour
        )

    def ball(self, radius: float, at: Vec3, colour: Colour, sides: int = 10) -> Self:
        """Add a ball about `at`."""
        rows = sides // 2 + 1
        faces = [
            [
                scale(direction(360 * (side + (i > 0)) / sides, 179 * (row + (j > 0)) / rows - 89.5), radius)
                for i, j in _AROUND
            ]
            for side in range(sides)
            for row in range(rows)
        ]
        return self._solid(faces, Transform(at), colour)

    def polygon(self, points: Sequence[Vec3], colours: Sequence[Colour], normal: Vec3 = (1, 0, 0)) -> Self:
        """A fan about the first point, anticlockwise from its front."""
        for index in range(1, len(points) - 1):
            for corner in (0, index, index + 1):
                self._numbers.extend((*points[corner], *normal, *colours[corner]))
        return self

    def disc(self, centre: Colour, rim: Colour, sides: int = 14, spikes: float = 1.0) -> Self:
        """Of radius 1, facing +X. Each other point of its rim is at the radius `spikes`."""
        angles = [(math.tau * side / sides, spikes if side % 2 else 1.0) for side in range(sides + 1)]
        points = [(0.0, math.cos(angle) * far, math.sin(angle) * far) for angle, far in angles]
        return self.polygon([ZERO, *points], [centre, *[rim] * len(points)])

    def node(self, parent: Node | None = None) -> Node:
        """What has been added, as a Panda3D node."""
        rows = len(self._numbers) // 10
        vertices = core.GeomVertexData("mesh", _FORMAT, core.Geom.UH_static)
        vertices.modify_array(0).modify_handle().set_data(self._numbers.tobytes())
        triangles = core.GeomTriangles(core.Geom.UH_static)
        triangles.add_consecutive_vertices(0, rows)
        geometry, node = core.Geom(vertices), core.GeomNode("mesh")
        geometry.add_primitive(triangles)
        node.add_geom(geometry, core.RenderState.make(core.ColorAttrib.make_vertex()))
        path: Node = core.NodePath(node)
        if parent is not None:
            path.reparent_to(parent)
        return path

    def _solid(self, faces: list[list[Vec3]], where: Transform, colour: Colour, inside: Vec3 = ZERO) -> Self:
        axes = Transform(ZERO, where.rotation)
        for face in faces:
            normal = unit(cross(sub(face[1], face[0]), sub(face[2], face[0])))
            if dot(normal, sub(face[0], inside)) < 0:
                face, normal = face[::-1], scale(normal, -1)
            self.polygon([where.point(point) for point in face], [colour] * len(face), axes.point(normal))
        return self


def _prism(near: list[Vec3], far: list[Vec3]) -> list[list[Vec3]]:
    return [near, far, *([near[i - 1], near[i], far[i], far[i - 1]] for i in range(len(near)))]
