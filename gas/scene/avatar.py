"""The attribute set that gives an actor a pawn."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from gas._core.abilities.montages import Animation
from gas._core.system import AbilitySystem
from gas._definitions.attributes import Replicated
from gas.scene.motion import Handling, Intent, Stance
from gas.scene.shapes import Round, capsule
from gas.scene.vectors import UNROTATED, Rotation, Vec3, direction, rotation, step

if TYPE_CHECKING:
    from gas.scene.pawns import Pawn


class Hitbox(NamedTuple):
    part: str
    shape: Round
    offset: Vec3
    """Of its centre from the feet, along the world's axes."""
    rotation: Rotation = UNROTATED


class Avatar(Animation):
    """An actor with this set gets a pawn when it spawns, and a new one in each level.

    Subclass it to say how the pawn moves. `intent` and `doing` run at each move, on the server and on the
    owner's machine, so they must read only what she predicts, and change nothing.
    """

    handling: ClassVar[Handling] = Handling()
    standing: ClassVar[Stance] = Stance()
    """The stance in which a pawn starts."""
    surface: ClassVar[str] = "flesh"

    start: Replicated[str] = Replicated("", owner_only=True)
    """The name of the spawn points to use. With none, or in a level that lacks them, any will do."""
    pawn: Replicated[AbilitySystem | None] = Replicated(None, transient=True)
    """The actor of the pawn that it possesses."""
    _last_word: Replicated[tuple[Any, ...]] = Replicated((), owner_only=True, transient=True)
    """For the owner, the pawn's motion when it was placed or last came to rest."""

    def intent(self, pawn: Pawn) -> Intent:
        """What the owner's attributes and tags make of the next move."""
        return Intent(stance=self.standing)

    def doing(self, pawn: Pawn) -> Collection[str]:
        """The tags that the owner should have for the move just made. They are predicted."""
        return ()

    @staticmethod
    def hitboxes(radius: float, half_height: float, eye: float, yaw: float) -> tuple[Hitbox, ...]:
        """What shots and sight meet in place of the capsule. A capsule that is nearly a ball is lying down."""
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
