"""How a shot turns the view. It knows nothing of pawns or weapons: it gives degrees of yaw and pitch to add."""

from __future__ import annotations

import math
from random import Random
from typing import TypeAlias

import attrs

from gas import Curve
from gas.files import FieldError, number

Turn: TypeAlias = tuple[float, float]
"""Degrees of yaw (to the left) and pitch (upwards)."""

NO_TURN: Turn = (0.0, 0.0)


@attrs.frozen(kw_only=True)
class Kick:
    """The part that adds up and stays. A curve is by the index of the shot, from 0, and replaces the base."""

    enabled: bool = True
    yaw: float = number(0.0, -90, 90)
    pitch: float = number(0.0, -90, 90)
    yaw_curve: Curve | None = None
    pitch_curve: Curve | None = None
    loop: bool = False
    """Past a curve's last key, start it again rather than stay there."""
    random_yaw: float = number(0.0, 0, 90)
    """Up to this much more or less."""
    random_pitch: float = number(0.0, 0, 90)
    reset_after: float = number(0.4, 0, 3600)
    """After so many seconds with no shot, the pattern starts again."""

    def __attrs_post_init__(self) -> None:
        for field, curve in (("yaw_curve", self.yaw_curve), ("pitch_curve", self.pitch_curve)):
            if curve is not None and max(map(abs, curve.values)) > 90:
                raise FieldError(field, "this must be from -90 to 90 degrees at every shot")

    def turn(self, index: int, random: Random) -> Turn:
        return (
            self._at(self.yaw_curve, self.yaw, index) + random.uniform(-1, 1) * self.random_yaw,
            self._at(self.pitch_curve, self.pitch, index) + random.uniform(-1, 1) * self.random_pitch,
        )

    def _at(self, curve: Curve | None, base: float, index: int) -> float:
        if curve is None:
            return base
        return curve(index % max(1, math.floor(curve.levels[-1]) + 1) if self.loop else index)


@attrs.frozen(kw_only=True)
class Shake:
    """The part that adds up and bleeds back to nothing."""

    enabled: bool = True
    pitch: float = number(0.0, -90, 90)
    random_yaw: float = number(0.0, 0, 90)
    random_pitch: float = number(0.0, 0, 90)
    recovery: float = number(10.0, 0.01, 10_000)
    """Degrees a second."""

    def turn(self, random: Random) -> Turn:
        return random.uniform(-1, 1) * self.random_yaw, self.pitch + random.uniform(-1, 1) * self.random_pitch


@attrs.frozen(kw_only=True)
class Recoil:
    """The two parts, and the multipliers that scale both."""

    kick: Kick = Kick(enabled=False)
    shake: Shake = Shake(enabled=False)
    aiming: float = number(1.0, 0, 100)
    moving: float = number(1.0, 0, 100)
    crouched: float = number(1.0, 0, 100)
    prone: float = number(1.0, 0, 100)
    falling: float = number(1.0, 0, 100)

    def scale(self, *, aiming: bool, moving: bool, crouched: bool, prone: bool, falling: bool) -> float:
        factors = (self.aiming, self.moving, self.crouched, self.prone, self.falling)
        holds = (aiming, moving, crouched, prone, falling)
        return math.prod((it for it, held in zip(factors, holds, strict=True) if held), start=1.0)


class RecoilState:
    """One shooter's place in the pattern, and the shake that the view has yet to lose."""

    def __init__(self) -> None:
        self.shake = NO_TURN
        self.index = 0
        self.last_shot = -math.inf
        self.recovery = 0.0

    def restart_pattern(self) -> None:
        self.index = 0

    def count_shot(self, recoil: Recoil, now: float) -> int:
        """Move on in the pattern, and give this shot's place in it."""
        if now - self.last_shot > recoil.kick.reset_after:
            self.restart_pattern()
        self.index, self.last_shot = self.index + 1, now
        return self.index - 1

    def fire(self, recoil: Recoil, scale: float, now: float, random: Random) -> Turn:
        index = self.count_shot(recoil, now)
        kick = recoil.kick.turn(index, random) if recoil.kick.enabled else NO_TURN
        shake = NO_TURN
        if recoil.shake.enabled:
            shake, self.recovery = recoil.shake.turn(random), recoil.shake.recovery
        self.shake = (self.shake[0] + shake[0] * scale, self.shake[1] + shake[1] * scale)
        return (kick[0] + shake[0]) * scale, (kick[1] + shake[1]) * scale

    def recover(self, seconds: float) -> Turn:
        yaw, pitch = self.shake
        size, step = math.hypot(yaw, pitch), self.recovery * seconds
        left = 0.0 if size <= step else 1 - step / size
        self.shake = (yaw * left, pitch * left)
        return self.shake[0] - yaw, self.shake[1] - pitch
