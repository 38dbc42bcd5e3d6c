"""A pawn pushes the light bodies that it walks into.

A body is not predicted. It stays in the pawn's way where the player saw it, on both sides, so a push causes no
correction. The server meanwhile drives the real body on, and the pawn follows the one that is drawn.
"""

from __future__ import annotations

import math

from gas._base.clock import FLICKS
from gas.scene.bumping import obstacles
from gas.scene.collider import meet
from gas.scene.entities import ThingSolid
from gas.scene.motion import Handling, Move
from gas.scene.pawn_entity import PawnEntity
from gas.scene.physics import GRAVITY
from gas.scene.sliding import SKIN, is_pushed
from gas.scene.solids import around
from gas.scene.vectors import Vec3, dot, length, scale, unit

_TOUCHING, _FARTHEST = 2.0, 30.0
_CATCHING_UP = 0.1
"""Seconds. A pawn goes on pushing a body that is this far ahead, or each start would be followed by a stop."""
_STALE = 250.0
"""A body that is this far from where the player saw it has been moved by something else."""


def push_bodies(pawn: PawnEntity, feet: Vec3, wish: Vec3, move: Move, handling: Handling) -> None:
    """On the authority, after a move on foot. `wish` is the stick, turned by the view."""
    entities, shape = pawn.entities, pawn.shape
    centre = (feet[0], feet[1], feet[2] + shape.half_height + SKIN)
    bounds = around(centre, centre, (shape.radius + _FARTHEST, shape.radius + _FARTHEST, shape.half_height))
    if not any(
        it.build.mass and math.dist(it.centre, centre) < it.spread + _STALE
        for it in entities.grid.within(bounds)
    ):
        return
    for solid in obstacles(entities, bounds, pawn, feet, move):
        if not (isinstance(solid, ThingSolid) and is_pushed(solid, feet, handling)):
            continue
        reach = min(_FARTHEST, _TOUCHING + length(solid.velocity) * _CATCHING_UP)
        touch, body = meet(solid, shape, centre, unit(wish), reach), solid.owner
        if (
            touch is None
            or handling.can_walk(touch.normal)
            or math.dist(body.centre, solid.position) > _STALE
        ):
            continue
        inwards, rigid = unit((-touch.normal[0], -touch.normal[1], 0.0)), body.front._rigid
        lacking = min(handling.push_speed, move.intent.speed) * dot(wish, inwards) - dot(
            rigid.velocity, inwards
        )
        # The force is limited, so that a light body cannot be used to push a heavy one.
        impulse = min(lacking * body.build.mass, handling.push_mass * GRAVITY * entities.timing.tick / FLICKS)
        if impulse > 0:
            rigid.push(scale(inwards, impulse), body.position)
