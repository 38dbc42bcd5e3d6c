"""Actors that have a place: fixed things, platforms and rigid bodies."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar, cast

import attrs

from gas._base.clock import FLICKS, to_flicks
from gas._base.errors import UsageError, check_choice, finite
from gas._core.observers import recordable
from gas._core.system import AbilitySystem
from gas.scene.entities import Body, Entity, Hinge
from gas.scene.level import Placed
from gas.scene.physics import Rigid
from gas.scene.poses import RigidPose
from gas.scene.routes import Route
from gas.scene.shapes import CHANNELS, REACH, Channel, Shape
from gas.scene.solids import Bounds
from gas.scene.vectors import Rotation, Vec3, vec3

F = TypeVar("F", bound=Callable[..., None])

_START_DELAY = 0.1
"""Seconds between the order to a platform and its start, so that a rider's machine hears of it in time."""


def changes(method: F) -> F:
    """Mark a method that changes a thing. Like a write, it is skipped in code that is run again after a load."""

    @functools.wraps(method)
    def change(thing: Thing, /, *args: Any, **kwargs: Any) -> None:
        runtime = thing._runtime
        if runtime.retraced_spawns is None:
            if runtime.running is not None:
                runtime.running.activation.body.delivered = True
            method(thing, *args, **kwargs)

    return cast(F, recordable("thing")(change))


class Thing:
    """An actor's body in one machine's scene: fixed, a platform or a rigid body. `Scene.spawn` makes one.

    Any machine can read it, and only the authority changes it. Lengths are in centimetres.
    """

    def __init__(self, entity: Entity) -> None:
        self.actor = entity.actor
        self._entity, entity.front = entity, self
        self._rigid: Rigid | None = None
        self._runtime = self.actor._runtime
        for observer in self._runtime.observers:
            observer.on_create(self)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.actor.name!r}>"

    @property
    def shape(self) -> Shape | None:
        """Its shape, or None if it is only a place."""
        return self._entity.build.shape

    @property
    def surface(self) -> str:
        """The name of its material, such as `wood`, which a contact reports."""
        return self._entity.build.surface

    @property
    def mass(self) -> float:
        """Its mass in kilograms, which is 0 unless it is a rigid body."""
        return self._entity.build.mass

    @property
    def hinge(self) -> Hinge | None:
        """The hinge that it turns on, or None."""
        return self._entity.build.hinge

    @property
    def blocks(self) -> tuple[Channel, ...]:
        """The channels whose queries it stops."""
        return self._entity.blocks

    @property
    def placed(self) -> Placed | None:
        """The level's entry that it came from, with its settings, or None. Every machine has it."""
        index = self._entity.build.placed
        return None if index is None else self._entity.entities.placed[index]

    @property
    def position(self) -> Vec3:
        """Where its centre is, or for a pawn, its feet."""
        return self._entity.position

    @property
    def rotation(self) -> Rotation:
        """Its rotation, as a unit quaternion."""
        return self._entity.rotation

    @property
    def velocity(self) -> Vec3:
        """A rigid body's velocity in cm/s. The authority can set it, and a client works it out from poses."""
        return self._entity.velocity if self._rigid is None else self._rigid.velocity

    @velocity.setter
    @changes
    def velocity(self, velocity: Vec3) -> None:
        self._simulated().velocity = checked("a velocity", velocity)

    @property
    def world_velocity(self) -> Vec3:
        """What something that leaves it starts with: a platform's too, and for a pawn that of its platform as well."""
        entity = self._entity
        if entity.journey is None:
            return self.velocity
        return entity.entities.platform_velocity(entity.id, entity.timing.timeline_now())

    @property
    def weightless(self) -> bool:
        """Whether gravity is off for a rigid body. Only the authority can read or set it."""
        return self._simulated().weightless

    @weightless.setter
    @changes
    def weightless(self, weightless: bool) -> None:
        self._simulated().weightless = weightless

    @property
    def angle(self) -> float:
        """How far it has turned about its hinge, in degrees anticlockwise."""
        return self._entity.angle

    @property
    def route(self) -> Route | None:
        """The route that a platform follows or last followed, or None."""
        return None if self._entity.journey is None else self._entity.journey[0]

    @property
    def arrival(self) -> float:
        """Seconds until a platform reaches the end of its route: 0 once it has, and infinite on a loop."""
        return self._entity.arrival

    def rewind_for(self, viewer: AbilitySystem, rewind: float) -> float:
        """Return `rewind`, or fewer seconds for a pawn that has teleported into the viewer's sight since then."""
        flicks = self._entity.rewind_for(viewer, whole := to_flicks(rewind))
        return rewind if flicks == whole else flicks / FLICKS

    def bounds(self, channel: Channel = "shot", rewind: float = 0.0) -> Bounds | None:
        """Return a box round all that it blocked in the last `rewind` seconds, or None if it does not block."""
        return self._entity.bounds(channel, rewind)

    @changes
    def set_blocks(self, channels: Iterable[Channel]) -> None:
        """On the authority, set the channels whose queries it stops."""
        self._entity.write(Body.blocks, checked_channels(channels))

    @changes
    def place(self, at: Vec3, rotation: Rotation | None = None) -> None:
        """On the authority, put its centre at a point, and end any route. A hinged thing cannot be placed."""
        if self.hinge is not None:
            raise UsageError(f"{self.actor.name} hangs on its hinge; swing it, or spawn another")
        pose = RigidPose(checked("a place", at), rotation or self.rotation)
        self._entity.write(Body.journey, None)
        self._entity.move_to(pose)
        if self._rigid is not None:
            self._rigid.place(pose)

    @changes
    def follow(self, route: Route) -> None:
        """On the authority, send it from here along a route, 0.1 s from now. It carries whoever stands on it."""
        if self.mass:
            raise UsageError(f"{self.actor.name} is a rigid body, so it cannot follow a route")
        now = self._entity.timing.clock.now
        here = self._entity.position_at(now)
        if math.dist(here, route.points[0]) > 0.01:
            route = attrs.evolve(route, points=(here, *route.points))
        self._entity.write(Body.journey, (route, now + to_flicks(_START_DELAY)))

    @changes
    def push(self, impulse: Vec3, at: Vec3 | None = None) -> None:
        """On the authority, strike a rigid body with an impulse in kg cm/s, at its centre unless a point is given."""
        self._simulated().push(
            checked("an impulse", impulse, math.inf), checked("a place", at or self.position)
        )

    @changes
    def swing(self, angle: float, speed: float) -> None:
        """On the authority, turn a hinged thing to an angle within its limits, at `speed` degrees a second."""
        if self.hinge is None or finite("a speed", speed) <= 0:
            raise UsageError(f"to swing, {self.actor.name} needs a hinge, and a speed above 0")
        self._simulated().swing(max(self.hinge.least, min(self.hinge.most, finite("an angle", angle))), speed)

    @changes
    def lock(self, locked: bool = True) -> None:
        """On the authority, hold a rigid body where it is, whatever strikes it. `lock(False)` frees it."""
        self._simulated().lock(locked)

    def _simulated(self) -> Rigid:
        self._entity.entities.require_authority(f"move {self.actor.name}")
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
