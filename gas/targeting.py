"""The shapes that an ability aims."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import attrs

from gas.cues.cue import Vector
from gas.errors import DefinitionError, UsageError, finite
from gas.space import TargetData, dot, heading_of, step

if TYPE_CHECKING:
    from gas.system import AbilitySystem


def _size(value: float) -> float:
    if finite("a range, radius or angle", value, DefinitionError) < 0:
        raise DefinitionError(f"a range, radius or angle cannot be negative, and this one is {value:g}")
    return float(value)


@attrs.frozen(kw_only=True)
class Targeting:
    """The base of the shapes. Each aims at the owner's `aim`, a point that only her own machine needs."""

    range: float = attrs.field(converter=_size)
    confirm: bool = False
    """Wait for the input `confirm` before aiming."""
    filter: Callable[[AbilitySystem], bool] | None = None
    include_owner: bool = False
    tolerance: float = attrs.field(default=0.0, converter=_size)
    """How far from where the owner saw them the server may find things, since they move meanwhile."""

    def __attrs_post_init__(self) -> None:
        if self.filter is not None and not callable(self.filter):
            raise DefinitionError(f"a targeting's `filter` is a function of an actor, not {self.filter!r}")

    def find(self, owner: AbilitySystem) -> TargetData:
        """Aim, on the owner's machine."""
        origin = owner.world.space.position(owner)
        if origin is None:
            raise UsageError(
                f"{owner.name} cannot aim from nowhere; give it a Placement, or the world a space"
            )
        if not isinstance(owner.aim, Iterable | None):
            raise UsageError(f"an aim is a point such as {origin}, not {owner.aim!r}")
        if owner.aim is None:
            aim = (owner.world._scene and owner.world._scene._gaze(owner, self.range)) or origin
        else:
            aim = tuple(finite("an aim", part) for part in owner.aim)
        if len(aim) != len(origin):
            raise UsageError(
                f"{owner.name} is at {origin}, so its aim needs {len(origin)} numbers, not {aim}"
            )
        data = self._gather(owner, origin, aim)
        actors = tuple(actor for actor in data.actors if self._accepts(owner, actor))
        hits = tuple(hit for hit in data.hits if hit.actor is None or hit.actor in actors)
        return TargetData(data.point, actors, hits)

    def fault(self, owner: AbilitySystem, data: TargetData) -> str | None:
        """Why the authority does not believe this data, if it does not."""
        space = owner.world.space
        origin = space.position(owner)
        places = [data.point, *(hit.location for hit in data.hits)]
        if origin is None or any(len(place) != len(origin) for place in places):
            return "the aim is not a place"
        if any(math.dist(origin, place) > self.range + self.tolerance + 1e-9 for place in places):
            return "out of range"
        if len(set(data.actors)) < len(data.actors) or any(
            hit.actor not in (None, *data.actors) for hit in data.hits
        ):
            return "the targets do not add up"
        for actor in data.actors:
            at = space.position(actor)
            if (
                at is None
                or not self._accepts(owner, actor)
                or not self._covers(owner, origin, data, actor, at)
            ):
                return f"{actor.name} is not a valid target"
        return None

    def _accepts(self, owner: AbilitySystem, actor: AbilitySystem) -> bool:
        return (self.include_owner or actor is not owner) and (self.filter is None or self.filter(actor))

    def _gather(self, owner: AbilitySystem, origin: Vector, aim: Vector) -> TargetData:
        raise NotImplementedError

    def _covers(
        self, owner: AbilitySystem, origin: Vector, data: TargetData, actor: AbilitySystem, at: Vector
    ) -> bool:
        return False


@attrs.frozen(kw_only=True)
class GroundPoint(Targeting):
    """The ground at the aim. An aim beyond `range` is rejected, unless `clamp` pulls it in."""

    clamp: bool = False

    def _gather(self, owner: AbilitySystem, origin: Vector, aim: Vector) -> TargetData:
        if self.clamp and math.dist(origin, aim) > self.range:
            aim = step(origin, heading_of(origin, aim), self.range)
        return TargetData(owner.world.space.ground(aim) or aim)

    def fault(self, owner: AbilitySystem, data: TargetData) -> str | None:
        return super().fault(owner, data) or (None if owner.world.space.ground(data.point) else "no ground")


@attrs.frozen(kw_only=True)
class Sphere(Targeting):
    """The actors within `radius` of the aim, or with no `range`, of the owner."""

    radius: float = attrs.field(converter=_size)
    range: float = attrs.field(default=0.0, converter=_size)

    def _gather(self, owner: AbilitySystem, origin: Vector, aim: Vector) -> TargetData:
        centre = aim if self.range else origin
        return TargetData(centre, tuple(owner.world.space.near(owner, centre, self.radius)))

    def _covers(
        self, owner: AbilitySystem, origin: Vector, data: TargetData, actor: AbilitySystem, at: Vector
    ) -> bool:
        return actor in owner.world.space.near(owner, data.point, self.radius + self.tolerance)


@attrs.frozen(kw_only=True)
class Cone(Targeting):
    """The actors within `range`, in a cone towards the aim that is `angle` degrees wide."""

    angle: float = attrs.field(converter=_size)

    def _gather(self, owner: AbilitySystem, origin: Vector, aim: Vector) -> TargetData:
        space = owner.world.space
        tip = step(origin, heading_of(origin, aim), self.range)
        near = ((actor, space.position(actor)) for actor in space.near(owner, origin, self.range))
        return TargetData(tip, tuple(actor for actor, at in near if at and self._within(origin, tip, at, 0)))

    def _covers(
        self, owner: AbilitySystem, origin: Vector, data: TargetData, actor: AbilitySystem, at: Vector
    ) -> bool:
        near = owner.world.space.near(owner, origin, self.range + self.tolerance)
        return actor in near and self._within(origin, data.point, at, self.tolerance)

    def _within(self, origin: Vector, tip: Vector, at: Vector, slack: float) -> bool:
        distance = math.dist(origin, at)
        if distance <= slack:
            return True
        cosine = dot(heading_of(origin, tip), heading_of(origin, at))
        off_axis = math.acos(max(-1.0, min(1.0, cosine)))
        return off_axis <= math.radians(self.angle / 2) + math.asin(slack / distance) + 1e-9


@attrs.frozen(kw_only=True)
class Line(Targeting):
    """The first thing on a line towards the aim."""

    def _gather(self, owner: AbilitySystem, origin: Vector, aim: Vector) -> TargetData:
        end = step(origin, heading_of(origin, aim), self.range)
        hit = owner.world.space.trace(owner, origin, end)
        return TargetData(end) if hit is None else TargetData(end, (hit.actor,) if hit.actor else (), (hit,))

    def _covers(
        self, owner: AbilitySystem, origin: Vector, data: TargetData, actor: AbilitySystem, at: Vector
    ) -> bool:
        space = owner.world.space
        if len(data.actors) != 1 or len(data.hits) != 1:
            return False
        # A line along the aim, or failing that a line to the actor, must strike it near where she says.
        hits = (space.trace(owner, origin, end) for end in (data.point, at))
        claimed, slack = data.hits[0].location, self.tolerance + 1e-6
        return any(hit and hit.actor is actor and math.dist(hit.location, claimed) <= slack for hit in hits)
