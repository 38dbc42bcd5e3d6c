"""Actors that have a place: fixed things, platforms and rigid bodies."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import attrs

from gas._base.clock import FLICKS, to_flicks
from gas._base.errors import UsageError, check_choice, finite
from gas._definitions.attributes import AttributeSet, Replicated
from gas.files import FieldError, number
from gas.scene.level import Placed
from gas.scene.motion import LOOSE
from gas.scene.poses import MEMORY, RigidPose, Track
from gas.scene.routes import Route
from gas.scene.shapes import CHANNELS, REACH, Ball, Box, Capsule, Channel, Ramp, Shape
from gas.scene.solids import Bounds, Solid, around, miss
from gas.scene.vectors import UNROTATED, ZERO, Rotation, Vec3, angles_of, length, rotate, vec3, wrap

if TYPE_CHECKING:
    from gas._core.system import AbilitySystem
    from gas.scene.physics import Rigid
    from gas.scene.scene import Scene

NOTICE = 0.1
"""Seconds between the order to a platform and its start, so that a rider's machine hears of it in time."""


@attrs.frozen
class Hinge:
    """An upright axis through `pivot`, which is measured from the shape's centre. Angles are anticlockwise."""

    pivot: Vec3 = attrs.field(converter=vec3)
    least: float = number(-90.0, -170, 0)
    most: float = number(90.0, 0, 170)


@attrs.frozen
class Build:
    """What never changes about a thing."""

    shape: Box | Ramp | Ball | Capsule | None = None
    surface: str = "default"
    yaw: float = 0.0
    mass: float = number(0.0, 0, 100_000)
    hinge: Hinge | None = None
    placed: int | None = None
    """Its position among the level's actors."""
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
    """A platform's route, and when it set out."""
    rest: Replicated[tuple[int, bytes]] = Replicated((0, b""), transient=True)
    """The tick at which it last came to rest, and its pose then. The poses in between go by datagram."""


class Thing:
    """An actor's place in one machine's scene. Only the authority changes it."""

    def __init__(self, scene: Scene, actor: AbilitySystem) -> None:
        self.actor = actor
        self._scene = scene
        self._build = actor[Body.build]
        self._blocks = actor[Body.blocks]
        self._journey = actor[Body.journey]
        self._rested = actor[Body.rest]
        self._radius = 0.0 if self._build.shape is None else length(self._build.shape.half)
        self._centre: Vec3 = ZERO
        self._spread = self._radius
        """No part of it is farther than this from `_centre`, on any player's timeline."""
        self._rigid: Rigid | None = None
        self._solid: Solid | None = None
        self._moved_at = -MEMORY
        """On the authority, the last tick in which it moved."""
        self._start()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.actor.name!r}>"

    @property
    def shape(self) -> Shape | None:
        return self._build.shape

    @property
    def surface(self) -> str:
        return self._build.surface

    @property
    def mass(self) -> float:
        """In kilograms. It is 0 unless this is a rigid body."""
        return self._build.mass

    @property
    def hinge(self) -> Hinge | None:
        return self._build.hinge

    @property
    def blocks(self) -> tuple[Channel, ...]:
        return self._blocks

    @property
    def placed(self) -> Placed | None:
        """The entry of the level that it came from, with its settings. Every machine has it."""
        index = self._build.placed
        return None if index is None else self._scene._placed()[index]

    @property
    def position(self) -> Vec3:
        return self._pose.position if self._journey is None else self._position_at(self._scene._now())

    @property
    def rotation(self) -> Rotation:
        return self._pose.rotation

    @property
    def velocity(self) -> Vec3:
        """A rigid body's. A client knows it from the poses that it draws between."""
        return self._velocity if self._rigid is None else self._rigid.velocity

    @velocity.setter
    def velocity(self, velocity: Vec3) -> None:
        self._simulated().velocity = checked("a velocity", velocity)

    @property
    def weightless(self) -> bool:
        return self._simulated().weightless

    @weightless.setter
    def weightless(self, weightless: bool) -> None:
        self._simulated().weightless = weightless

    @property
    def angle(self) -> float:
        """How far it has turned about its hinge."""
        return wrap(angles_of(rotate((1.0, 0.0, 0.0), self.rotation))[0] - self._build.yaw)

    @property
    def arrival(self) -> float:
        """Seconds until a platform reaches the end of its route: 0 once it has, and infinite on a loop."""
        if self._journey is None:
            return 0.0
        route, departure = self._journey
        left = route.duration + (departure - self._scene.world._clock.now) / FLICKS
        return math.inf if route.loop else max(0.0, left)

    def bounds(self, channel: Channel = "shot", rewind: float = 0.0) -> Bounds | None:
        """A box round all that it blocked in the last `rewind` seconds. None if it does not block."""
        if not (solids := self._solids(channel, self._scene._now(), 0)):
            return None
        slack = self._journey[0].speed * rewind if self._journey else 0.0
        if rewind and self._has_a_past:
            poses = self._track.since(self._scene.world._clock.now - to_flicks(rewind))
            slack = self._radius + max(math.dist(pose.position, self._centre) for pose in poses)
        return around(*solids[0].bounds, (slack, slack, slack))

    def set_blocks(self, channels: Iterable[Channel]) -> None:
        self._write(Body.blocks, checked_channels(channels))

    def place(self, at: Vec3, rotation: Rotation | None = None) -> None:
        """Put it somewhere, and end any route."""
        if self.hinge is not None:
            raise UsageError(f"{self.actor.name} hangs on its hinge; swing it, or spawn another")
        pose = RigidPose(checked("a place", at), rotation or self.rotation)
        self._write(Body.journey, None)
        self._moved(pose)
        if self._rigid is not None:
            self._rigid.place(pose)

    def follow(self, route: Route) -> None:
        """Go from here along a route, and carry whoever stands on it."""
        if self.mass:
            raise UsageError(f"{self.actor.name} is a rigid body, so it cannot follow a route")
        now = self._scene.world._clock.now
        here = self._position_at(now)
        if math.dist(here, route.points[0]) > 0.01:
            route = attrs.evolve(route, points=(here, *route.points))
        self._write(Body.journey, (route, now + to_flicks(NOTICE)))

    def push(self, impulse: Vec3, at: Vec3 | None = None) -> None:
        """Strike a rigid body, at its centre unless a point is given. An impulse is in kg cm/s."""
        self._simulated().push(
            checked("an impulse", impulse, math.inf), checked("a place", at or self.position)
        )

    def swing(self, angle: float, speed: float) -> None:
        """Turn a hinged thing to an angle, at so many degrees a second."""
        if self.hinge is None or finite("a speed", speed) <= 0:
            raise UsageError(f"to swing, {self.actor.name} needs a hinge, and a speed above 0")
        self._simulated().swing(max(self.hinge.least, min(self.hinge.most, finite("an angle", angle))), speed)

    def lock(self, locked: bool = True) -> None:
        """Hold a rigid body where it is, whatever strikes it."""
        self._simulated().lock(locked)

    # For the scene

    @property
    def _base(self) -> int:
        return LOOSE if self.mass or self._build.pawn else self.actor.id

    @property
    def _fixed(self) -> bool:
        return self._journey is None and self._base != LOOSE

    @property
    def _target(self) -> AbilitySystem:
        """The actor that a query reports."""
        return self.actor

    @property
    def _heard_until(self) -> int:
        """On a client, the time of the latest pose that has come."""
        return self._track.end

    @property
    def _has_a_past(self) -> bool:
        """Whether a query that looks back may find it elsewhere, other than along a route."""
        return self._journey is None and self._scene.world._clock.now - self._moved_at < MEMORY

    def _start(self) -> None:
        pose = RigidPose.unpacked(self._rested[1])
        self._track = Track(self._rested[0] * self._scene._tick, pose)
        self._velocity = ZERO
        self._show(pose)

    def _sync(self) -> None:
        actor, scene = self.actor, self._scene
        self._blocks, self._journey, self._solid = actor[Body.blocks], actor[Body.journey], None
        if (rested := actor[Body.rest]) != self._rested:
            self._rested = rested
            if not actor.is_authority:
                self._hear(rested[0] * scene._tick, rested[1], held=True)
        scene._watch(self)

    def _hear(self, time: int, data: bytes, held: bool) -> None:
        self._track.add(time, RigidPose.unpacked(data), self._scene._interval, held)

    def _draw(self, now: int) -> bool:
        """Bring it up to a tick, and say whether there is more to come."""
        if self._journey is not None:
            self._centre, self._spread = self._position_at(now), self._radius + self._journey[0].speed
            return self.arrival > 0 or self._journey[1] + to_flicks(self._journey[0].duration + 1) > now
        if self.actor.is_authority:
            return self in self._scene._stirred or self._has_a_past
        pose, self._velocity = self._track.at(now - self._scene._delay)
        self._show(pose)
        return self._track.end >= now - self._scene._delay

    def _show(self, pose: RigidPose) -> None:
        self._pose, self._centre, self._solid = pose, pose.position, None

    def _moved(self, pose: RigidPose) -> None:
        self._show(pose)
        self._scene._stir(self)

    def _remember(self, now: int) -> None:
        self._moved_at = now
        self._track.add(now, self._pose, self._scene._tick, held=True)

    def _packed(self) -> bytes:
        return self._pose.packed()

    def _position_at(self, time: int) -> Vec3:
        if self._journey is None:
            return self._pose.position
        return self._journey[0].at((time - self._journey[1]) / FLICKS)

    def _miss(self, start: Vec3, heading: Vec3, reach: float, rewind: int) -> float:
        """By at least how much a line misses it, as it was so long ago. It is quick, and may be far too low."""
        centre = self._pose_then(0, rewind).position if rewind and self._has_a_past else self._centre
        return miss(start, heading, reach, centre, self._spread)

    def _pose_then(self, time: int, rewind: int) -> RigidPose:
        if self._journey is not None:
            return RigidPose(self._position_at(self._scene._platform_time(time, rewind)), self.rotation)
        if rewind and self._has_a_past:
            return self._track.at(self._scene.world._clock.now - rewind)[0]
        return self._pose

    def _aim_point(self, time: int, rewind: int) -> Vec3:
        """Where targeting takes it to be."""
        return self._pose_then(time, rewind).position

    def _nearest(self, point: Vec3, time: int, rewind: int) -> Vec3:
        """The point of its body that is nearest to another, whatever it blocks."""
        pose, shape = self._pose_then(time, rewind), self._build.shape
        return pose.position if shape is None else Solid(shape, *pose)._nearest(point)

    def _solids(self, channel: Channel, time: int, rewind: int) -> Sequence[Solid]:
        shape = self._build.shape
        if shape is None or channel not in self._blocks:
            return ()
        position, rotation = self._pose_then(time, rewind)
        rotation = UNROTATED if abs(rotation[0]) == 1 else rotation
        if self._solid is None or self._solid.position != position or self._solid.rotation != rotation:
            self._solid = self._piece(shape, position, rotation)
        return (self._solid,)

    def _piece(self, shape: Shape, position: Vec3, rotation: Rotation, part: str | None = None) -> Solid:
        solid = Solid(shape, position, rotation, self._build.surface, self._blocks)
        solid._thing, solid._part = self, part
        return solid

    def _write(self, field: Replicated[Any], value: object) -> None:
        self._scene._require_authority(f"change {self.actor.name}")
        if self.actor.alive:
            self.actor.set(field, value)
            self._sync()

    def _simulated(self) -> Rigid:
        self._scene._require_authority(f"move {self.actor.name}")
        if self._rigid is None:
            raise UsageError(f"{self.actor.name} is no rigid body; spawn it with a mass")
        return self._rigid


def checked(what: str, parts: Sequence[float], most: float = REACH) -> Vec3:
    if len(parts) != 3 or not all(abs(finite(what, part)) <= most for part in parts):
        raise UsageError(f"{what} is three numbers, each within {most:g} of 0, not {parts!r}")
    return vec3(parts)


def checked_channels(channels: Iterable[Channel]) -> tuple[Channel, ...]:
    given = (channels,) if isinstance(channels, str) else tuple(channels)
    for channel in given:
        check_choice("a channel", channel, CHANNELS)
    return tuple(channel for channel in CHANNELS if channel in given)
