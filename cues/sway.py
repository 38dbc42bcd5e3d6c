"""Weapon sway: look, move and idle, summed. It knows nothing of pawns or weapons."""

from __future__ import annotations

import math
from typing import Final, NamedTuple

from abilities.weapons.sway_settings import SwayChannel, SwaySettings
from gas.scene.vectors import ZERO, Vec3, add, length, rotate, rotation, scale, wrap


class Follower(NamedTuple):
    value: Vec3 = ZERO
    speed: Vec3 = ZERO


class SwayState(NamedTuple):
    aim: tuple[float, float] | None = None
    time: float = 0.0
    look: Follower = Follower()
    move: Follower = Follower()
    idle: Follower = Follower()


class Offset(NamedTuple):
    location: Vec3 = ZERO
    """Forward, left and up."""
    rotation: Vec3 = ZERO
    """Yaw, pitch and roll."""


NO_OFFSET: Final = Offset()


def sway(
    settings: SwaySettings,
    state: SwayState,
    aim: tuple[float, float],
    velocity: Vec3,
    seconds: float,
    aiming: float = 0.0,
) -> tuple[SwayState, Offset]:
    """One frame of sway. `aim` is yaw and pitch, `velocity` is in the world's axes, and `aiming` is 0 to 1."""
    if seconds > 0:
        yaw, pitch = state.aim or aim
        lag = (0.0, wrap(yaw - aim[0]) / seconds, wrap(pitch - aim[1]) / seconds)
        lean = rotate(velocity, rotation(-aim[0]))
        rest = max(0.0, 1 - length(velocity) / settings.idle.reference)
        # The drift is held for the whole frame, so its value in the middle is the fair one.
        forward, left, up = (
            math.sin(math.tau * (state.time + seconds / 2) / it) for it in settings.idle_periods
        )
        state = SwayState(
            aim,
            state.time + seconds,
            _follow(settings.look, state.look, scale(lag, 1 / settings.look.reference), seconds),
            _follow(settings.move, state.move, scale(lean, 1 / settings.move.reference), seconds),
            _follow(settings.idle, state.idle, scale((forward, left, up), rest), seconds),
        )
    size = 1 + (settings.aiming_scale - 1) * aiming
    location = angles = ZERO
    for channel, follower in (
        (settings.look, state.look),
        (settings.move, state.move),
        (settings.idle, state.idle),
    ):
        (forward, left, up), shift, turn = scale(follower.value, size), channel.shift, channel.turn
        location = add(location, (forward * shift[0], left * shift[1], up * shift[2]))
        angles = add(angles, (left * turn[0], up * turn[1], -left * turn[2]))
    return state, Offset(location, angles)


def _follow(channel: SwayChannel, follower: Follower, drive: Vec3, seconds: float) -> Follower:
    x, y, z = (
        _follow_axis(channel, value, speed, goal, seconds)
        for value, speed, goal in zip(follower.value, follower.speed, drive, strict=True)
    )
    return Follower((x[0], y[0], z[0]), (x[1], y[1], z[1]))


def _follow_axis(
    channel: SwayChannel, value: float, speed: float, drive: float, seconds: float
) -> tuple[float, float]:
    """The exact solution over a step, so that the frame rate makes no difference and no step is too long."""
    if channel.curve is not None and drive:
        drive = math.copysign(channel.curve(abs(drive)), drive)
    limit, rate = channel.limit, math.tau * channel.frequency
    goal = max(-limit, min(limit, drive))
    gap = value - goal
    if channel.response == "ease":
        return goal + gap * math.exp(-rate * seconds), 0.0
    decay, ring = rate * channel.damping, rate * math.sqrt(1 - channel.damping**2)
    fade, cosine, sine = math.exp(-decay * seconds), math.cos(ring * seconds), math.sin(ring * seconds) / ring
    value = goal + fade * (gap * cosine + (speed + decay * gap) * sine)
    speed = fade * (speed * cosine - (decay * speed + rate * rate * gap) * sine)
    return (value, speed) if abs(value) <= limit else (math.copysign(limit, value), 0.0)
