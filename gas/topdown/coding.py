"""A walker's controls, pose and motion, for the wire and for saves."""

from __future__ import annotations

import math
import struct
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from gas._movement.paths import Path
from gas.topdown.layout import FARTHEST
from gas.topdown.routes import Routes
from gas.topdown.walking import STILL, Journey, Motion
from gas.topdown.walls import Point

_STICK = 2047
_POSE = struct.Struct("<ffH")
_MOTION = struct.Struct("<dd4f")
_TURN = 2**13


class Controls(NamedTuple):
    """A stick, or with a `goal` a click. As one number, its lowest bit says which."""

    stick: Point = STILL
    goal: Point | None = None

    def packed(self) -> int:
        if self.goal is not None:  # two 32-bit floats, less the last bit of each
            x, y = struct.unpack("<II", struct.pack("<ff", *self.goal))
            return int((x >> 1) << 32 | (y >> 1) << 1 | 1)
        longest = max(map(abs, self.stick)) if math.hypot(*self.stick) > 1 - 1e-9 else 1.0
        x, y = (round(part / longest * _STICK) + _STICK for part in self.stick)
        return x << 13 | y << 1

    @classmethod
    def unpacked(cls, bits: int) -> Controls:
        """Any number at all gives a stick within the unit circle, or a goal on the map."""
        if bits & 1:
            x, y = struct.unpack("<ff", struct.pack("<II", bits >> 31 & 0xFFFFFFFE, bits & 0xFFFFFFFE))
            return cls(STILL, (x, y) if abs(x) <= FARTHEST and abs(y) <= FARTHEST else None)
        x, y = (((bits >> shift & 4095) - _STICK) / _STICK for shift in (13, 1))
        size = max(1.0, math.hypot(x, y))
        return cls((x / size, y / size))


class Pose(NamedTuple):
    """As much of a walker as an observer needs."""

    position: Point
    facing: float
    """In radians."""
    epoch: int
    """It changes at a teleport or a blink, so that nothing is drawn between."""

    def jumps_to(self, other: Pose) -> bool:
        return self.epoch != other.epoch

    def towards(self, other: Pose, part: float) -> Pose:
        if self.epoch != other.epoch:
            return self if part < 1 else other
        (x, y), (far_x, far_y) = self.position, other.position
        return Pose((x + (far_x - x) * part, y + (far_y - y) * part), other.facing, self.epoch)

    def packed(self) -> bytes:
        return _POSE.pack(*self.position, round(self.facing / math.tau * _TURN) % _TURN << 3 | self.epoch % 8)

    @classmethod
    def unpacked(cls, data: bytes) -> Pose:
        x, y, rest = _POSE.unpack(data) if len(data) == _POSE.size else (math.nan, 0, 0)
        return cls(point((x, y)), (rest >> 3) / _TURN * math.tau, rest & 7)


def encode_motion(motion: Motion) -> tuple[object, ...]:
    """A route is not sent, since the client can plan it again."""
    fixed, journey = _MOTION.pack(*motion.position, *motion.velocity, *motion.facing), motion.journey
    rest = [
        motion.wait,
        journey and (journey.goal, journey.origin, len(journey.route)),
        motion.wanted,
        None if motion.drift is STILL else motion.drift,
        motion.path and (tuple(motion.path), motion.elapsed),
    ]
    while rest and not rest[-1]:
        rest.pop()
    return (fixed, *rest)


def decode_motion(fields: Sequence[Any], routes: Callable[[], Routes] | None) -> Motion:
    """It raises `ValueError` or `TypeError`. With no `routes`, a journey's goal is only wanted."""
    padded: list[Any] = [*fields, *[None] * 5]
    fixed, wait, journey, wanted, drift, path = padded[:6]
    if len(fixed) != _MOTION.size:
        raise ValueError("a motion that cannot be")
    x, y, *vectors = _MOTION.unpack(fixed)
    motion = Motion(
        point((x, y)),
        point(vectors[:2], 1e12),
        point(vectors[2:], 1e12),
        STILL if drift is None else point(drift),
        None,
        None if wanted is None else point(wanted),
        max(0, int(wait or 0)),
    )
    if journey is not None:
        goal, origin, left = point(journey[0]), point(journey[1]), max(1, int(journey[2]))
        if routes is None:
            motion = motion._replace(wanted=motion.wanted or goal)
        else:
            motion = motion._replace(
                journey=Journey(goal, origin, routes().find(origin, goal).points[-left:])
            )
    if path is not None:
        motion = motion._replace(path=Path.read(path[0], 2), elapsed=max(0.0, point((path[1], 0))[0]))
    return motion


def point(data: Any, most: float = FARTHEST * 1.01) -> Point:
    x, y = map(float, data)
    if not (abs(x) <= most and abs(y) <= most):
        raise ValueError("a place that cannot be")
    return (x, y)
