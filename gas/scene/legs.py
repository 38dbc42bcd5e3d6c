"""Where the default figure's feet are, in a stride or a kick. Lengths are those of `humanoid`.

Every machine must agree on that, and nothing is sent for it. So the legs swing at one fixed rate by the world's clock,
and speed changes only the length of a step. A kick is timed by its montage, which replicates anyway.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from gas._base.clock import FLICKS, to_flicks
from gas._base.curves import Curve
from gas.scene.vectors import ZERO, Vec3, lerp

_STRIDE = to_flicks(2 / 3)
"""The time of two steps."""
_STRIDES_A_SECOND = FLICKS / _STRIDE
_MOST_CONTACT = 0.55
"""The share of a stride for which a foot is down in a walk."""
_LONGEST_STEP = 76.0
"""How far a planted foot can travel under the body. A faster figure keeps it down for less time."""
_BONE = 42.5
"""The length of a thigh, and of a shin."""

_KICK_WEIGHT = Curve({0: 0, 0.2: 1, 0.72: 1, 1: 0})
_KICK_EXTENSION = Curve({0.2: 0, 0.36: 1, 0.52: 1, 0.72: 0})
_KNEE_UP, _KICKED = (30.0, -8.0, 62.0), (92.0, -2.0, 119.0)
"""The right ankle with no extension and with all: ahead, to the left and up."""


class Stride(NamedTuple):
    """How a figure is stepping at one moment."""

    velocity: Vec3 = ZERO
    """Averaged over a moment, since it changes in steps between reports and the feet would jump."""
    phase: float = 0.0


AT_REST = Stride()


def phase_at(time: int, pawn_id: int) -> float:
    """Each pawn has its own offset, or a crowd would march in step."""
    return (time % _STRIDE / _STRIDE + pawn_id * 0.382) % 1


def kick_weight(part: float) -> float:
    """How far the right foot has left the stance, from 0 to 1."""
    return _smooth(_KICK_WEIGHT(part))


def ankles(
    stride: Stride, kick: float, size: float, crouched: float, hips: float, view: float
) -> tuple[Vec3, Vec3]:
    """The left and the right, along the world's axes. A foot that is down stays where it is in the world.

    `kick` is the share of a kick that has passed, or 0.
    """
    (east, north, _), phase = stride
    whole = math.hypot(east, north) or 1e-9
    east, north, speed = east / whole, north / whole, whole / size
    length = min(_LONGEST_STEP, _MOST_CONTACT * speed / _STRIDES_A_SECOND)
    contact = length * _STRIDES_A_SECOND / speed
    lift = min(0.06 * speed, 18 + 0.03 * speed, 46.0) * (1 - 0.55 * crouched)
    x, y = math.cos(math.radians(hips)), math.sin(math.radians(hips))
    setback, apart = min(10.0, speed / 100) * max(0.0, east * x + north * y), 12 + 3 * crouched

    def ankle(part: float, ahead: float, left: float) -> Vec3:
        if part < contact:
            along, up = length * (0.5 - part / contact), 0.0
        else:
            swing = (part - contact) / (1 - contact)
            along, up = -length / 2 * math.cos(math.pi * swing), lift * math.sin(math.pi * swing**0.75)
        return (x * ahead - y * left + east * along, y * ahead + x * left + north * along, 8 + up)

    left, right = (
        ankle(phase, 2 - setback, apart),
        ankle((phase + 0.5) % 1, -4 - 12 * crouched - setback, -apart),
    )
    if kick:
        ahead, aside, up = lerp(_KNEE_UP, _KICKED, _smooth(_KICK_EXTENSION(kick)))
        i, j = math.cos(math.radians(view)), math.sin(math.radians(view))
        right = lerp(right, (i * ahead - j * aside, j * ahead + i * aside, up), kick_weight(kick))
    return left, right


def knee(hip: Vec3, ankle: Vec3, east: float, north: float) -> tuple[Vec3, Vec3]:
    """The knee of a leg that bends in a level direction, and the middle of its foot. A leg never stretches."""
    x, y, z = hip
    i, j, k = ankle[0] - x, ankle[1] - y, ankle[2] - z
    span = math.hypot(i, j, k) or 1e-9
    i, j, k, half = i / span, j / span, k / span, min(span / 2, _BONE)
    a, b, c = -east * k, -north * k, east * i + north * j  # the way that the knee points
    unit = 1 / (math.hypot(a, b, c) or 1.0)
    out, toe = math.sqrt(_BONE**2 - half**2) * unit, 4 * unit
    return (
        (x + i * half + a * out, y + j * half + b * out, z + k * half + c * out),
        (x + 2 * i * half + a * toe, y + 2 * j * half + b * toe, z + 2 * k * half + c * toe),
    )


def _smooth(part: float) -> float:
    return part * part * (3 - 2 * part)
