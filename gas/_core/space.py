"""The queries that a game's space answers, the default space, and what aiming in one gives."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Protocol

import attrs

from gas._core.cues.cue import Vector
from gas._core.effects.spec import Hit
from gas._definitions.attributes import AttributeSet, Replicated

if TYPE_CHECKING:
    from gas._core.system import AbilitySystem


_MOST_BODIES = 256
"""How many bodies a line may pass through on its way to a wall."""


class Space(Protocol):
    """The protocol through which targeting queries a game's own geometry. Points may have any number of dimensions.

    Answer from the actors' attributes and replicated fields, and `world.time`: the server puts those back to
    what a player saw while it judges that player's aim. A space may also have any of these methods.

    - `moved(actor)`, if it keeps an index. It is called when an actor's values are put back, and restored.
    - `wall(asker, start, end)` gives the first `Hit` that is no character, if some walls are actors.
    - `nearest(actor, point)` gives the point of the actor's body that is nearest, if bodies are not balls.
    """

    def position(self, actor: AbilitySystem) -> Vector | None:
        """Return where the actor is, or None if it has no place."""

    def near(self, asker: AbilitySystem, centre: Vector, radius: float) -> Iterable[AbilitySystem]:
        """Return the actors of the asker's world whose bodies touch a ball."""

    def trace(self, asker: AbilitySystem, start: Vector, end: Vector) -> Hit | None:
        """Return the first hit on a line, other than the asker, or None."""

    def ground(self, point: Vector) -> Vector | None:
        """Return the place to stand at a point, or None if there is none."""


class Placement(AttributeSet):
    """The attribute set that places an actor in the default space, as a ball with a `position` and a `radius`."""

    position: Replicated[Vector] = Replicated((0.0, 0.0))
    radius: Replicated[float] = Replicated(0.5)


class OpenSpace:
    """The default space: no walls, ground everywhere, and each actor with a `Placement` is a ball."""

    def position(self, actor: AbilitySystem) -> Vector | None:
        return actor[Placement.position] if actor.alive and actor.has_attributes(Placement) else None

    def near(self, asker: AbilitySystem, centre: Vector, radius: float) -> Iterable[AbilitySystem]:
        near = asker._actor.runtime.geometry.placed_near(centre, radius).items()
        touching = [actor for actor, ball in near if math.dist(ball.centre, centre) <= radius + ball.radius]
        return [actor.front for actor in sorted(touching, key=lambda actor: actor.id)]

    def nearest(self, actor: AbilitySystem, point: Vector) -> Vector:
        centre, radius = actor[Placement.position], actor[Placement.radius]
        return (
            point if math.dist(centre, point) <= radius else step(centre, heading_of(centre, point), radius)
        )

    def trace(self, asker: AbilitySystem, start: Vector, end: Vector) -> Hit | None:
        length, heading = math.dist(start, end), heading_of(start, end)
        nearest: tuple[float, AbilitySystem] | None = None
        for actor in self.near(asker, step(start, heading, length / 2), length / 2 + 1e-9):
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


def first_wall(asker: AbilitySystem, start: Vector, end: Vector) -> Hit | None:
    """Unless the space says otherwise, a wall is a hit with no actor, and the line goes on through each body."""
    space = asker.world.space
    if hasattr(space, "wall"):
        wall: Hit | None = space.wall(asker, start, end)
        return wall
    heading, length = heading_of(start, end), math.dist(start, end)
    for _ in range(_MOST_BODIES):
        hit = space.trace(asker, start, end)
        if hit is None or hit.actor is None:
            return hit
        if math.dist(start, hit.location) > 1e-9:
            start = hit.location
        elif math.dist(start, end) > length / 100:
            start = step(start, heading, length / 100)  # it is inside two bodies, and can ignore only one
        else:
            break
        asker = hit.actor
    return None


def nearest_point(actor: AbilitySystem, point: Vector) -> Vector:
    """Of the actor's body. A space that cannot say is asked only whether the point is inside it."""
    space = actor.world.space
    if hasattr(space, "nearest"):
        nearest: Vector = space.nearest(actor, point)
        return nearest
    return point if actor in space.near(actor, point, 0.0) else space.position(actor) or point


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
