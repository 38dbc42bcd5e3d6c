"""The queries that a game's space answers, the default space, and what aiming in one gives."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Protocol

import attrs

from gas.attributes.definitions import AttributeSet, Replicated
from gas.cues.cue import Vector
from gas.effects.spec import Hit

if TYPE_CHECKING:
    from gas.system import AbilitySystem


class Space(Protocol):
    """What targeting asks of a game's geometry. Points have as many dimensions as the game has."""

    def position(self, actor: AbilitySystem) -> Vector | None:
        """Where the actor is, or None if it is nowhere."""

    def near(self, asker: AbilitySystem, centre: Vector, radius: float) -> Iterable[AbilitySystem]:
        """The actors of the asker's world within a radius."""

    def trace(self, asker: AbilitySystem, start: Vector, end: Vector) -> Hit | None:
        """The first thing on a line, other than the asker."""

    def ground(self, point: Vector) -> Vector | None:
        """The place to stand at a point, or None if there is none."""


class Placement(AttributeSet):
    """Where an actor is in an `OpenSpace`."""

    position: Replicated[Vector] = Replicated((0.0, 0.0))
    radius: Replicated[float] = Replicated(0.5)


class OpenSpace:
    """The default space: no walls, ground everywhere, and each actor with a `Placement` is a ball."""

    def position(self, actor: AbilitySystem) -> Vector | None:
        return actor[Placement.position] if actor.alive and actor.has_attributes(Placement) else None

    def near(self, asker: AbilitySystem, centre: Vector, radius: float) -> Iterable[AbilitySystem]:
        placed = ((actor, self.position(actor)) for actor in asker.world.actors)
        return [actor for actor, at in placed if at is not None and math.dist(at, centre) <= radius]

    def trace(self, asker: AbilitySystem, start: Vector, end: Vector) -> Hit | None:
        length, heading = math.dist(start, end), heading_of(start, end)
        nearest: tuple[float, AbilitySystem] | None = None
        for actor in asker.world.actors:
            at = self.position(actor)
            if actor is asker or at is None:
                continue
            along = dot(between(start, at), heading)
            depth = actor[Placement.radius] ** 2 - (math.dist(start, at) ** 2 - along**2)
            if depth >= 0 and along + math.sqrt(depth) >= 0:
                entry = max(0.0, along - math.sqrt(depth))
                if entry <= length and (nearest is None or entry < nearest[0]):
                    nearest = (entry, actor)
        if nearest is None:
            return None
        location = step(start, heading, nearest[0])
        return Hit(nearest[1], location, heading_of(nearest[1][Placement.position], location))

    def ground(self, point: Vector) -> Vector | None:
        return point


@attrs.frozen
class TargetData:
    """What was aimed at: the point chosen, and the actors and hits found there."""

    point: Vector
    actors: tuple[AbilitySystem, ...] = ()
    hits: tuple[Hit, ...] = ()


def between(start: Vector, end: Vector) -> Vector:
    return tuple(to - origin for origin, to in zip(start, end, strict=True))


def heading_of(start: Vector, end: Vector) -> Vector:
    length = math.dist(start, end) or 1.0
    return tuple(part / length for part in between(start, end))


def step(start: Vector, heading: Vector, distance: float) -> Vector:
    return tuple(origin + part * distance for origin, part in zip(start, heading, strict=True))


def dot(one: Vector, other: Vector) -> float:
    return sum(left * right for left, right in zip(one, other, strict=True))
