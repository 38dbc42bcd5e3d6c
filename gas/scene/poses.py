"""Poses and motions, and their bytes on the wire. A pose is as much of a thing as an observer needs to draw it."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar

from gas._movement.paths import Path
from gas._movement.track import Track
from gas.scene.motion import FALLING, FLYING, FOLLOWING, WALKING, Motion
from gas.scene.vectors import ZERO, Rotation, Vec3, blend, lerp, scale, sub, vec3, wrap

_RIGID = struct.Struct("<7f")
_MOTION = struct.Struct("<10fB")

_Layout: TypeAlias = tuple[tuple[int, float, float], ...]
"""For each number: its bits, its least value and its step."""

_ALWAYS: _Layout = (
    *[(21, -(2**18), 0.25)] * 3,  # position
    (11, -180, 360 / 2**11),  # the view's yaw
    (10, -90, 180 / (2**10 - 2)),  # pitch
    (1, 0, 1),  # grounded
    (1, 0, 1),  # accelerating
    (2, 0, 1),  # epoch
)
_UNUSUAL: _Layout = (
    (9, -180, 360 / 2**9),  # the body's yaw
    (8, 0, 1),  # half height
    (9, 0, 1),  # eye
    (6, 0, 1 / 63),  # progress
)


class RigidPose(NamedTuple):
    position: Vec3
    rotation: Rotation

    def jumps_to(self, other: RigidPose) -> bool:
        return False

    def towards(self, other: RigidPose, part: float) -> RigidPose:
        position = lerp(self.position, other.position, part)
        return RigidPose(position, blend(self.rotation, other.rotation, part))

    def packed(self) -> bytes:
        return _RIGID.pack(*self.position, *self.rotation)

    @classmethod
    def unpacked(cls, data: bytes) -> RigidPose:
        x, y, z, w, i, j, k = _unpack(_RIGID, data)
        return cls((x, y, z), (w, i, j, k))


class PawnPose(NamedTuple):
    position: Vec3
    yaw: float
    view_yaw: float
    pitch: float
    half_height: float
    eye: float
    progress: float
    grounded: bool
    accelerating: bool
    epoch: int
    """It changes at a teleport, so that nothing is interpolated across one."""
    base: int

    def jumps_to(self, other: PawnPose) -> bool:
        return self.epoch != other.epoch or self.base != other.base

    def towards(self, other: PawnPose, part: float) -> PawnPose:
        if self.jumps_to(other):
            return self if part < 1 else other
        return PawnPose(
            lerp(self.position, other.position, part),
            wrap(self.yaw + wrap(other.yaw - self.yaw) * part),
            wrap(self.view_yaw + wrap(other.view_yaw - self.view_yaw) * part),
            self.pitch + (other.pitch - self.pitch) * part,
            self.half_height + (other.half_height - self.half_height) * part,
            self.eye + (other.eye - self.eye) * part,
            self.progress + max(0.0, other.progress - self.progress) * part,
            *other[7:],
        )

    def packed(self, standing: tuple[float, float]) -> bytes:
        """11 bytes for a pawn that stands and faces its view, 4 more for any other, and 4 more on a platform."""
        always = (*self.position, self.view_yaw, self.pitch, self.grounded, self.accelerating, self.epoch)
        data = _pack(_ALWAYS, always)
        unusual = (self.yaw, self.half_height, self.eye, self.progress)
        if self.base or unusual != (self.view_yaw, *standing, 0):
            data += _pack(_UNUSUAL, unusual)
        return data + self.base.to_bytes(4, "big") if self.base else data

    @classmethod
    def unpacked(cls, data: bytes, standing: tuple[float, float]) -> PawnPose:
        if len(data) not in (11, 15, 19):
            raise ValueError("a pose that cannot be")
        x, y, z, view_yaw, pitch, grounded, accelerating, epoch = _numbers(_ALWAYS, data[:11])
        unusual = _numbers(_UNUSUAL, data[11:15]) if data[11:] else (view_yaw, *standing, 0.0)
        yaw, half_height, eye, progress = unusual
        flags = bool(grounded), bool(accelerating), int(epoch), int.from_bytes(data[15:], "big")
        return cls((x, y, z), yaw, view_yaw, pitch, max(1.0, half_height), eye, progress, *flags)


P = TypeVar("P", RigidPose, PawnPose)


def interpolate(track: Track[P], time: int) -> tuple[P, Vec3]:
    """The pose at a time, and the velocity."""
    pose, rate = track.at(time)
    if not rate:
        return pose, ZERO
    earlier, later = track.about(time)
    return pose, scale(sub(later.position, earlier.position), rate)


def as_sent(track: Track[P], time: int, interval: int) -> tuple[P, P, float]:
    """The two poses of the reports on either side of a time, and the share of the way. Any machine's track has them."""
    since = time // interval * interval
    return _reported(track, since), _reported(track, since + interval), (time - since) / interval


def _reported(track: Track[P], time: int) -> P:
    """If a client still lacks that report, it guesses the place. A thing that seemed to stop would cause a bump."""
    pose, guess = track.at(time)[0], track.ahead(time)
    return pose if guess is None else pose._replace(position=guess.position)


def rounded(position: Vec3) -> Vec3:
    """A pawn's, as a report has it."""
    return (round(position[0] * 4) / 4, round(position[1] * 4) / 4, round(position[2] * 4) / 4)


def encode_motion(state: Motion) -> tuple[object, ...]:
    """For the owner, who needs all of it, to the precision of Bullet's own numbers."""
    fixed = _MOTION.pack(*state.position, *state.velocity, *state[2:7])
    return (fixed, state.base, *((tuple(state.path), state.elapsed) if state.path else ()))


def decode_motion(fields: Sequence[Any]) -> Motion:
    fixed, base, *path = fields
    *numbers, yaw, half_height, eye, eye_goal, mode = _unpack(_MOTION, fixed)
    if mode not in (WALKING, FALLING, FOLLOWING, FLYING) or not 1 <= half_height <= 255:
        raise ValueError("a motion that cannot be")
    position, velocity = vec3(numbers[:3]), vec3(numbers[3:])
    motion = Motion(position, velocity, yaw, half_height, eye, eye_goal, int(mode), int(base))
    if not path:
        return motion
    if not 0 <= (elapsed := float(path[1])) < 1e9:
        raise ValueError("a path that cannot be")
    return motion._replace(path=Path.read(path[0], 3), elapsed=elapsed)


def _pack(layout: _Layout, numbers: Sequence[float]) -> bytes:
    bits = total = 0
    for number, (width, least, size) in zip(numbers, layout, strict=True):
        bits, total = bits << width | max(0, min(2**width - 1, round((number - least) / size))), total + width
    return bits.to_bytes(total // 8, "big")


def _numbers(layout: _Layout, data: bytes) -> list[float]:
    bits, numbers = int.from_bytes(data, "big"), []
    for width, least, size in reversed(layout):
        numbers.append(float((bits & 2**width - 1) * size + least))
        bits >>= width
    return numbers[::-1]


def _unpack(layout: struct.Struct, data: bytes) -> tuple[float, ...]:
    numbers = layout.unpack(data) if len(data) == layout.size else ()
    if not numbers or not all(abs(number) < 1e9 for number in numbers):
        raise ValueError("a pose that cannot be")
    return numbers
