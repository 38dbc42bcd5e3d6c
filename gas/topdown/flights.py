"""Missiles in the air, on one machine.

On the server each is an actor, so that it is hidden, revealed and saved as any is. Its course is sent once, and every
client flies its own copy from there. Only the server strikes anything.

A player's missile is launched on the client a round trip before it is on the server, at a moment when the client showed
others as they were some time before. So for its whole flight the server looks that far back, and finds what the player
saw. The owner keeps showing its own copy, which takes the server's actor for its own when the verdict comes.
"""

from __future__ import annotations

import math
import struct
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from gas._base.trace import Kind
from gas._core.effects.spec import Hit
from gas._core.keys import Key
from gas._core.system import AbilitySystem
from gas._definitions.attributes import AttributeSet, Replicated
from gas.topdown.bodies import Bodies
from gas.topdown.coding import point
from gas.topdown.layout import THIN, Layout
from gas.topdown.walls import Point

_COURSE = struct.Struct("<8fH")
_HIT_TIMEOUT = 3
"""Ticks for which the owner still believes in its own hit, after the server's missile should have made it."""


class InFlight(AttributeSet):
    """How a missile replicates."""

    course: Replicated[bytes] = Replicated(b"", transient=True)
    """The server never sets it. Each client is sent the `Course` as it is when that client first hears of it."""
    source: Replicated[AbilitySystem | None] = Replicated(None, traced=False)
    target: Replicated[AbilitySystem | None] = Replicated(None, traced=False)

    _is_a_missile = True


class Course(NamedTuple):
    position: Point
    direction: Point
    speed: float
    radius: float
    turn_rate: float
    """In radians a second."""
    left: float
    """Of its range."""
    bounces: int

    def packed(self) -> bytes:
        return _COURSE.pack(*self.position, *self.direction, *self[2:])

    @classmethod
    def unpacked(cls, data: bytes) -> Course:
        numbers = _COURSE.unpack(data) if len(data) == _COURSE.size else (math.nan,)
        if not all(abs(it) < 1e12 for it in numbers):
            raise ValueError("a missile's course that cannot be")
        return cls(point(numbers[:2], 1e12), point(numbers[2:4]), *numbers[4:])


class Flight:
    """One missile in the air, as a renderer needs it. `Missile.in_flight` lists them."""

    def __init__(
        self, name: str, course: Course, source: AbilitySystem | None, target: AbilitySystem | None
    ) -> None:
        self.name = name
        """The name of its `Missile`."""
        (
            self.position,
            self.direction,
            self._speed,
            self.radius,
            self._turn_rate,
            self._left,
            self._bounces,
        ) = course
        self.source = source
        """The actor that launched it, or None if this machine does not know of that actor."""
        self.actor: AbilitySystem | None = None
        """The missile's own actor. A prediction has none until the server answers."""
        self._target = target
        self._to_wall: tuple[float, Point] | None = None
        """How far it is to the next wall, and that wall's normal."""
        self._is_over = False
        self._age = 0
        # On the server, and for its owner
        self._strikes: Callable[[AbilitySystem], bool] | None = None
        self._pierces = 0
        self._struck: list[AbilitySystem] = []
        # On the server
        self._rewind = 0
        self._land: Callable[[Flight, Hit], object] | None = None
        self._definition_and_spec: Any = None
        """For a save."""
        # For its owner
        self._key: Key | None = None
        self._awaits_server = False
        """It has met somebody here, and is not shown until the server has had its say."""
        self._servers_age: int | None = None
        """Ticks since the client heard of the server's missile, as `_age` is since it launched its own."""

    def __repr__(self) -> str:
        return f"<{self.name} at ({self.position[0]:g}, {self.position[1]:g})>"

    @property
    def _course(self) -> Course:
        return Course(
            self.position,
            self.direction,
            self._speed,
            self.radius,
            self._turn_rate,
            self._left,
            self._bounces,
        )


class Flights:
    def __init__(self, bodies: Bodies, layout: Layout, seconds: float) -> None:
        self.all: dict[Flight, None] = {}
        self.by_actor: dict[AbilitySystem, Flight] = {}
        self.launching: Flight | None = None
        """On the authority, the one whose actor is being spawned."""
        self._bodies, self._layout, self._seconds, self._timing = bodies, layout, seconds, bodies.timing

    def shown(self) -> Iterator[Flight]:
        return (it for it in self.all if not (it._is_over or it._awaits_server or _was_refused(it)))

    def add(self, flight: Flight, actor: AbilitySystem | None) -> None:
        self.all[flight], flight.actor = None, actor
        if actor is not None:
            self.by_actor[actor] = flight

    def arrive(self, actor: AbilitySystem) -> None:
        """A missile's actor has spawned, or a client has been told of it."""
        if self.launching is not None:
            flight, self.launching = self.launching, None
            return self.add(flight, actor)
        if actor in self.by_actor or not actor[InFlight.course]:  # with none, it has ended in its first tick
            return None
        course, source = Course.unpacked(actor[InFlight.course]), actor[InFlight.source]
        answered = [
            it
            for it in self.all
            if it._key is not None
            and it._key.state == "confirmed"
            and (it.actor, it.source, it.name) == (None, source, actor.name)
        ]
        if answered:  # they were launched in the same order on both sides
            answered[0]._servers_age = 0
            return self.add(answered[0], actor)
        return self.add(Flight(actor.name, course, source, actor[InFlight.target]), actor)

    def leave(self, actor: AbilitySystem) -> None:
        """Its actor has despawned, or left the view. The owner's own copy flies on out of view."""
        flight = self.by_actor.get(actor)
        if flight is not None and (not actor.alive or flight._key is None or flight._is_over):
            self._remove(flight)

    def tick(self) -> None:
        runtime = self._timing.runtime
        for flight in tuple(self.all):
            if runtime.authority:
                if flight in self.all:
                    self._fly(flight)
                if flight._is_over and flight.actor is not None and flight.actor.alive:
                    runtime.actors.despawn(flight.actor._actor)
            elif _was_refused(flight):
                self._remove(flight)
            else:
                self._fly_copy(flight)

    def _fly_copy(self, flight: Flight) -> None:
        if flight._servers_age is not None:
            flight._servers_age += 1
        is_in_view = flight.actor is None or flight.actor.in_view
        if flight._awaits_server and (flight._servers_age or 0) > flight._age + _HIT_TIMEOUT:
            flight._awaits_server, flight._is_over = False, not is_in_view
        if not (flight._is_over or flight._awaits_server):
            self._fly(flight)
        if flight._is_over and not is_in_view:
            self._remove(flight)

    def _fly(self, flight: Flight) -> None:
        time = self._timing.clock.now - flight._rewind if flight._rewind else None
        flight._age += 1
        if flight._target is not None and flight._turn_rate:
            self._turn(flight, flight._target, time)
        reach = min(flight._speed * self._seconds, flight._left)
        while True:
            if flight._to_wall is None:
                flight._to_wall = self._next_wall(flight, reach if flight._turn_rate else flight._left)
            (x, y), (across, up), (clear, normal) = flight.position, flight.direction, flight._to_wall
            gone = reach if reach < clear else clear
            end = (x + across * gone, y + up * gone)
            if flight._strikes is not None and (
                met := self._bodies.along((x, y), end, flight.radius, time, flight.source)
            ):
                if self._meet(flight, met):
                    return
            flight.position, flight._left = end, flight._left - gone
            if reach < clear:
                flight._to_wall = None if flight._turn_rate else (clear - gone, normal)
                flight._is_over = flight._left <= 1e-9
                if flight._is_over and not flight._struck:
                    self._report("missile.miss", flight, end, reason="range")
                return
            reach -= gone
            if not self._meet_wall(flight, normal):
                return

    def _next_wall(self, flight: Flight, reach: float) -> tuple[float, Point]:
        """Only a missile's centre meets walls, so that a wide one can be launched from beside a wall."""
        (x, y), (across, up) = flight.position, flight.direction
        hit = self._layout.walls(THIN).cast((x, y), (x + across * reach, y + up * reach))
        if hit is None:
            return math.inf, flight.direction
        return max(0.0, hit.alpha * reach - flight.radius / 1000 - THIN), (hit.normal.x, hit.normal.y)

    def _meet_wall(self, flight: Flight, normal: Point) -> bool:
        """Say whether it bounces on."""
        flight._is_over, flight._bounces = flight._bounces == 0, max(0, flight._bounces - 1)
        (across, up), flight._to_wall = flight.direction, None
        into = 2 * (across * normal[0] + up * normal[1])
        if not flight._is_over:
            flight.direction = (across - normal[0] * into, up - normal[1] * into)
        elif not flight._struck:
            self._report("missile.miss", flight, flight.position, reason="wall")
        if flight._land is not None:
            self._timing.runtime.call(flight.name, flight._land, flight, Hit(None, flight.position, normal))
        return not flight._is_over and flight in self.all

    def _meet(self, flight: Flight, met: list[tuple[float, int, Point]]) -> bool:
        """Strike those on this stretch, in order. Say whether one of them stops it."""
        runtime, (x, y), (across, up) = self._timing.runtime, flight.position, flight.direction
        for gone, id, centre in met:
            body = self._bodies.by_id.get(id)
            assert flight._strikes is not None
            if (
                body is None
                or body.actor in flight._struck
                or not runtime.answer(flight.name, flight._strikes, body.actor)
            ):
                continue
            flight._struck.append(body.actor)
            at, stops = (x + across * gone, y + up * gone), len(flight._struck) > flight._pierces
            self._report("missile.hit", flight, at, target=body.actor.name)
            if stops:
                flight.position, flight._left, flight._to_wall = at, flight._left - gone, None
                flight._is_over, flight._awaits_server = runtime.authority, not runtime.authority
            if flight._land is not None:
                apart = math.dist(at, centre)
                normal = (
                    ((at[0] - centre[0]) / apart, (at[1] - centre[1]) / apart) if apart else (-across, -up)
                )
                place = (centre[0] + normal[0] * body.radius, centre[1] + normal[1] * body.radius)
                runtime.call(flight.name, flight._land, flight, Hit(body.actor, place, normal))
            if stops or flight not in self.all:
                return True
        return False

    def _turn(self, flight: Flight, target: AbilitySystem, time: int | None) -> None:
        body = self._bodies.by_id.get(target.id)
        if body is not None and target not in flight._struck:
            (x, y), (across, up) = body.position_at(time, flight.source), flight.direction
            angle = math.atan2(up, across)
            off = math.remainder(math.atan2(y - flight.position[1], x - flight.position[0]) - angle, math.tau)
            most = flight._turn_rate * self._seconds
            angle += max(-most, min(most, off))
            flight.direction = (math.cos(angle), math.sin(angle))

    def _report(self, kind: Kind, flight: Flight, position: Point, **detail: object) -> None:
        """On the server, and as a prediction for its owner. Its key was for the launch alone."""
        runtime = self._timing.runtime
        for observer in runtime.observers if flight._strikes is not None else ():
            whose, detail["position"] = (flight.source or flight).name, traced(position)
            id = 0 if flight.source is None else flight.source.id
            observer.on_event(kind, whose, flight.name, None, not runtime.authority, detail, id)

    def _remove(self, flight: Flight) -> None:
        del self.all[flight]
        if flight.actor is not None:
            self.by_actor.pop(flight.actor, None)

    def present(self, actor: AbilitySystem) -> dict[Any, object]:
        flight = self.by_actor.get(actor)
        return {} if flight is None else {InFlight.course: flight._course.packed()}


def traced(position: Point) -> tuple[float, ...]:
    return tuple(round(part, 3) + 0.0 for part in position)


def _was_refused(flight: Flight) -> bool:
    """Whether it is a prediction that the server has answered with no missile."""
    return flight.actor is None and flight._key is not None and flight._key.state != "open"
