"""One machine's map, as a `Space` to aim in."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from gas._base.clock import FLICKS
from gas._base.errors import UsageError
from gas._core.cues.cue import Vector
from gas._core.effects.spec import Hit
from gas._core.observers import recordable
from gas._core.peers import ServerSide
from gas._core.results import Result
from gas._core.space import heading_of, step
from gas._core.system import AbilitySystem
from gas._definitions.visibility import SightRule
from gas._movement.timing import Timing
from gas._world import World
from gas.topdown.areas import Areas
from gas.topdown.bodies import Bodies, Body
from gas.topdown.flights import Flights
from gas.topdown.layout import THIN, Layout, as_point
from gas.topdown.walls import Point


class MapSpace:
    """Walkers and actors with a `Placement` are circles in it.

    A missile has a place, but nothing meets or finds it. So has a `Placement` whose radius is 0.
    """

    precision = 1e-3

    def __init__(self, layout: Layout, timing: Timing) -> None:
        self.layout, self.timing, self._runtime = layout, timing, timing.runtime
        self.reporting = self.bodies = Bodies(timing)
        self.areas = Areas(self.bodies)
        self.flights = Flights(self.bodies, layout, timing.tick / FLICKS)
        self._viewer: AbilitySystem | None = None
        self._time: int | None = None

    @staticmethod
    def of(world: World) -> MapSpace:
        if not isinstance(space := getattr(world, "space", None), MapSpace):
            raise UsageError("expected a world that has a gas.topdown.Map as its `space`")
        return space

    @recordable("map")
    def launch(self, missile: Any, *arguments: object) -> Result:
        """`Missile.launch` comes through here, since a recording has to know the world of each call."""
        result: Result = missile._launch(*arguments)
        return result

    def position(self, actor: AbilitySystem) -> Point | None:
        if (body := self.bodies.by_id.get(actor.id)) is not None:
            return self._position(body)
        flight = self.flights.by_actor.get(actor)
        return None if flight is None else flight.position

    def near(self, asker: AbilitySystem, centre: Vector, radius: float) -> Iterable[AbilitySystem]:
        point = (centre[0], centre[1])
        near = {*self.bodies.near(point, point, radius, self._time), *self._own()}
        touching = [
            it for it in near if it.radius and math.dist(self._position(it), point) <= radius + it.radius
        ]
        return [it.actor for it in sorted(touching, key=lambda it: it.id)]

    def nearest(self, actor: AbilitySystem, point: Vector) -> Vector:
        body = self.bodies.by_id[actor.id]
        centre = self._position(body)
        return (
            point
            if math.dist(centre, point) <= body.radius
            else step(centre, heading_of(centre, point), body.radius)
        )

    def trace(self, asker: AbilitySystem, start: Vector, end: Vector) -> Hit | None:
        wall = self.wall(asker, start, end)
        start, end = (
            as_point(start, error=UsageError),
            as_point(end if wall is None else wall.location, error=UsageError),
        )
        for gone, id, centre in self.bodies.along(start, end, 0.0, self._time, self._viewer):
            if id != asker.id:
                location = step(start, heading_of(start, end), gone)
                return Hit(self.bodies.by_id[id].actor, location, heading_of(centre, location))
        return wall

    def wall(self, asker: AbilitySystem, start: Vector, end: Vector) -> Hit | None:
        hit = self.layout.walls(THIN).cast((start[0], start[1]), (end[0], end[1]))
        return None if hit is None else Hit(None, tuple(hit.point), tuple(hit.normal))

    def ground(self, point: Vector) -> Vector | None:
        return point

    def gaze(self, actor: AbilitySystem, reach: float) -> Vector | None:
        if (body := self.bodies.by_id.get(actor.id)) is None:
            return None
        position, facing, _ = body.pose
        return step(position, (math.cos(facing), math.sin(facing)), reach)

    def shown_time(self) -> int:
        return self.timing.clock.now - self.timing.delay

    @contextmanager
    def rewinding(self, viewer: AbilitySystem, time: int) -> Iterator[None]:
        # With no data from the client, `time` is its clock, and it drew others earlier than that.
        peer = viewer._actor.peer
        assert isinstance(peer, ServerSide)
        self._viewer, self._time = viewer, min(time, peer.view().time - self.timing.delay)
        try:
            yield
        finally:
            self._viewer = self._time = None

    def _position(self, body: Body) -> Point:
        """The viewer's own walkers are not rewound, since its client predicts them."""
        is_own = self._viewer is not None and body.actor._actor.peer is self._viewer._actor.peer
        return body.position_at(None if is_own else self._time, self._viewer)

    def _own(self) -> list[Body]:
        own = None if self._viewer is None else self.bodies.by_id.get(self._viewer.id)
        return [] if own is None else [own]


class _LineOfSight(SightRule):
    """Walls never move, so an answer holds until one of the two does."""

    def __call__(self, viewer: AbilitySystem, actor: AbilitySystem) -> bool:
        space = MapSpace.of(viewer.world)
        eye, place = space.position(viewer), space.position(actor)
        if eye is None or place is None:
            return place is None
        x, y = place
        walls, body = space.layout.walls(THIN), space.bodies.by_id.get(actor.id)
        if walls.cast(eye, (x, y)) is None:
            return True
        if body is None:
            return False
        across, up = (part * body.radius for part in heading_of(eye, (x, y)))
        return any(walls.cast(eye, flank) is None for flank in ((x - up, y + across), (x + up, y - across)))


line_of_sight = _LineOfSight()
"""A `rule` for `gas.Visibility`: whether no wall hides the actor's centre, or one of its two sides.

An actor that is nowhere is always seen.
"""
