"""A pawn that nobody possesses falls, lands and rides platforms, on the authority. At rest it makes no moves."""

from __future__ import annotations

import math

from gas.scene.entities import Entities
from gas.scene.motion import FALLING, LOOSE, WALKING, Handling, Intent, Motion, Move, Stance, Steering
from gas.scene.pawn_entity import PawnEntity
from gas.scene.vectors import ZERO
from gas.scene.walking import advance

_STILL = 0.01
"""A pawn that goes fewer centimetres than this in a move has stopped."""


def abandoned(motion: Motion) -> Motion:
    """A pawn's motion as its player leaves. One that is in the air keeps its momentum, and any other stops."""
    velocity = motion.velocity if motion.mode == FALLING and motion.path is None else ZERO
    mode = WALKING if motion.mode == WALKING else FALLING
    return motion._replace(velocity=velocity, mode=mode, path=None, elapsed=0.0)


def settle_pawns(entities: Entities) -> None:
    """Make one move of each that has yet to come to rest. One with no collision, such as a corpse, stays put."""
    for pawn in tuple(entities.unsettled):
        assert isinstance(pawn, PawnEntity)
        is_loose = pawn.mover is None and "move" in pawn.blocks and pawn.position[2] > entities.kill_height
        if not (is_loose and _move(entities, pawn)):
            del entities.unsettled[pawn]


def _move(entities: Entities, pawn: PawnEntity) -> bool:
    """Say whether it needs another."""
    before = pawn.motion
    assert before is not None
    intent = Intent(0.0, Stance(half_height=before.half_height, eye=before.eye_goal))
    move = Move(entities.timing.clock.now, Steering(), intent)
    after = advance(before, move, pawn.handling or Handling(radius=pawn.radius), entities, pawn)
    pawn.set_motion(after)
    is_still = math.dist(after.position, before.position) < _STILL and after[1:] == before[1:]
    return not is_still or after.base == LOOSE or entities.by_id.get(after.base) in entities.active
