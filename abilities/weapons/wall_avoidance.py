"""Lifting a weapon clear of a wall. Each machine works it out for every character, and none of it is sent."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TypeAlias

import attrs

from abilities.weapons.obstacles import first_obstacle
from gas.files import number
from gas.scene import Pawn, Scene
from gas.scene.vectors import step

Sweep: TypeAlias = Callable[[float, float, float], bool]
"""Whether a sphere swept from the eye was blocked. It takes the length, the radius, and how many seconds ago."""

_REPLAY_STEP = 0.05
_LONGEST_REPLAY = 0.5


@attrs.frozen(kw_only=True)
class WallAvoidance:
    length: float = number(least=0, most=1000, above=True)
    """Of the sweep, from the eye along the aim."""
    radius: float = number(8.0, 0, 100)
    interval: float = number(0.05, 0, 10)
    """Seconds between sweeps."""
    raise_speed: float = number(6.0, 0.01, 1000)
    """In whole lifts a second."""
    lower_speed: float = number(4.0, 0.01, 1000)
    offset: tuple[float, float, float] = number((-8.0, 0.0, -10.0), -200, 200)
    """Of the first-person weapon when it is fully lifted: centimetres forward, left and up."""
    pitch: float = number(60.0, -90, 90)
    """The third-person aim when it is fully lifted."""


class Lift:
    """How far one character has raised its weapon."""

    def __init__(self, blocked: bool = False) -> None:
        self.blocked = blocked
        self._progress = float(blocked)
        self._next_sweep = 0.0

    @property
    def weight(self) -> float:
        """From 0 to 1, gently at both ends."""
        return self._progress**2 * (3 - 2 * self._progress)

    def advance(
        self, settings: WallAvoidance | None, scene: Scene, pawn: Pawn | None, seconds: float
    ) -> None:
        if settings is None or pawn is None:
            self.blocked, self._progress, self._next_sweep = False, 0.0, 0.0
            return
        self._next_sweep -= seconds
        if self._next_sweep < seconds / 2:
            end = step(pawn.eye, pawn.forward, settings.length)
            self.blocked = first_obstacle(scene, pawn, end, settings.radius) is not None
            self._next_sweep = settings.interval
        self.move(settings, seconds)

    def move(self, settings: WallAvoidance, seconds: float) -> None:
        speed = settings.raise_speed if self.blocked else -settings.lower_speed
        self._progress = min(1.0, max(0.0, self._progress + speed * seconds))


def past_lift(settings: WallAvoidance, is_blocked: Sweep) -> float:
    """A `Lift`'s weight, worked out from past poses. So the server keeps none, and pays only when a shot asks."""
    length, radius = settings.length, settings.radius
    span = min(_LONGEST_REPLAY, 1 / min(settings.raise_speed, settings.lower_speed))
    lift = Lift(is_blocked(length, radius, span))
    if is_blocked(length, radius, 0.0) != lift.blocked:
        for steps_ago in reversed(range(math.ceil(span / _REPLAY_STEP))):
            lift.blocked = is_blocked(length, radius, (steps_ago + 0.5) * _REPLAY_STEP)
            lift.move(settings, _REPLAY_STEP)
    return lift.weight
