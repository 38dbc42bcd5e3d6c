"""Points, directions and rotations as plain tuples. Z is up, and lengths are in centimetres.

The axes are right-handed. At yaw 0 a character faces +X, and at yaw 90 it faces +Y, which is to its left.
Pitch is positive upwards. Angles are in degrees.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TypeAlias

__all__ = [
    "UNROTATED",
    "UP",
    "ZERO",
    "Rotation",
    "Vec3",
    "add",
    "angles_of",
    "blend",
    "combine",
    "cross",
    "direction",
    "dot",
    "inverse",
    "length",
    "lerp",
    "rotate",
    "rotation",
    "scale",
    "step",
    "sub",
    "turn",
    "unit",
    "vec3",
    "wrap",
]

Vec3: TypeAlias = tuple[float, float, float]
"""A point or a direction: x, y, z."""
Rotation: TypeAlias = tuple[float, float, float, float]
"""A unit quaternion: w, x, y, z."""

ZERO: Vec3 = (0.0, 0.0, 0.0)
"""The origin, or no direction."""
UP: Vec3 = (0.0, 0.0, 1.0)
"""The direction of +Z."""
UNROTATED: Rotation = (1.0, 0.0, 0.0, 0.0)
"""The rotation that changes nothing."""


def vec3(parts: Sequence[float]) -> Vec3:
    """Return three numbers as a `Vec3`, such as the location of a cue or a hit."""
    x, y, z = parts
    return (float(x), float(y), float(z))


def add(a: Vec3, b: Vec3) -> Vec3:
    """Return `a + b`."""
    return (a[0] + b[0], a[1] + b[1], a[2] + b[2])


def sub(a: Vec3, b: Vec3) -> Vec3:
    """Return `a - b`."""
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2])


def scale(a: Vec3, by: float) -> Vec3:
    """Return a vector multiplied by a number."""
    return (a[0] * by, a[1] * by, a[2] * by)


def step(start: Vec3, along: Vec3, by: float) -> Vec3:
    """Return `start + along * by`."""
    return (start[0] + along[0] * by, start[1] + along[1] * by, start[2] + along[2] * by)


def lerp(a: Vec3, b: Vec3, part: float) -> Vec3:
    """Return the point that is `part` of the way from `a` to `b`. It is not clamped."""
    return (a[0] + (b[0] - a[0]) * part, a[1] + (b[1] - a[1]) * part, a[2] + (b[2] - a[2]) * part)


def dot(a: Vec3, b: Vec3) -> float:
    """Return the dot product."""
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vec3, b: Vec3) -> Vec3:
    """Return the right-handed cross product."""
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def length(a: Vec3) -> float:
    """Return a vector's length."""
    return math.hypot(*a)


def unit(a: Vec3) -> Vec3:
    """Return a vector scaled to length 1, or `ZERO` if it has no length."""
    size = math.hypot(*a)
    return (a[0] / size, a[1] / size, a[2] / size) if size > 1e-12 else ZERO


def direction(yaw: float, pitch: float = 0.0) -> Vec3:
    """Return the vector of length 1 that points along a yaw and a pitch, in degrees."""
    around, up = math.radians(yaw), math.radians(pitch)
    return (math.cos(around) * math.cos(up), math.sin(around) * math.cos(up), math.sin(up))


def angles_of(a: Vec3) -> tuple[float, float]:
    """Return the yaw and the pitch of a direction, in degrees."""
    return math.degrees(math.atan2(a[1], a[0])), math.degrees(math.atan2(a[2], math.hypot(a[0], a[1])))


def wrap(angle: float) -> float:
    """Return the same angle in degrees, from -180 up to 180."""
    return (angle + 180.0) % 360.0 - 180.0


def turn(angle: float, goal: float, most: float) -> float:
    """Return an angle turned towards a goal the short way, by at most `most` degrees."""
    left = wrap(goal - angle)
    return goal if abs(left) <= most else wrap(angle + math.copysign(most, left))


def rotation(yaw: float = 0.0, pitch: float = 0.0, roll: float = 0.0) -> Rotation:
    """Return the rotation that takes +X to `direction(yaw, pitch)`, after a roll about +X. All are in degrees."""
    around, up, over = math.radians(yaw) / 2, math.radians(pitch) / 2, math.radians(roll) / 2
    east, north, level, rise = math.cos(around), math.sin(around), math.cos(up), math.sin(up)
    aimed = (east * level, north * rise, -east * rise, north * level)
    return combine(aimed, (math.cos(over), math.sin(over), 0.0, 0.0)) if roll else aimed


def combine(outer: Rotation, inner: Rotation) -> Rotation:
    """Return the rotation that applies `inner`, and then `outer`."""
    (a, b, c, d), (w, x, y, z) = outer, inner
    return (
        a * w - b * x - c * y - d * z,
        a * x + b * w + c * z - d * y,
        a * y - b * z + c * w + d * x,
        a * z + b * y - c * x + d * w,
    )


def inverse(by: Rotation) -> Rotation:
    """Return the rotation that undoes this one."""
    return (by[0], -by[1], -by[2], -by[3])


def rotate(a: Vec3, by: Rotation) -> Vec3:
    """Return a vector turned by a rotation."""
    w, x, y, z = by
    tx, ty, tz = 2 * (y * a[2] - z * a[1]), 2 * (z * a[0] - x * a[2]), 2 * (x * a[1] - y * a[0])
    return (a[0] + w * tx + y * tz - z * ty, a[1] + w * ty + z * tx - x * tz, a[2] + w * tz + x * ty - y * tx)


def blend(a: Rotation, b: Rotation, part: float) -> Rotation:
    """Return a rotation about `part` of the way from `a` to `b`, the short way. It is a normalised linear blend."""
    other = part if sum(i * j for i, j in zip(a, b, strict=True)) >= 0 else -part
    w, x, y, z = (i * (1 - part) + j * other for i, j in zip(a, b, strict=True))
    size = math.hypot(w, x, y, z)
    return (w / size, x / size, y / size, z / size)
