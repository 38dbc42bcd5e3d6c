"""The parts of a pawn that shots and sight meet."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

from gas.scene.humanoid import ARM, EYE, RADIUS, Humanoid, Limb
from gas.scene.poses import PawnPose
from gas.scene.shapes import Round, capsule
from gas.scene.vectors import UNROTATED, ZERO, Rotation, Vec3, angles_of, lerp, rotation, sub


class Hitbox(NamedTuple):
    """One part of a pawn's body that shots and sight meet, such as the `head`."""

    part: str
    shape: Round
    offset: Vec3
    """Its centre, measured from the feet along the world's axes."""
    rotation: Rotation = UNROTATED


def hitbox_of(limb: Limb) -> Hitbox:
    """Sizes are rounded, since shapes are cached."""
    part, start, end, radius = limb
    radius, spine = max(0.5, round(radius * 2) / 2), round(math.dist(start, end) / 2)
    yaw, pitch = angles_of(sub(end, start))
    turned = rotation(yaw, pitch - 90) if spine else UNROTATED
    return Hitbox(
        "torso" if part == ARM else part, capsule(radius, radius + spine), lerp(start, end, 0.5), turned
    )


def at_rest(radius: float, half_height: float, eye: float, yaw: float) -> tuple[Hitbox, ...]:
    """The default figure's, as it keeps still and looks level."""
    pose = PawnPose(ZERO, yaw, yaw, 0.0, half_height, eye, 0.0, True, False, 0, 0)
    return tuple(map(hitbox_of, Humanoid(pose, ZERO, EYE * radius / RADIUS).limbs(radius, False, 0.0)))


@functools.lru_cache(maxsize=1024)
def girth(hitboxes: Callable[..., tuple[Hitbox, ...]], radius: float, half_height: int, eye: float) -> float:
    """How far from its axis a pawn reaches, when its half height is within a centimetre above this."""
    boxes = (*hitboxes(radius, half_height, eye, 0.0), *hitboxes(radius, half_height + 1, eye, 0.0))
    return max([radius, *(math.hypot(*box.offset[:2]) + _width(box) for box in boxes)])


def _width(box: Hitbox) -> float:
    return box.shape.radius if box.rotation == UNROTATED else box.shape.half_height
