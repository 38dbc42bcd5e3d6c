"""The clips that are worked out and not keyed: each gait's four cycles, and the turns in place.

`data/rig.toml` says what each of their numbers means.
"""

from __future__ import annotations

import functools
import math
from typing import Literal, NamedTuple, TypeAlias

import attrs
import numpy as np

from cues.clips import PLANT, Clip, Rows
from gas import Curve
from gas.files import FieldError, number
from gas.scene.vectors import Vec3

Direction: TypeAlias = Literal["forward", "left", "backward", "right"]


@attrs.frozen(kw_only=True)
class Cardinal:
    """How a gait differs in one direction."""

    stride: float = number(1.0, 0.1, 2)
    hips: float = number(0.0, -90, 90)
    lean: float = number(1.0, -2, 2)


@attrs.frozen(kw_only=True)
class Gait:
    speed: float = number(least=1, most=10_000)
    stride: float = number(least=1, most=2000)
    contact: float = number(least=0.05, most=0.9)
    hips: float = number(1.0, 0, 1)
    lift: float = number(0.0, 0, 100)
    toe: float = number(0.0, 0, 90)
    sink: float = number(0.0, -50, 50)
    bounce: float = number(0.0, -50, 50)
    lean: float = number(0.0, -60, 60)
    setback: float = number(0.0, -50, 50)
    twist: float = number(0.0, -45, 45)
    arm_swing: float = number(0.0, 0, 60)
    arm_lift: float = number(0.0, 0, 60)
    bob: tuple[float, float] = number((0.0, 0.0), 0, 20)
    weapon_bob: tuple[float, float] = number((0.0, 0.0), 0, 20)


@attrs.frozen(kw_only=True)
class CycleShape:
    """What every gait has in common."""

    foot_peak: float = number(least=0.05, most=0.95)
    pelvis_lean: float = number(least=0, most=1)
    chest_twist: float = number(least=0, most=2)
    hand_rise: float = number(least=0, most=1)


class Cycle(NamedTuple):
    clip: Clip
    stride: float


def cycle(gait: Gait, cardinal: Cardinal, shape: CycleShape, feet: tuple[Vec3, Vec3]) -> Cycle:
    """The left foot lands at part 0 and the right at a half. A foot that is down keeps pace with the ground."""
    stride, hips = gait.stride * cardinal.stride, gait.hips * cardinal.hips

    def make(parts: Rows) -> dict[str, Rows]:
        controls, travels, setback = {}, [], _columns(-gait.setback * cardinal.lean, 0, 0)
        for side, rest, phase in zip("lr", feet, (parts % 1, (parts + 0.5) % 1), strict=True):
            swing = np.clip((phase - gait.contact) / (1 - gait.contact), 0, 1)
            ahead = stride * (gait.contact / 2 - np.minimum(phase, gait.contact))
            travels.append(ahead + stride * gait.contact * (1 - np.cos(np.pi * swing)) / 2)
            arc = np.sin(np.pi * swing ** math.log(0.5, shape.foot_peak))
            controls[f"foot_{side}"] = setback + _circled(rest, hips, gait.lift * arc)
            controls[f"foot_{side}_angles"] = _columns(hips, -gait.toe * arc * (1 - swing), 0)
        over_left = np.cos(2 * np.pi * (parts - gait.contact / 2))
        over_either = 2 * over_left**2 - 1
        left_ahead, lean = np.cos(2 * np.pi * parts), gait.lean * cardinal.lean
        rise = shape.hand_rise * left_ahead
        return controls | {
            "stride": _columns(*travels, 0),
            "pelvis": setback + _columns(0, 0, -gait.sink - gait.bounce * over_either),
            "pelvis_angles": _columns(hips - gait.twist * left_ahead, -lean * shape.pelvis_lean, 0),
            "chest_angles": _columns(gait.twist * shape.chest_twist * left_ahead, -lean, 0),
            "hand_l": _columns(-gait.arm_swing * left_ahead, 0, gait.arm_lift * (1 - rise)),
            "hand_r": _columns(gait.arm_swing * left_ahead, 0, gait.arm_lift * (1 + rise)),
            "head": _columns(0, gait.bob[0] * over_left, -gait.bob[1] * over_either),
            "weapon": _columns(0, gait.weapon_bob[0] * over_left, -gait.weapon_bob[1] * over_either),
        }

    return Cycle(Clip(make, {PLANT: (0.0, 0.5)}), stride)


@attrs.frozen(kw_only=True)
class Turn:
    angle: float = number(least=-180, most=180)
    length: float = number(least=0.05, most=10)


@attrs.frozen(kw_only=True)
class Turns:
    """One stance's turns in place."""

    left: tuple[Turn, ...]
    right: tuple[Turn, ...]
    yaw: Curve
    lift: float = number(least=0, most=50)
    steps: tuple[float, float, float] = number(least=0, most=0.99)

    def __attrs_post_init__(self) -> None:
        for field, turns, sign in ("left", self.left, 1), ("right", self.right, -1):
            if not turns or any(turn.angle * sign <= 0 for turn in turns):
                raise FieldError(field, f"this needs a turn, and angles {'above' if sign > 0 else 'below'} 0")
        if (self.yaw(0), self.yaw(1)) != (0, 1) or list(self.yaw.values) != sorted(self.yaw.values):
            raise FieldError("yaw", "this curve must rise from [0, 0] to [1, 1]")
        if not self.steps[0] < self.steps[1] < self.steps[2]:
            raise FieldError("steps", "these must rise")


@functools.cache
def turn_clip(turns: Turns, turn: Turn, feet: tuple[Vec3, Vec3]) -> Clip:
    """The root turns by the yaw curve. Each foot stays where it is in the world, but for its one step."""

    def make(parts: Rows) -> dict[str, Rows]:
        turned, controls = np.array([turns.yaw(part) for part in parts]), {}
        inner, outer = turns.steps[:2], turns.steps[1:]
        for side, rest, (start, end) in zip(
            "lr", feet, (inner, outer) if turn.angle > 0 else (outer, inner), strict=True
        ):
            swing = np.clip((parts - start) / (end - start), 0, 1)
            yaw = turn.angle * ((1 - np.cos(np.pi * swing)) / 2 - turned)
            controls[f"foot_{side}"] = _circled(rest, yaw, turns.lift * np.sin(np.pi * swing))
            controls[f"foot_{side}_angles"] = _columns(yaw, 0, 0)
        return controls

    return Clip(make, {PLANT: turns.steps[1:]})


def _circled(foot: Vec3, yaw: Rows | float, lift: Rows) -> Rows:
    """What to add to a foot to take it round the root."""
    (x, y, _), cosine, sine = foot, np.cos(np.radians(yaw)), np.sin(np.radians(yaw))
    return _columns(x * cosine - y * sine - x, x * sine + y * cosine - y, lift)


def _columns(*columns: Rows | float) -> Rows:
    return np.stack(np.broadcast_arrays(*columns), axis=-1)
