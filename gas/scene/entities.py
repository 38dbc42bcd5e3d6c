"""The inside of a `Thing`, and the set of them that one machine has."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, cast

import attrs

from gas._base.clock import FLICKS, to_flicks
from gas._base.errors import UsageError, suggest
from gas._core.system import AbilitySystem
from gas._definitions.attributes import AttributeSet, Replicated
from gas._movement.reporting import Reporting
from gas._movement.timing import Timing
from gas._movement.track import HISTORY, Track
from gas.files import FieldError, number
from gas.scene.collider import nearest_touch
from gas.scene.grid import Grid
from gas.scene.level import LevelSet, Spawn
from gas.scene.motion import LOOSE
from gas.scene.poses import RigidPose, as_sent, interpolate
from gas.scene.routes import Route
from gas.scene.shapes import CHANNELS, Ball, Box, Capsule, Channel, Ramp, Round, Shape
from gas.scene.solids import Bounds, Solid, Touch, around, miss, nearest_point, overlap
from gas.scene.vectors import (
    UNROTATED,
    ZERO,
    Rotation,
    Vec3,
    angles_of,
    length,
    rotate,
    scale,
    step,
    sub,
    vec3,
    wrap,
)

ROUNDING = 1.0
"""Centimetres by which an observer may be off, since the poses that it is sent are rounded."""
_BOARDING = FLICKS // 5
"""The time over which a body that lands on a platform, or leaves one, is eased to where it is then drawn."""
_KILL_DEPTH = 2000.0
"""What falls this far below a level's lowest solid has left the level."""


@attrs.frozen
class Hinge:
    """The upright axis about which a rigid body turns, as a door does."""

    pivot: Vec3 = attrs.field(converter=vec3)
    """A point on the axis, measured from the shape's centre."""
    least: float = number(-90.0, -170, 0)
    """How far it can turn clockwise, in degrees from -170 to 0."""
    most: float = number(90.0, 0, 170)
    """How far it can turn anticlockwise, in degrees from 0 to 170."""


@attrs.frozen
class Build:
    """What never changes about a thing."""

    shape: Box | Ramp | Ball | Capsule | None = None
    surface: str = "default"
    yaw: float = 0.0
    mass: float = number(0.0, 0, 100_000)
    hinge: Hinge | None = None
    placed: int | None = None
    """Its index among the level's actors."""
    pawn: tuple[float, float] | None = None
    """For a pawn, its half height and eye when it stands."""

    def __attrs_post_init__(self) -> None:
        if self.mass and self.shape is None:
            raise FieldError("mass", "a rigid body needs a shape")
        if self.hinge is not None and not self.mass:
            raise FieldError("hinge", "a hinged thing needs a mass")


class Body(AttributeSet):
    """How a thing replicates. `Scene.spawn` gives it."""

    build: Replicated[Build] = Replicated(Build(), transient=True)
    blocks: Replicated[tuple[Channel, ...]] = Replicated(CHANNELS, transient=True)
    journey: Replicated[tuple[Route, int] | None] = Replicated(None, transient=True)
    """A platform's route, and the time at which it set out."""
    ride: Replicated[tuple[int, int, int]] = Replicated((0, 0, 0), transient=True, traced=False)
    """The id of the thing that a rigid body lies on, or 0. Then the id before that, and the time of the change."""
    rest: Replicated[tuple[Any, ...]] = Replicated((0, b""), transient=True)
    """The tick at which it last came to rest, and its pose then. The poses in between go by datagram.

    A client that meets a moving pawn gets its present pose, and then those of the last reports, the latest first.
    """


@attrs.define(eq=False, slots=False, kw_only=True)
class ThingSolid(Solid):
    """A solid that belongs to a thing, and not to the level. `part` names a pawn's hitbox."""

    owner: Entity
    part: str | None
    velocity: Vec3 = ZERO
    """As an obstacle. Whoever walks into it from behind keeps that much speed."""


class Entity:
    """A fixed thing, a platform or a rigid body. Times and rewinds are in flicks."""

    front: Any
    """The `Thing` that a game sees. It is untyped because that class is built on this one."""
    neighbours: tuple[object, Bounds, list[Entity]] | None = None
    """For a pawn that moves, the last search for obstacles: when, where, and what it found."""

    def __init__(self, entities: Entities, actor: AbilitySystem) -> None:
        self.entities, self.timing, self.actor, self.id = entities, entities.timing, actor, actor.id
        self.build, self.blocks = actor[Body.build], actor[Body.blocks]
        self.journey, self._rest = actor[Body.journey], actor[Body.rest]
        self.ride = actor[Body.ride]
        self.target = actor
        """The actor that a query reports."""
        self.base = LOOSE if self.build.mass or self.build.pawn else self.id
        """The `Motion.base` of a pawn that stands on it."""
        self.bounding_radius = 0.0 if self.build.shape is None else length(self.build.shape.half)
        self.centre: Vec3 = ZERO
        self.spread = self.bounding_radius
        """No part of it is farther than this from `centre`, on any player's timeline."""
        self._solid: Solid | None = None
        self._moved_at = -HISTORY
        """On the authority, the last tick in which it moved."""
        self.reset()

    @property
    def position(self) -> Vec3:
        return self.pose.position if self.journey is None else self.position_at(self.timing.timeline_now())

    @property
    def rotation(self) -> Rotation:
        return self.pose.rotation

    @property
    def angle(self) -> float:
        return wrap(angles_of(rotate((1.0, 0.0, 0.0), self.rotation))[0] - self.build.yaw)

    @property
    def arrival(self) -> float:
        if self.journey is None:
            return 0.0
        route, departure = self.journey
        left = route.duration + (departure - self.timing.clock.now) / FLICKS
        return math.inf if route.loop else max(0.0, left)

    @property
    def fixed(self) -> bool:
        return self.journey is None and self.base != LOOSE

    @property
    def support(self) -> int:
        """The id of the platform or the fixed thing that it is on, or 0."""
        return self.ride[0]

    @property
    def track_end(self) -> int:
        """On a client, the time of the latest pose that has come."""
        return self._track.end

    # Changes

    def reset(self) -> None:
        """Forget its past, and show the pose in which it last came to rest."""
        pose = RigidPose.unpacked(self._rest[1])
        self._track = Track(self._rest[0] * self.timing.tick, pose)
        self.velocity = ZERO
        self.show_at(pose)

    def start_over(self) -> None:
        """A world's save has replaced its `Body` and the time."""
        actor, self._moved_at = self.actor, -HISTORY
        self.blocks, self.journey, self._rest = actor[Body.blocks], actor[Body.journey], actor[Body.rest]
        self.ride = actor[Body.ride]
        self.reset()

    def sync(self) -> None:
        """Read its `Body` again."""
        actor, before = self.actor, (self.blocks, self.journey)
        self.blocks, self.journey, self._solid = actor[Body.blocks], actor[Body.journey], None
        self.ride = actor[Body.ride]
        if (rest := actor[Body.rest]) != self._rest:
            self._rest = rest
            if not actor.is_authority:
                self.receive(rest[0] * self.timing.tick, rest[1], held=True)
        self.entities.refresh(self)
        if self.base > 0 and (self.blocks, self.journey) != before:
            self._wake_riders()

    def wake(self) -> None:
        """Its `support` has started to move, or has changed."""
        self.entities.refresh(self)

    def _wake_riders(self) -> None:
        for rider in [it for it in self.entities.by_id.values() if it.support == self.id]:
            rider.wake()

    def set_support(self, support: int) -> None:
        """On the authority, for a rigid body."""
        if support != self.support:
            self.write(Body.ride, (support, self.support, self.timing.clock.now))

    def write(self, field: Replicated[Any], value: object) -> None:
        self.entities.require_authority(f"change {self.actor.name}")
        if self.actor.alive:
            self.actor.set(field, value)
            self.sync()

    def move_to(self, pose: RigidPose) -> None:
        self.show_at(pose)
        self.entities.mark_moving(self)

    def receive(self, time: int, data: bytes, held: bool) -> None:
        self._track.add(time, RigidPose.unpacked(data), self.timing.interval, held)
        if not held and self not in self.entities.active:
            self.entities.refresh(self)

    def update(self, now: int) -> bool:
        """Bring it up to a tick, and say whether it needs the next one too."""
        if self.journey is not None:
            self.centre, self.spread = self.position_at(now), self.bounding_radius + self.journey[0].speed
            self.refile()
            return self.arrival > 0 or self.journey[1] + to_flicks(self.journey[0].duration + 1) > now
        if self.actor.is_authority:
            return self in self.entities.moving or self._moved_lately
        shown = now - self.timing.delay
        pose, self.velocity = interpolate(self._track, shown)
        self.show_at(self._carried(pose, shown, now))
        return self._track.end >= shown or self._is_carried(shown)

    def record(self, now: int) -> None:
        self._moved_at = now
        self._track.add(now, self.pose, self.timing.tick, held=True)

    def packed(self) -> bytes:
        return self.pose.packed()

    def present_rest(self) -> tuple[int, bytes]:
        return (self.timing.clock.now // self.timing.tick, self.packed())

    def arrival_rest(self) -> tuple[Any, ...]:
        """Its `Body.rest` for a client that meets it now."""
        return self.present_rest()

    def rewind_for(self, viewer: AbilitySystem | None, rewind: int) -> int:
        """A rewind, cut short if the viewer's client had no pose of it that old."""
        return rewind

    def send_rest(self) -> None:
        self.write(Body.rest, self.present_rest())

    def is_apart_from(self, copy: Entity) -> bool:
        return self.journey is None and math.dist(self.position, copy.position) > ROUNDING

    # Queries. `time` places platforms, and `rewind` says how far back to look for everything else.

    def position_at(self, time: int) -> Vec3:
        if self.journey is None:
            return self.pose.position
        return self.journey[0].at((time - self.journey[1]) / FLICKS)

    def bounds(self, channel: Channel, seconds: float, least: float = 0.0) -> Bounds | None:
        if not (solids := self.solids(channel, self.timing.timeline_now(), 0)):
            return None
        slack = self.journey[0].speed * seconds if self.journey else 0.0
        if seconds and self._moved_lately:
            poses = self._track.since(self.timing.clock.now - to_flicks(seconds))
            slack = self.bounding_radius + max(math.dist(pose.position, self.centre) for pose in poses)
            slack += max((it.speed for it in self._routes_ridden()), default=0.0) * self.timing.delay / FLICKS
        return around(*solids[0].bounds, (slack, slack, slack))

    def miss(self, start: Vec3, heading: Vec3, reach: float, rewind: int) -> float:
        """A quick lower bound on the distance by which a line misses it."""
        is_rewound = rewind and self._moved_lately
        centre = self._pose_then(self.timing.timeline_now(), rewind).position if is_rewound else self.centre
        return miss(start, heading, reach, centre, self.spread)

    def aim_point(self, time: int, rewind: int) -> Vec3:
        """Where targeting takes it to be."""
        return self._pose_then(time, rewind).position

    def nearest(self, point: Vec3, time: int, rewind: int) -> Vec3:
        """The point of its body that is nearest to another, whatever it blocks."""
        pose, shape = self._pose_then(time, rewind), self.build.shape
        return pose.position if shape is None else nearest_point(Solid(shape, *pose), point)

    def solids(self, channel: Channel, time: int, rewind: int) -> Sequence[Solid]:
        shape = self.build.shape
        if shape is None or channel not in self.blocks:
            return ()
        position, rotation = self._pose_then(time, rewind)
        rotation = UNROTATED if abs(rotation[0]) == 1 else rotation
        if self._solid is None or self._solid.position != position or self._solid.rotation != rotation:
            self._solid = self._make_solid(shape, position, rotation)
        return (self._solid,)

    def touch(
        self, channel: Channel, shape: Round | None, start: Vec3, heading: Vec3, reach: float, rewind: int
    ) -> Touch | None:
        """Where a swept shape, or with None a ray, first meets it."""
        solids = self.solids(channel, self.timing.timeline_now(), rewind)
        return nearest_touch(solids, shape, start, heading, reach)

    def is_over(self, bounds: Bounds) -> bool:
        """A quick test of whether, seen from above, it could be in the bounds now."""
        (x, y, _), spread, ((west, south, _), (east, north, _)) = self.centre, self.spread, bounds
        return west - spread < x < east + spread and south - spread < y < north + spread

    def may_block(self, bounds: Bounds, shown: int, lead: float) -> bool:
        """A quick test of whether its `obstacle` could be in the bounds, going on as it was for `lead` seconds."""
        return self in self.entities.active or self.is_over(bounds)

    def obstacle(self, time: int, shown: int | None) -> ThingSolid | None:
        """It is in the way of a move at `time`: as a client drew it when that showed the time `shown`, or as it is."""
        shape = self.build.shape
        if shown is None and shape is not None and self.velocity != ZERO and "move" in self.blocks:
            return self.solid_at(shape, *self.pose, self.velocity)
        if shown is None or shape is None or self._has_rested(shown):
            return cast("ThingSolid | None", next(iter(self.solids("move", time, 0)), None))
        if "move" not in self.blocks:
            return None
        earlier, later, part = as_sent(self._track, shown, self.timing.interval)
        velocity = self._velocity_between(earlier.position, later.position)
        velocity = sub(velocity, self.entities.platform_velocity(self.support, shown))  # as a rider's is
        return self.solid_at(shape, *self._carried(earlier.towards(later, part), shown, time), velocity)

    def solid_at(self, shape: Shape, position: Vec3, rotation: Rotation, velocity: Vec3) -> ThingSolid:
        return ThingSolid(
            shape,
            position,
            rotation,
            self.build.surface,
            self.blocks,
            owner=self,
            part=None,
            velocity=velocity,
        )

    def _velocity_between(self, earlier: Vec3, later: Vec3) -> Vec3:
        return scale(sub(later, earlier), FLICKS / self.timing.interval)

    @property
    def _moved_lately(self) -> bool:
        """Whether a query that rewinds may find it elsewhere, other than along a route."""
        return self.journey is None and self.timing.clock.now - self._moved_at < HISTORY

    def show_at(self, pose: RigidPose) -> None:
        self.pose, self.centre, self._solid = pose, pose.position, None
        self.refile()

    def refile(self) -> None:
        """Its `centre` or its `spread` has changed."""
        self.entities.grid.move(self, self.centre, self.spread, self.timing.clock.now)

    def _pose_then(self, time: int, rewind: int) -> RigidPose:
        if self.journey is not None:
            return RigidPose(self.position_at(self.entities.platform_time(time, rewind)), self.rotation)
        if rewind and self._moved_lately:
            then = self.timing.clock.now - rewind
            return self._carried(self._track.at(then)[0], then, self.entities.platform_time(time, rewind))
        return self.pose

    def _carried(self, pose: RigidPose, then: int, time: int) -> RigidPose:
        """A pose from `then`, moved on with its platform until `time`. A client draws only platforms with no delay."""
        (present, former, since), position = self.ride, pose.position
        share = min(1.0, max(0.0, (then - since) / _BOARDING))
        for base, part in ((present, share), (former, 1 - share)):
            if base and part:
                at = self.entities.platform_position
                position = step(position, sub(at(base, time), at(base, then)), part)
        return RigidPose(position, pose.rotation)

    def _is_carried(self, shown: int) -> bool:
        """Whether `_carried` may move a pose from that time."""
        present, former, since = self.ride
        is_leaving = former and shown < since + _BOARDING
        return bool(is_leaving or (present and self.entities.by_id.get(present) in self.entities.active))

    def _has_rested(self, shown: int) -> bool:
        return self._track.end <= shown - self.timing.interval and not self._is_carried(shown)

    def _routes_ridden(self) -> list[Route]:
        return [it.journey[0] for id in self.ride[:2] if (it := self.entities.by_id.get(id)) and it.journey]

    def _make_solid(self, shape: Shape, position: Vec3, rotation: Rotation, part: str | None = None) -> Solid:
        return ThingSolid(shape, position, rotation, self.build.surface, self.blocks, owner=self, part=part)


class Entities(Reporting[Entity, Any]):
    """One machine's level and the entities in it. One that is at rest costs nothing in a tick."""

    def __init__(self, timing: Timing, levels: LevelSet, on_refresh: Callable[[Entity], None]) -> None:
        super().__init__(timing)
        self.levels, self._on_refresh = levels, on_refresh
        self.set_level(next(iter(levels.by_name)))
        self.grid: Grid[Entity] = Grid()
        self.active: dict[Entity, None] = {}
        """Those that each tick brings up to date."""
        self.unsettled: dict[Entity, None] = {}
        """On the authority, the pawns that nobody possesses and that have yet to come to rest."""
        self.poses_heard = 0
        """It counts the poses of pawns that come from the server, or from a save."""
        self.has_had_bodies = False
        """On the authority, whether there has been a rigid body for a pawn to push."""
        self.last_positions: dict[int, Vec3] = {}
        """Of the last few platforms that despawned under a pawn. A pose or a saved move may be relative to one."""

    def set_level(self, name: str) -> None:
        self.level, self.placed = self.levels.by_name[name], self.levels.placed[name]
        self.kill_height = self.level.bounds[0][2] - _KILL_DEPTH

    def spawn_point(self, name: str, but: Entity | None = None) -> Spawn:
        """Of the present level's spawn points with this name, the one farthest from every pawn except `but`."""
        known = [spawn.name for level in self.levels.by_name.values() for spawn in level.spawns]
        wanted, spawns = name.casefold(), self.level.spawns
        if name and wanted not in map(str.casefold, known):
            raise UsageError(f"no level has a spawn point {name!r}{suggest(name, known)}")
        pawns = (it for it in self.grid.dynamic if it.build.pawn and it is not but)
        others = [pawn.position for pawn in pawns if "move" in pawn.blocks]
        choices = [spawn for spawn in spawns if spawn.name.casefold() == wanted] or spawns
        return max(choices, key=lambda it: min((math.dist(it.at, other) for other in others), default=0.0))

    def require_authority(self, what: str) -> None:
        if not self.timing.runtime.authority:
            raise UsageError(f"only the authority can {what}; check `is_authority` first")

    def remove(self, entity: Entity) -> None:
        del self.by_id[entity.id]
        self.active.pop(entity, None)
        self.moving.pop(entity, None)
        self.unsettled.pop(entity, None)
        self.grid.remove(entity)

    def refresh(self, entity: Entity) -> None:
        """Bring one up to the present, and file it as active or at rest."""
        is_active = entity.update(self.timing.clock.now)
        if not (is_active and entity in self.active):
            self.active.pop(entity, None)
            self.active.update({entity: None} if is_active else {})
            self.grid.add(entity, is_active)
            entity.refile()
        self._on_refresh(entity)

    def refresh_active(self) -> None:
        for entity in tuple(self.active):
            self.refresh(entity)

    def mark_moving(self, entity: Entity) -> None:
        if entity.actor.alive:
            self.moving[entity] = 0
            if entity not in self.active:
                self.refresh(entity)

    def platform_time(self, time: int, rewind: int) -> int:
        """The time at which a rewound query places platforms, which a client draws with no delay.

        A `time` that is behind the world's is a player's timeline, and so is already what that client drew.
        """
        return time if time < self.timing.clock.now else time - max(0, rewind - self.timing.delay)

    def platform_position(self, base: int, time: int) -> Vec3:
        """The origin that a `Motion` or a pose with this base is relative to."""
        if base <= 0:
            return ZERO
        platform = self.by_id.get(base)
        return self.last_positions.get(base, ZERO) if platform is None else platform.position_at(time)

    def platform_velocity(self, base: int, time: int) -> Vec3:
        """Over the tick that ends at this time."""
        tick = self.timing.tick
        moved = sub(self.platform_position(base, time), self.platform_position(base, time - tick))
        return scale(moved, FLICKS / tick)

    def solids_within(self, bounds: Bounds, channel: Channel, time: int, but: Entity | None) -> list[Solid]:
        found = []
        for other in self.grid.within(bounds, self.timing.clock.now):
            if other.is_over(bounds) and other is not but:
                found += [it for it in other.solids(channel, time, 0) if overlap(bounds, it.bounds)]
        return found
