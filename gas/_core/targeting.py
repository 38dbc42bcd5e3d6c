"""The shapes that an ability aims.

The owner's machine aims, and goes on with what it finds. That is only a prediction: the server takes the point
alone, rewinds its world to what the player saw, and finds the actors itself with the same code.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias, get_args

import attrs

from gas._base.errors import DefinitionError, UsageError, check_choice, finite
from gas._core.cues.cue import Vector
from gas._core.space import TargetData, between, dot, first_wall, heading_of, nearest_point, step
from gas._definitions.visibility import Team

if TYPE_CHECKING:
    from gas._core.system import AbilitySystem


Whom: TypeAlias = Literal["enemies", "allies", "all"]

_ROUNDING = 1e-6
_SKIN = 0.01
"""How far short of a wall an aim stops, so that it is on the near side."""


def side_of(actor: AbilitySystem | None) -> str:
    slot = None if actor is None else actor._actor.attributes.slots.get(Team.side)
    return "" if slot is None else str(slot.value)


def is_among(whom: Whom, side: str, actor: AbilitySystem) -> bool:
    """Whether an actor is among these for one of that side. One with no side has only enemies."""
    return whom == "all" or (bool(side) and side == side_of(actor)) == (whom == "allies")


def _size(value: float) -> float:
    if finite("a range, radius or angle", value, DefinitionError) < 0:
        raise DefinitionError(f"a range, radius or angle cannot be negative, and this one is {value:g}")
    return float(value)


@attrs.frozen(kw_only=True)
class Targeting:
    """The base of the shapes that `Ability.wait_target` takes. Each points at the owner's `aim`."""

    range: float = attrs.field(converter=_size)
    """How far from the owner it reaches, in the space's units."""
    confirm: bool = False
    """Whether to wait for the input `confirm` before aiming. The input `cancel` then cancels the ability."""
    hits: Whom = "all"
    """Who counts as a target, going by `gas.Team`. An owner with no side has only enemies."""
    filter: Callable[[AbilitySystem], bool] | None = None
    """A function that says whether an actor counts. One that does not count still stops a `Line`."""
    include_owner: bool = False
    """Whether the owner counts as a target."""
    line_of_sight: bool = False
    """Whether the aim stops at a wall, and an area leaves out actors behind one. A `Line` always stops."""
    tolerance: float = attrs.field(default=0.0, converter=_size)
    """By how much the server lets the client's range and targets be off, for a space that it cannot rewind."""

    def __attrs_post_init__(self) -> None:
        check_choice("a targeting's `hits`", self.hits, get_args(Whom))
        if self.filter is not None and not callable(self.filter):
            raise DefinitionError(f"a targeting's `filter` is a function of an actor, not {self.filter!r}")

    def find(self, owner: AbilitySystem) -> TargetData:
        """Return what is at the owner's aim now, with no ability, as for a preview. Call it on the owner's machine."""
        origin = owner.world.space.position(owner)
        if origin is None:
            raise UsageError(
                f"{owner.name} cannot aim from nowhere; give it a Placement, or the world a space"
            )
        if not isinstance(owner.aim, Iterable | None):
            raise UsageError(f"an aim is a point such as {origin}, not {owner.aim!r}")
        if owner.aim is None:
            scene = owner._actor.runtime.geometry.scene
            aim = (scene and scene.gaze(owner, self.range)) or origin
        else:
            aim = tuple(finite("an aim", part) for part in owner.aim)
        if len(aim) != len(origin):
            raise UsageError(
                f"{owner.name} is at {origin}, so its aim needs {len(origin)} numbers, not {aim}"
            )
        return self._filtered(owner, self._gather(owner, origin, aim))

    def nearest(self, owner: AbilitySystem) -> AbilitySystem | None:
        """Return the nearest to the owner of the actors that `find` gives, or None."""
        actors, place = self.find(owner).actors, owner.world.space.position
        here = place(owner) or ()
        return min(actors, key=lambda it: math.dist(here, place(it) or here), default=None)

    def fault(self, owner: AbilitySystem, data: TargetData) -> str | None:
        """On the authority, return in words what is wrong with the data's point, actors or hits, or else None."""
        found = self._judge(owner, data)
        if isinstance(found, str):
            return found
        found = self._filtered(owner, found)
        if len(set(data.actors)) < len(data.actors):
            return "the targets do not add up"
        for actor in data.actors:
            if actor not in found.actors:
                return f"{actor.name} is not a valid target"
        slack = self._slack(owner) + _ROUNDING
        if math.dist(data.point, found.point) > slack:
            return "out of range"
        for hit in data.hits:
            if not any(
                it.actor is hit.actor and _near(it.location, hit.location, slack) for it in found.hits
            ):
                return "the targets do not add up"
        return None

    def _judge(self, owner: AbilitySystem, claimed: TargetData) -> TargetData | str:
        """On the authority: what is at the owner's point, before the filter, or why that point will not do."""
        with owner.world._runtime.geometry.as_seen_by(owner._actor):
            origin = owner.world.space.position(owner)
            if origin is None or not _near(origin, claimed.point, 1e15):
                return "the aim is not a place"
            found = self._regather(owner, origin, claimed)
        if isinstance(found, TargetData) and _near(found.point, claimed.point, _ROUNDING):
            found = attrs.evolve(
                found, point=claimed.point
            )  # so that both copies go on with the same numbers
        return found

    def _accept(self, owner: AbilitySystem, claimed: TargetData) -> TargetData | str:
        """What this machine's copy of an ability goes on with, or why the aim is rejected."""
        world = owner.world
        found = result = self._judge(owner, claimed) if owner.is_authority else claimed
        if owner.is_authority and isinstance(found, TargetData):
            result = self._filtered(owner, found)  # in the present, or one who has died since would be hit
        if world._runtime.observers:
            origin = world.space.position(owner)
            in_range = origin is not None and _near(origin, claimed.point, self.range + _ROUNDING)
            population = (len(world._runtime.actors), next(reversed(world._runtime.actors), 0))
            owner._actor.report_call("target", Aimed(claimed, found, result, origin, in_range, population))
        return result

    def _filtered(self, owner: AbilitySystem, data: TargetData) -> TargetData:
        side = side_of(owner)
        wanted = (
            it for it in data.actors if (self.include_owner if it is owner else is_among(self.hits, side, it))
        )
        actors = tuple(filter(self.filter, wanted))
        hits = tuple(hit for hit in data.hits if hit.actor is None or hit.actor in actors)
        return TargetData(data.point, actors, hits)

    def _gather(self, owner: AbilitySystem, origin: Vector, aim: Vector) -> TargetData:
        """What is at an aim, before the filter."""
        raise NotImplementedError

    def _regather(self, owner: AbilitySystem, origin: Vector, claimed: TargetData) -> TargetData | str:
        """The same from what a client sent, whose point is one that `_gather` gave, unless it lies."""
        raise NotImplementedError

    def _to_send(self, owner: AbilitySystem, found: TargetData) -> TargetData:
        """The server reads the client's actors and hits only to let them be a little off."""
        return found if self._slack(owner) else TargetData(found.point)

    def _slack(self, owner: AbilitySystem) -> float:
        """How far off a client can be. In a level that is never 0, since poses are rounded."""
        scene = owner.world._runtime.geometry.scene
        return self.tolerance + (0.0 if scene is None else scene.precision)

    def _within_range(self, owner: AbilitySystem, origin: Vector, point: Vector) -> Vector | None:
        distance, most = math.dist(origin, point), self.range + self.tolerance
        if distance > self.range + self._slack(owner) + _ROUNDING:
            return None
        return point if distance <= most else step(origin, heading_of(origin, point), most)

    def _short_of_walls(self, owner: AbilitySystem, origin: Vector, aim: Vector) -> Vector:
        wall = first_wall(owner, origin, aim) if self.line_of_sight else None
        if wall is None:
            return aim
        return step(origin, heading_of(origin, aim), max(0.0, math.dist(origin, wall.location) - _SKIN))


@attrs.frozen(kw_only=True)
class GroundPoint(Targeting):
    """Targets the ground at the aim. An aim beyond `range` is rejected, unless `clamp` pulls it into range."""

    clamp: bool = False

    def _gather(self, owner: AbilitySystem, origin: Vector, aim: Vector) -> TargetData:
        space, aim = owner.world.space, self._short_of_walls(owner, origin, aim)
        if not self.clamp:
            return TargetData(space.ground(aim) or aim)
        if math.dist(origin, aim) > self.range:
            aim = step(origin, heading_of(origin, aim), self.range)
        # The ground can be further off than the aim: below it, or at the middle of a tile.
        for percent in range(100, -1, -1):
            nearer = aim if percent == 100 else step(origin, between(origin, aim), percent / 100)
            point = space.ground(nearer) or nearer
            if math.dist(origin, point) <= self.range + _ROUNDING:
                break
        return TargetData(point)

    def _regather(self, owner: AbilitySystem, origin: Vector, claimed: TargetData) -> TargetData | str:
        aim = self._within_range(owner, origin, claimed.point)
        if aim is None and self.clamp:  # the server has moved the owner, who aimed from elsewhere
            aim = self._gather(owner, origin, claimed.point).point
        if aim is None:
            return "out of range"
        point = owner.world.space.ground(self._short_of_walls(owner, origin, aim))
        if point is None:
            return "no ground"
        return "out of range" if self._within_range(owner, origin, point) is None else TargetData(point)


@attrs.frozen(kw_only=True)
class _Area(Targeting):
    """It takes each actor whose body touches it."""

    def _touching(
        self, owner: AbilitySystem, origin: Vector, point: Vector, slack: float
    ) -> list[AbilitySystem]:
        raise NotImplementedError

    def _with_tolerated(
        self, owner: AbilitySystem, origin: Vector, found: TargetData, claimed: TargetData
    ) -> TargetData:
        if not (slack := self._slack(owner)) or set(claimed.actors) <= set(found.actors):
            return found
        near = self._touching(owner, origin, found.point, slack)
        return TargetData(found.point, tuple(it for it in near if it in found.actors or it in claimed.actors))

    def _unshielded(
        self, owner: AbilitySystem, source: Vector, actors: Iterable[AbilitySystem]
    ) -> list[AbilitySystem]:
        return [it for it in actors if not self.line_of_sight or _in_sight(owner, source, it)]


@attrs.frozen(kw_only=True)
class Sphere(_Area):
    """Targets the actors whose bodies are within `radius` of the aim, or with no `range`, of the owner."""

    radius: float = attrs.field(converter=_size)
    range: float = attrs.field(default=0.0, converter=_size)

    def _gather(self, owner: AbilitySystem, origin: Vector, aim: Vector) -> TargetData:
        centre = self._short_of_walls(owner, origin, aim) if self.range else origin
        return TargetData(centre, tuple(self._touching(owner, origin, centre, 0.0)))

    def _regather(self, owner: AbilitySystem, origin: Vector, claimed: TargetData) -> TargetData | str:
        aim = self._within_range(owner, origin, claimed.point) if self.range else origin
        if aim is None:
            return "out of range"
        return self._with_tolerated(owner, origin, self._gather(owner, origin, aim), claimed)

    def _touching(
        self, owner: AbilitySystem, origin: Vector, point: Vector, slack: float
    ) -> list[AbilitySystem]:
        return self._unshielded(owner, point, owner.world.space.near(owner, point, self.radius + slack))


@attrs.frozen(kw_only=True)
class Cone(_Area):
    """Targets the actors whose bodies touch a cone towards the aim, `range` long and `angle` degrees wide."""

    angle: float = attrs.field(converter=_size)

    def _gather(self, owner: AbilitySystem, origin: Vector, aim: Vector) -> TargetData:
        tip = step(origin, heading_of(origin, aim), self.range)
        return TargetData(tip, tuple(self._touching(owner, origin, tip, 0.0)))

    def _regather(self, owner: AbilitySystem, origin: Vector, claimed: TargetData) -> TargetData | str:
        return self._with_tolerated(owner, origin, self._gather(owner, origin, claimed.point), claimed)

    def _touching(
        self, owner: AbilitySystem, origin: Vector, point: Vector, slack: float
    ) -> list[AbilitySystem]:
        axis, near = heading_of(origin, point), owner.world.space.near(owner, origin, self.range + slack)
        return self._unshielded(owner, origin, [it for it in near if self._reaches(it, origin, axis, slack)])

    def _reaches(self, actor: AbilitySystem, origin: Vector, axis: Vector, slack: float) -> bool:
        """Go back and forth between the nearest points of the cone and of the body, until they meet or stay apart."""
        on_body, gap = actor.world.space.position(actor), math.inf
        while on_body is not None:
            in_cone = self._nearest_to(on_body, origin, axis)
            on_body = nearest_point(actor, in_cone)
            before, gap = gap, math.dist(in_cone, on_body)
            if gap <= slack + _ROUNDING:
                return True
            if gap > before * 0.99:
                break
        return False

    def _nearest_to(self, point: Vector, origin: Vector, axis: Vector) -> Vector:
        offset, half = between(origin, point), math.radians(self.angle / 2)
        along = dot(offset, axis)
        foot = step(origin, axis, along)
        if math.atan2(math.dist(foot, point), along) <= half:
            heading = heading_of(origin, point)
        else:  # the cone's edge on that side
            edge = step(step(origin, axis, math.cos(half)), heading_of(foot, point), math.sin(half))
            heading = between(origin, edge) if foot != point else axis
        return step(origin, heading, max(0.0, min(self.range, dot(offset, heading))))


@attrs.frozen(kw_only=True)
class Line(Targeting):
    """Targets the first thing on a line towards the aim, up to `range` away."""

    def _gather(self, owner: AbilitySystem, origin: Vector, aim: Vector) -> TargetData:
        end = step(origin, heading_of(origin, aim), self.range)
        hit = owner.world.space.trace(owner, origin, end)
        return TargetData(end) if hit is None else TargetData(end, (hit.actor,) if hit.actor else (), (hit,))

    def _regather(self, owner: AbilitySystem, origin: Vector, claimed: TargetData) -> TargetData | str:
        found, slack = self._gather(owner, origin, claimed.point), self._slack(owner)
        said = claimed.hits[0] if claimed.hits and slack else None
        if said is None or said.actor is None or said.actor in found.actors:
            return found
        at = owner.world.space.position(said.actor)
        normal = said.normal or [0.0] * len(origin)
        if at is None or not (_near(at, said.location, 1e15) and _near(normal, [0.0] * len(at), 2)):
            return found
        # A near miss counts if a line to just inside the client's hit strikes, or one to the actor does near it.
        for aim in (step(said.location, tuple(normal), -slack), at):
            end = step(origin, heading_of(origin, aim), self.range + self.tolerance)
            hit = owner.world.space.trace(owner, origin, end)
            if hit is not None and hit.actor is said.actor:
                if aim is not at or _near(hit.location, said.location, slack):
                    return TargetData(found.point, (said.actor,), (hit,))
        return found


class Aimed(NamedTuple):
    """What `wait_target` tells the checker: the owner's data, and what this machine made of it."""

    claimed: TargetData
    found: TargetData | str
    """Before the filter."""
    result: TargetData | str
    origin: Vector | None
    in_range: bool
    population: tuple[int, int]
    """How many actors there were, and the newest one's id."""


def _near(one: Sequence[float], other: Sequence[float], distance: float) -> bool:
    return len(one) == len(other) and math.dist(one, other) <= distance


def _in_sight(owner: AbilitySystem, source: Vector, actor: AbilitySystem) -> bool:
    position = owner.world.space.position(actor)
    if position is None:
        return False
    wall = first_wall(owner, source, position)
    return wall is None or wall.actor is actor
