"""The parts of a pawn that shots and sight meet."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

from gas.scene.shapes import Round, capsule
from gas.scene.vectors import UNROTATED, Rotation, Vec3, direction, rotation, step


class Hitbox(NamedTuple):
    """One part of a pawn's body that shots and sight meet, such as the `head`."""

    part: str
    shape: Round
    offset: Vec3
    """Its centre, measured from the feet along the world's axes."""
    rotation: Rotation = UNROTATED


def humanoid(radius: float, half_height: float, eye: float, yaw: float) -> tuple[Hitbox, ...]:
    """A head, a torso and legs. A capsule that is nearly a ball is taken to be lying down."""
    head = Hitbox("head", capsule(round(radius * 0.38), round(radius * 0.38)), (0.0, 0.0, eye + 2))
    if half_height < radius * 1.3:
        limb, behind, lying = (
            capsule(round(radius / 2), round(radius * 1.2)),
            direction(yaw),
            rotation(yaw, 90),
        )
        torso, legs = (step((0.0, 0.0, radius / 2), behind, -radius * far) for far in (1.3, 3.4))
        return head, Hitbox("torso", limb, torso, lying), Hitbox("legs", limb, legs, lying)
    hips, neck, waist = eye * 0.53, eye - radius * 0.25, round(radius * 0.62)
    return (
        head,
        Hitbox(
            "torso",
            capsule(waist, max(waist, round((neck - hips) / 2 + 4))),
            (0.0, 0.0, (neck + hips) / 2 - 4),
        ),
        Hitbox("legs", capsule(waist - 2, max(waist, round(hips / 2 + 4))), (0.0, 0.0, hips / 2 + 4)),
    )


@functools.lru_cache(maxsize=1024)
def girth(hitboxes: Callable[..., tuple[Hitbox, ...]], radius: float, half_height: int, eye: float) -> float:
    """How far from its axis a pawn reaches, when its half height is within a centimetre above this."""
    boxes = (*hitboxes(radius, half_height, eye, 0.0), *hitboxes(radius, half_height + 1, eye, 0.0))
    return max([radius, *(math.hypot(*box.offset[:2]) + _width(box) for box in boxes)])


def _width(box: Hitbox) -> float:
    return box.shape.radius if box.rotation == UNROTATED else box.shape.half_height
