"""A shape in its place, and its exact geometry."""

from __future__ import annotations

import math
from functools import cached_property
from typing import NamedTuple, TypeAlias

import attrs

from gas.scene.shapes import CHANNELS, Ball, Capsule, Channel, Plane, Round, Shape
from gas.scene.vectors import UNROTATED, UP, Rotation, Vec3, add, dot, length, rotate, scale, step, sub, unit

Bounds: TypeAlias = tuple[Vec3, Vec3]
"""The least and the greatest corner of a box along the axes."""

_ROUND = (Ball, Capsule)
_EPSILON = 1e-5
_ON_FACE = 1.0
"""How far from a face Bullet may put a point that lies on it."""


@attrs.define(eq=False, slots=False)
class Solid:
    """A shape at a position and a rotation: a piece of a level, or of a thing at one moment."""

    shape: Shape
    position: Vec3
    rotation: Rotation = UNROTATED
    surface: str = "default"
    blocks: tuple[Channel, ...] = CHANNELS
    """The channels whose queries it stops."""

    @cached_property
    def bounds(self) -> Bounds:
        """The least and the greatest corner of a box round it, along the world's axes."""
        half = self.shape.half
        if self.rotation != UNROTATED:
            edges = ((half[0], 0.0, 0.0), (0.0, half[1], 0.0), (0.0, 0.0, half[2]))
            x, y, z = (rotate(edge, self.rotation) for edge in edges)
            half = (
                abs(x[0]) + abs(y[0]) + abs(z[0]),
                abs(x[1]) + abs(y[1]) + abs(z[1]),
                abs(x[2]) + abs(y[2]) + abs(z[2]),
            )
        return sub(self.position, half), add(self.position, half)

    def crosses(self, start: Vec3, end: Vec3) -> bool:
        """Return whether any part of a line is inside it, whatever channels it blocks."""
        return pierce(self, start, unit(sub(end, start)), math.dist(start, end) + _EPSILON) is not None

    @cached_property
    def _planes(self) -> list[Plane]:
        turned = ((rotate(normal, self.rotation), offset) for normal, offset in self.shape._planes())
        return [(normal, offset + dot(normal, self.position)) for normal, offset in turned]


class Touch(NamedTuple):
    """Where a ray or a swept shape first meets a solid."""

    distance: float
    point: Vec3
    normal: Vec3
    solid: Solid


def nearest_point(solid: Solid, point: Vec3) -> Vec3:
    """A solid's point that is nearest to another. Near a ramp's edges it is a little further off than need be."""
    if isinstance(solid.shape, _ROUND):
        axis, spine = rotate(UP, solid.rotation), solid.shape.half_height - solid.shape.radius
        core = step(solid.position, axis, max(-spine, min(spine, dot(sub(point, solid.position), axis))))
        return step(core, unit(sub(point, core)), min(solid.shape.radius, math.dist(point, core)))
    for normal, offset in solid._planes * 3:
        point = step(point, normal, min(0.0, offset - dot(normal, point)))
    return point


def face_along(solid: Solid, normal: Vec3) -> Plane | None:
    x, y, z = normal
    for plane in solid._planes:
        own = plane[0]
        if own[0] * x + own[1] * y + own[2] * z > 0.9999:
            return plane
    return None


def top_face_at(solid: Solid, point: Vec3) -> Plane | None:
    """Of the faces that meet at a point, the one that looks most upwards."""
    meeting = [plane for plane in solid._planes if abs(dot(plane[0], point) - plane[1]) < _ON_FACE]
    return max(meeting, key=lambda plane: plane[0][2], default=None)


def sweep_faces(
    solid: Solid, shape: Round, start: Vec3, heading: Vec3, reach: float
) -> tuple[bool, Touch | None]:
    """Whether the faces alone decide a sweep, and its result if so. Near an edge they cannot, and Bullet must."""
    radius, spine = shape.radius, shape.half_height - shape.radius
    if isinstance(solid.shape, _ROUND):
        if spine and solid.rotation != UNROTATED:
            return False, None
        touch = _pierce_round(solid, solid.shape, start, heading, reach, radius, spine)
        is_leaving = spine and touch is not None and dot(touch.normal, heading) >= 0
        return True, None if is_leaving else touch
    (x, y, z), (east, north, up) = start, heading
    enter, leave, met = -math.inf, reach, None
    for face in solid._planes:
        (a, b, c), offset = face
        gap = a * x + b * y + c * z - offset - radius - abs(c) * spine
        approach = -(a * east + b * north + c * up)
        if gap >= 0 and gap >= approach * reach:
            return True, None
        if approach > 1e-9:
            if gap / approach > enter:
                enter, met = gap / approach, face
        elif approach < -1e-9:
            leave = min(leave, gap / approach)
    if enter > leave:
        return True, None
    if met is None or enter < 0:
        return False, None
    normal = met[0]
    end = math.copysign(spine, normal[2]) if abs(normal[2]) > 1e-9 else 0.0
    point = step((x + east * enter, y + north * enter, z + up * enter - end), normal, -radius)
    on_face = all(dot(other, point) <= offset + 1e-6 for other, offset in solid._planes)
    return on_face, Touch(enter, point, normal, solid)


def pierce(solid: Solid, start: Vec3, heading: Vec3, reach: float) -> Touch | None:
    """Where a ray enters. One that starts inside does so at once."""
    if isinstance(solid.shape, _ROUND):
        return _pierce_round(solid, solid.shape, start, heading, reach, 0.0)
    (x, y, z), (east, north, up) = start, heading
    enter, leave, normal = 0.0, reach, (-east, -north, -up)
    for outward, offset in solid._planes:
        a, b, c = outward
        gap, approach = a * x + b * y + c * z - offset, -(a * east + b * north + c * up)
        if approach > 1e-12:
            if gap > enter * approach:
                enter, normal = gap / approach, outward
        elif approach < -1e-12:
            leave = min(leave, gap / approach)
        elif gap > 0:
            return None
    return Touch(enter, step(start, heading, enter), normal, solid) if enter + 1e-6 < leave else None


def _pierce_round(
    solid: Solid,
    shape: Ball | Capsule,
    start: Vec3,
    heading: Vec3,
    reach: float,
    girth: float,
    longer: float = 0.0,
) -> Touch | None:
    """A swept ball, or a capsule parallel to the solid, is a ray against a solid that is thicker and longer."""
    if miss(start, heading, reach, solid.position, shape.half_height + girth + longer) > 0:
        return None
    axis, own_spine = rotate(UP, solid.rotation), shape.half_height - shape.radius
    spine, radius = own_spine + longer, shape.radius + girth
    offset = sub(start, solid.position)
    height, climb = dot(offset, axis), dot(heading, axis)
    distance = _enter(step(offset, axis, -height), step(heading, axis, -climb), radius)
    if distance > reach:  # it misses even an endless cylinder
        return None
    if abs(along := height + climb * distance) > spine:
        distance = _enter(step(offset, axis, -math.copysign(spine, along)), heading, radius)
        if distance > reach:
            return None
    along = max(-spine, min(spine, height + climb * distance))
    normal = unit(sub(step(offset, heading, distance), scale(axis, along)))
    core = step(solid.position, axis, max(-own_spine, min(own_spine, along)))
    return Touch(distance, step(core, normal, shape.radius), normal, solid)


def apart(solid: Solid, of: Solid) -> tuple[Vec3, float] | None:
    """For two upright round solids, the direction from the other to this one, and the gap. Otherwise None."""
    one, other = solid.shape, of.shape
    if not (
        isinstance(one, _ROUND) and isinstance(other, _ROUND) and solid.rotation == of.rotation == UNROTATED
    ):
        return None
    spine = one.half_height - one.radius + other.half_height - other.radius
    x, y, z = sub(solid.position, of.position)
    offset = (x, y, z - max(-spine, min(spine, z)))
    return unit(offset) if any(offset) else (1.0, 0.0, 0.0), length(offset) - one.radius - other.radius


def is_clear_of(solid: Solid, shape: Round, centre: Vec3) -> bool:
    """Whether one of a solid's faces has the whole of an upright shape outside it."""
    return any(gap_between(face, shape, centre) > -0.01 for face in solid._planes)


def gap_between(face: Plane, shape: Round, centre: Vec3) -> float:
    (x, y, z), offset = face
    spine = shape.half_height - shape.radius
    return x * centre[0] + y * centre[1] + z * centre[2] - offset - shape.radius - abs(z) * spine


def miss(start: Vec3, heading: Vec3, reach: float, centre: Vec3, radius: float) -> float:
    """By how much a line misses a ball."""
    (east, north, up), x, y, z = heading, centre[0] - start[0], centre[1] - start[1], centre[2] - start[2]
    along = x * east + y * north + z * up
    along = 0.0 if along < 0 else reach if along > reach else along
    return math.hypot(x - east * along, y - north * along, z - up * along) - radius


def miss_line(start: Vec3, heading: Vec3, one: Vec3, other: Vec3) -> float:
    """By how much an endless line misses the stretch between two points."""
    (east, north, up), x, y, z = heading, one[0] - start[0], one[1] - start[1], one[2] - start[2]
    i, j, k = other[0] - one[0], other[1] - one[1], other[2] - one[2]
    # Both as they look along the line.
    far, deep = x * east + y * north + z * up, i * east + j * north + k * up
    x, y, z, i, j, k = (
        x - east * far,
        y - north * far,
        z - up * far,
        i - east * deep,
        j - north * deep,
        k - up * deep,
    )
    part = -(x * i + y * j + z * k) / (i * i + j * j + k * k or 1.0)
    part = 0.0 if part < 0 else 1.0 if part > 1 else part
    return math.hypot(x + i * part, y + j * part, z + k * part)


def miss_axis(start: Vec3, heading: Vec3, reach: float, foot: Vec3) -> float:
    """By how much a line misses the upright through a point."""
    (east, north, _), x, y = heading, foot[0] - start[0], foot[1] - start[1]
    along = (x * east + y * north) / (east * east + north * north or 1.0)
    along = 0.0 if along < 0 else reach if along > reach else along
    return math.hypot(x - east * along, y - north * along)


def overlap(one: Bounds, other: Bounds) -> bool:
    (low, high), (least, most) = one, other
    return (
        low[0] < most[0]
        and least[0] < high[0]
        and low[1] < most[1]
        and least[1] < high[1]
        and low[2] < most[2]
        and least[2] < high[2]
    )


def around(start: Vec3, end: Vec3, half: Vec3) -> Bounds:
    """The bounds of a box that moves from one point to another."""
    return (
        (min(start[0], end[0]) - half[0], min(start[1], end[1]) - half[1], min(start[2], end[2]) - half[2]),
        (max(start[0], end[0]) + half[0], max(start[1], end[1]) + half[1], max(start[2], end[2]) + half[2]),
    )


def _enter(offset: Vec3, heading: Vec3, radius: float) -> float:
    """When a point that moves from `offset` first comes within a radius of the origin."""
    outside, speed, along = dot(offset, offset) - radius * radius, dot(heading, heading), dot(offset, heading)
    if outside <= 0:
        return 0.0
    square = along * along - speed * outside
    return (-along - math.sqrt(square)) / speed if along < 0 and square >= 0 and speed > 1e-12 else math.inf
