"""The one probe behind a jump press: is there a ledge ahead, and what is the way over it or onto it?"""

from __future__ import annotations

import math
from itertools import pairwise
from typing import NamedTuple

import gas
from abilities.locomotion.character import CLIMB, VAULT
from abilities.locomotion.settings import Movement
from gas.scene import Ball, Capsule, Contact, Pawn, Scene, Vec3
from gas.scene.vectors import UP, direction, dot, step, sub, unit

_MARGIN = 1.0
"""The gap that a path keeps, and how far inside an edge a line looks."""
_LEEWAY = 0.05
"""So that an obstacle of just the limit counts."""


class LedgePath(NamedTuple):
    kind: str
    points: tuple[Vec3, ...]
    """Offsets from the feet."""
    on: gas.AbilitySystem | None
    """What the ledge is part of, unless that is the level."""


def find_path(pawn: Pawn, movement: Movement) -> LedgePath | None:
    return _Probe(pawn, movement).path()


class _Probe:
    def __init__(self, pawn: Pawn, movement: Movement) -> None:
        self.pawn = pawn
        self.movement = movement
        self.limits = movement.traversal
        self.scene = Scene.of(pawn.actor)
        self.feet = pawn.position
        self.own = [pawn.actor]
        self.ledge: gas.AbilitySystem | None = None

    def path(self) -> LedgePath | None:
        if (wall := self.wall()) is None:
            return None
        inwards = unit((-wall.normal[0], -wall.normal[1], 0.0))
        if dot(inwards, direction(self.pawn.view[0])) < math.cos(math.radians(self.limits.facing)):
            return None
        if (lip := self.lip(wall, inwards)) is None:
            return None
        depth = self.depth(lip, inwards)
        low = self.pawn.grounded and lip[2] - self.feet[2] <= self.limits.vault_height + _LEEWAY
        return (self.vault(lip, inwards, depth) if low and depth else None) or self.climb(lip, inwards, depth)

    def wall(self) -> Contact | None:
        """A steep face in reach. One that is low enough to step onto does not count."""
        pawn, (x, y, z), ahead = self.pawn, self.feet, direction(self.pawn.view[0])
        lowest = self.movement.handling.step_height + _LEEWAY if pawn.grounded else _MARGIN
        half = max(2.0, pawn.half_height - lowest / 2)
        centre, reach = (x, y, z + lowest + half), pawn.radius + self.limits.reach
        end = step(centre, ahead, reach - 2.0)
        touch = self.scene.sweep(Capsule(2.0, half), centre, end, "move", ignore=self.own)
        if touch is None or self.scene.pawn(touch.actor) is not None:
            return None
        level = (x, y, touch.point[2] - _MARGIN)  # the sweep may have met the lip, which has no one normal
        face = self.trace(level, step(level, ahead, reach + 10 * _MARGIN))
        steep = face is not None and face.normal[2] <= math.cos(math.radians(self.limits.steepness)) + 1e-6
        return face if steep else None

    def lip(self, wall: Contact, inwards: Vec3) -> Vec3 | None:
        """The highest top in reach, on the line of the wall."""
        top = self.feet[2] + self.limits.climb_height + _LEEWAY
        lean = max(0.0, wall.normal[2]) / math.hypot(*wall.normal[:2])
        while top > wall.point[2]:
            x, y, _ = step(wall.point, inwards, _MARGIN / 2 + lean * (top - wall.point[2]))
            found = self.trace((x, y, top), (x, y, wall.point[2]))
            if found is not None and found.distance > 0 and self.walkable(found):
                self.ledge = found.actor
                edge = step(wall.point, inwards, lean * (found.point[2] - wall.point[2]))
                return (edge[0], edge[1], found.point[2])
            top -= 30.0  # it began inside something, such as the wall above a window
        return None

    def depth(self, lip: Vec3, inwards: Vec3) -> float | None:
        """How far it is to the far edge, if that is within a vault."""
        below = step(lip, UP, -2 * _MARGIN)
        beyond = step(below, inwards, self.limits.vault_depth + _LEEWAY)
        if self.scene.overlaps(Ball(0.1), step(beyond, inwards, 0.1), ignore=self.own):
            return None
        back = self.trace(beyond, below)
        return None if back is None else max(_LEEWAY, self.limits.vault_depth + _LEEWAY - back.distance)

    def vault(self, lip: Vec3, inwards: Vec3, depth: float) -> LedgePath | None:
        above = (self.feet[0], self.feet[1], lip[2] + _MARGIN)
        beyond = step(above, inwards, dot(sub(lip, above), inwards) + depth + self.pawn.radius + 2 * _MARGIN)
        down = (beyond[0], beyond[1], self.feet[2])
        floor = self.sweep(self.pawn.shape, beyond, down)
        landing = down if floor is None else step(beyond, UP, -max(0.0, floor.distance - _MARGIN))
        return self.if_clear(VAULT, above, beyond, landing)

    def climb(self, lip: Vec3, inwards: Vec3, depth: float | None) -> LedgePath | None:
        radius = self.pawn.radius
        onto = step(lip, inwards, min(radius + _MARGIN, (depth or math.inf) / 2))
        floor = self.trace(step(onto, UP, radius + 2 * _MARGIN), step(onto, UP, -radius - 2 * _MARGIN))
        if floor is None or not self.walkable(floor):
            return None
        feet = step(floor.point, UP, radius * (1 / floor.normal[2] - 1))
        standing = Capsule(radius, self.movement.standing.half_height)
        if self.scene.overlaps(standing, step(feet, UP, standing.half_height + _MARGIN), ignore=self.own):
            return None
        height = max(lip[2], feet[2]) + _MARGIN
        return self.if_clear(CLIMB, (self.feet[0], self.feet[1], height), (feet[0], feet[1], height))

    def if_clear(self, kind: str, *points: Vec3) -> LedgePath | None:
        if any(self.sweep(self.pawn.shape, *leg) for leg in pairwise((self.feet, *points[:2]))):
            return None
        return LedgePath(kind, tuple(sub(point, self.feet) for point in points), self.ledge)

    def walkable(self, floor: Contact) -> bool:
        return self.movement.handling.can_walk(floor.normal)

    def trace(self, start: Vec3, end: Vec3) -> Contact | None:
        return self.scene.trace(start, end, "move", ignore=self.own)

    def sweep(self, shape: Capsule, start: Vec3, end: Vec3) -> Contact | None:
        """Between two places of the feet."""
        lift = shape.half_height + _MARGIN / 2
        return self.scene.sweep(shape, step(start, UP, lift), step(end, UP, lift), "move", ignore=self.own)
