"""What a move is made of. All of it is plain data, so that a move can be saved and made again."""

from __future__ import annotations

import math
from typing import NamedTuple

import attrs

from gas._movement.paths import Path
from gas.files import FieldError, number
from gas.scene.vectors import Vec3, wrap

WALKING, FALLING, FOLLOWING, FLYING = range(4)
"""A pawn on a path is `FOLLOWING`, unless the path has gravity. Then it is walking or falling."""

LOOSE = -1
"""The base of a pawn that stands on something which does not carry it."""

_STICK, _TURN, _TILT = 127, 2**16, 2**14


@attrs.frozen(kw_only=True)
class Stance:
    """The height of a pawn's capsule and the limits of its view, as when it stands, crouches or lies prone."""

    half_height: float = number(88.0, 1, 255)
    """Half the capsule's height, in centimetres."""
    eye: float = number(160.0, 1, 510)
    """The eye's height above the feet, in centimetres."""
    least_pitch: float = number(-89.0, -90, 0)
    """How far down it can look, in degrees from -90 to 0."""
    most_pitch: float = number(89.0, 0, 90)
    """How far up it can look, in degrees from 0 to 90."""

    def __attrs_post_init__(self) -> None:
        if self.eye > self.half_height * 2:
            raise FieldError("eye", f"this is above the capsule, which is {self.half_height * 2:g} tall")


@attrs.frozen(kw_only=True)
class Handling:
    """The numbers by which a pawn moves, in any stance. Lengths are in centimetres, and times in seconds."""

    radius: float = number(34.0, 5, 255)
    """The capsule's radius."""
    acceleration: float = number(2048.0, 0, 1e6, above=True)
    """How fast it gains speed on the ground, in cm/s²."""
    braking: float = number(2048.0, 0, 1e6, above=True)
    """With no input on the ground, its speed falls each second by this, plus `friction` times that speed."""
    friction: float = number(8.0, 0, 1000, above=True)
    jump_speed: float = number(420.0, 0, 10_000)
    """The upward speed of a jump."""
    gravity: float = number(980.0, 0, 100_000)
    fall_speed: float = number(4000.0, 0, 100_000, above=True)
    """The fastest that it falls."""
    air_control: float = number(0.05, 0, 1)
    """The share of `acceleration` that it has in the air."""
    step_height: float = number(45.0, 0, 255)
    """The highest step that it walks up."""
    slope: float = number(44.8, 0, 75)
    """The steepest slope that it can walk, in degrees."""
    push_mass: float = number(40.0, 0, 100_000)
    """The heaviest loose body that it pushes by walking into it, in kilograms."""
    push_speed: float = number(200.0, 0, 10_000)
    """The fastest that it pushes one."""
    turn_rate: float = number(720.0, 0, 1e6, above=True)
    """How fast its body turns, in degrees a second."""
    eye_speed: float = number(300.0, 0, 1e6, above=True)
    """How fast the eye glides to the height of a new stance."""
    tolerance: float = number(1.7, 0, 1000, above=True)
    """How far the owner's prediction may be from the server's position before it is corrected."""
    smoothing: float = number(0.1, 0, 10, above=True)
    """Seconds in which what is drawn closes all but 1/e of a correction."""

    def can_walk(self, normal: Vec3) -> bool:
        """Return whether a surface with this normal is flat enough to walk on."""
        return normal[2] >= math.cos(math.radians(self.slope)) - 1e-6


class Intent(NamedTuple):
    """How a pawn should make its next move, as `Avatar.intent` returns it."""

    speed: float = 600.0
    """The speed at full stick, in cm/s."""
    stance: Stance = Stance()
    faces_view: bool = False
    """Whether the body faces the view. Otherwise it turns the way that it walks."""
    flying: bool = False
    """Whether it flies along the view, and through everything."""
    frozen: bool = False
    """Whether it stops where it is, even in the air."""


class Steering(NamedTuple):
    """A player's stick and view."""

    forward: float = 0.0
    right: float = 0.0
    yaw: float = 0.0
    pitch: float = 0.0

    def packed(self) -> int:
        forward, right = (round(part * _STICK) + _STICK for part in self[:2])
        yaw, pitch = round(self.yaw / 360 * _TURN) % _TURN, round(self.pitch / 90 * _TILT) + _TILT
        return forward | right << 8 | yaw << 16 | pitch << 32

    @classmethod
    def unpacked(cls, bits: int) -> Steering:
        """Any number at all gives a stick within the unit circle, and a view within its limits."""
        forward, right = ((bits & 255) - _STICK) / _STICK, ((bits >> 8 & 255) - _STICK) / _STICK
        size = max(1.0, math.hypot(forward, right))
        pitch = min(90.0, ((bits >> 32 & 0xFFFF) - _TILT) * 90 / _TILT)
        return cls(forward / size, right / size, wrap((bits >> 16 & 0xFFFF) * 360 / _TURN), pitch)


class Motion(NamedTuple):
    """All that one move leaves to the next."""

    position: Vec3
    """Of the feet. On a platform, it and the velocity are relative to that."""
    velocity: Vec3
    yaw: float
    half_height: float
    eye: float
    eye_goal: float
    mode: int = FALLING
    base: int = 0
    """The id of the actor that it stands on, or `LOOSE` on a rigid body or a pawn, which carry nobody."""
    path: Path | None = None
    elapsed: float = 0.0
    """On the path. In the move that ends a path, it is kept only if the pawn went all the way."""


class Move(NamedTuple):
    """One tick of one character. It covers the tick that ends at `time`."""

    time: int
    steering: Steering
    intent: Intent
    launch: Vec3 | None = None
    path: Path | None = None
    stop: Path | None = None
    lag: int = 0
