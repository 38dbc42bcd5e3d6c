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
Rotation: TypeAlias = tuple[float, float, float, float]
"""A unit quaternion: w, x, y, z."""

ZERO: Vec3 = (0.0, 0.0, 0.0)
UP: Vec3 = (0.0, 0.0, 1.0)
UNROTATED: Rotation = (1.0, 0.0, 0.0, 0.0)


def vec3(parts: Sequence[float]) -> Vec3:
    """Three numbers as a `Vec3`, such as the location of a cue or a hit."""
    x, y, z = parts
    return (float(x), float(y), float(z))


def add(a: Vec3, b: Vec3) -> Vec3:
    return (a[0] + b[0], a[1] + b[1], a[2] + b[2])


def sub(a: Vec3, b: Vec3) -> Vec3:
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2])


def scale(a: Vec3, by: float) -> Vec3:
    return (a[0] * by, a[1] * by, a[2] * by)


def step(start: Vec3, along: Vec3, by: float) -> Vec3:
    """`start + along * by`."""
    return (start[0] + along[0] * by, start[1] + along[1] * by, start[2] + along[2] * by)


def lerp(a: Vec3, b: Vec3, part: float) -> Vec3:
    return (a[0] + (b[0] - a[0]) * part, a[1] + (b[1] - a[1]) * part, a[2] + (b[2] - a[2]) * part)


def dot(a: Vec3, b: Vec3) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vec3, b: Vec3) -> Vec3:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def length(a: Vec3) -> float:
    return math.hypot(*a)


def unit(a: Vec3) -> Vec3:
    """The direction of a vector, or `ZERO` if it has none."""
    size = math.hypot(*a)
    return (a[0] / size, a[1] / size, a[2] / size) if size > 1e-12 else ZERO


def direction(yaw: float, pitch: float = 0.0) -> Vec3:
    around, up = math.radians(yaw), math.radians(pitch)
    return (math.cos(around) * math.cos(up), math.sin(around) * math.cos(up), math.sin(up))


def angles_of(a: Vec3) -> tuple[float, float]:
    """The yaw and the pitch of a direction."""
    return math.degrees(math.atan2(a[1], a[0])), math.degrees(math.atan2(a[2], math.hypot(a[0], a[1])))


def wrap(angle: float) -> float:
    """The same angle, from -180 up to 180."""
    return (angle + 180.0) % 360.0 - 180.0


def turn(angle: float, goal: float, most: float) -> float:
    """Turn towards a goal the short way, by at most so much."""
    left = wrap(goal - angle)
    return goal if abs(left) <= most else wrap(angle + math.copysign(most, left))


def rotation(yaw: float = 0.0, pitch: float = 0.0, roll: float = 0.0) -> Rotation:
    """The rotation that takes +X to `direction(yaw, pitch)`, after a roll about +X."""
    around, up, over = math.radians(yaw) / 2, math.radians(pitch) / 2, math.radians(roll) / 2
    east, north, level, rise = math.cos(around), math.sin(around), math.cos(up), math.sin(up)
    aimed = (east * level, north * rise, -east * rise, north * level)
    return combine(aimed, (math.cos(over), math.sin(over), 0.0, 0.0)) if roll else aimed


def combine(outer: Rotation, inner: Rotation) -> Rotation:
    """`inner`, and then `outer`."""
    (a, b, c, d), (w, x, y, z) = outer, inner
    return (
        a * w - b * x - c * y - d * z,
        a * x + b * w + c * z - d * y,
        a * y - b * z + c * w + d * x,
        a * z + b * y - c * x + d * w,
    )


def inverse(by: Rotation) -> Rotation:
    return (by[0], -by[1], -by[2], -by[3])


def rotate(a: Vec3, by: Rotation) -> Vec3:
    w, x, y, z = by
    tx, ty, tz = 2 * (y * a[2] - z * a[1]), 2 * (z * a[0] - x * a[2]), 2 * (x * a[1] - y * a[0])
    return (a[0] + w * tx + y * tz - z * ty, a[1] + w * ty + z * tx - x * tz, a[2] + w * tz + x * ty - y * tx)


def blend(a: Rotation, b: Rotation, part: float) -> Rotation:
    """A rotation between two others, the short way."""
    other = part if sum(i * j for i, j in zip(a, b, strict=True)) >= 0 else -part
    w, x, y, z = (i * (1 - part) + j * other for i, j in zip(a, b, strict=True))
    size = math.hypot(w, x, y, z)
    return (w / size, x / size, y / size, z / size)
