"""A map as the core and the network see it: the `LiveSpace` that gives actors their bodies, and runs the ticks."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from typing import Any

from gas._base.errors import UsageError
from gas._core.attributes.slot import Change
from gas._core.peers import Peer
from gas._core.results import Result
from gas._core.scenery import Figure, Poses
from gas._core.snapshot import State
from gas._core.space import Placement
from gas._core.system import AbilitySystem
from gas._definitions.attributes import Member
from gas._definitions.tag_query import any_of
from gas._movement.effects import InVolume
from gas._movement.scheduler import MoveScheduler
from gas._movement.timing import Timing
from gas.topdown.areas import Area
from gas.topdown.bodies import Body
from gas.topdown.coding import Controls, Pose
from gas.topdown.flights import InFlight
from gas.topdown.layout import Layout, as_point
from gas.topdown.missile import Missile
from gas.topdown.mover import Traits, WalkerMover
from gas.topdown.saving import MapLoad, WalkerPlace, save_map
from gas.topdown.space import MapSpace
from gas.topdown.walker import Walker
from gas.topdown.walking import Motion
from gas.topdown.walls import Point, Segment

DEFINITIONS = (Walker, Area, InFlight, InVolume, Missile)
"""What a map adds to a game's catalog. The wire and saves name these classes and their fields."""


class LiveMap(MapSpace):
    def __init__(self, layout: Layout, timing: Timing, populate: Callable[[], None], map: object) -> None:
        super().__init__(layout, timing)
        self.map, self.begin = map, populate
        self.scheduler = MoveScheduler(timing, lambda: None, self._after_moves)
        self._walkers: dict[AbilitySystem, Walker] = {}
        self._is_ticking = False

    # Actors

    def sync(self, system: AbilitySystem) -> None:
        slots = system._actor.attributes.slots
        if not self._is_ticking:  # not before, since a client's clock is set when it is welcomed
            self._is_ticking, self.bodies.is_indexed = True, self._runtime.authority
            self.scheduler.start(self.timing.clock)
        if InFlight.course in slots:
            return self.flights.arrive(system)
        walker, body = system.attributes(Walker), self.bodies.by_id.get(system.id)
        if body is not None and (
            walker is not self._walkers.get(system) or not (walker or Placement.radius in slots)
        ):
            self.leave(system)
            body = None
        if walker is not None:
            self._sync_walker(system, walker, body or self._add_walker(system, walker))
        elif body is None and Placement.position in slots:
            self._add_fixture(system)
        self.areas.sync(system, is_area=Area.radius in slots)
        return None

    def leave(self, system: AbilitySystem) -> None:
        self.flights.leave(system)
        self.areas.sync(system, is_area=False)
        if (body := self.bodies.by_id.get(system.id)) is not None and body.actor is system:
            self.bodies.remove(body)
        if (walker := self._walkers.pop(system, None)) is not None:
            walker._mover = None
        if (mover := self.bodies.movers.pop(system, None)) is not None:
            self.scheduler.remove(mover)
            mover.forget_paths()
            if system.alive and self._runtime.authority:
                mover.effects.change((), ())

    def _add_walker(self, system: AbilitySystem, walker: Walker) -> Body:
        size, now = system._actor.attributes.slot(Walker.radius), self.timing.clock.now
        if self._runtime.authority:
            taken = (it.position for it in self.bodies.by_id.values())
            place = self.layout.walls(size.value).free(
                walker._first or self.layout.spawn_point(walker.start, taken)
            )
            body = Body(self.bodies, system, size, now, Pose(place, 0.0, 0), Walker._rest)
        else:
            tick, pose = walker._rest
            body = Body(self.bodies, system, size, tick * self.timing.tick, Pose.unpacked(pose), Walker._rest)
        walker._body, walker._layout, self._walkers[system] = body, self.layout, walker
        self.bodies.add(body)
        if self._runtime.authority:
            with self._runtime.within(None):
                listen = system._actor.attributes.listen
                body.listeners = [
                    listen(Walker.radius, self._note_radius),
                    listen(Walker.rooted_by, lambda _: self.sync(system)),
                ]
        if self._runtime.authority or system.is_local:
            traits = self._traits(system, walker)
            mover = WalkerMover(self.bodies, self.areas, self.scheduler, self.layout, body, traits)
            self.bodies.movers[system] = walker._mover = mover
            mover.wake()
            if self._runtime.authority:
                body.set_motion(Motion(body.position))
                mover.announce_placement(turn=False)
                body.send_rest()
        return body

    def _sync_walker(self, system: AbilitySystem, walker: Walker, body: Body) -> None:
        mover = walker._mover
        if mover is not None:
            mover.traits = self._traits(system, walker)
        if self._runtime.authority:
            return
        if mover is not None and walker._report and walker._report is not mover.last_reliable:
            mover.last_reliable = walker._report
            mover.receive(walker._report)
        if walker._rest != body.last_rest:
            tick, pose = body.last_rest = walker._rest
            body.receive(tick * self.timing.tick, pose, held=True)

    def _traits(self, system: AbilitySystem, walker: Walker) -> Traits:
        """A game's registry of tags need not declare the one that roots by default."""
        runtime, tags = self._runtime, walker.rooted_by
        names = list(tags) if tags == Walker.rooted_by.default else [runtime.key_of(it) for it in tags]
        roots = frozenset(name.casefold() for name in names)
        runtime.geometry.rooting_tags |= roots
        doing = None if type(walker).doing is Walker.doing else walker.doing
        speed = system._actor.attributes.slot(Walker.speed)
        return Traits(speed, roots, any_of(*names) if names else None, doing, Walker._report)

    def _add_fixture(self, system: AbilitySystem) -> None:
        """An actor with a `Placement` goes where its field says, at once."""

        def position() -> Point:
            return as_point(system[Placement.position], f"{system.name}'s place on a map", UsageError)

        def place(_: object = None) -> None:
            body.jump_cut()
            body.set_motion(Motion(position()))
            self.bodies.moving.pop(body, None)
            body.track.add(self.timing.clock.now, body.pose, self.timing.tick, held=True)

        attributes, now = system._actor.attributes, self.timing.clock.now
        body = Body(
            self.bodies, system, attributes.slot(Placement.radius), now, Pose(position(), 0.0, 0), None
        )
        self.bodies.add(body)
        place()
        with self._runtime.within(None):
            body.listeners = [
                attributes.listen(Placement.position, place),
                attributes.listen(Placement.radius, self._note_radius),
            ]

    def _note_radius(self, change: Change[float]) -> None:
        self.bodies.largest = max(self.bodies.largest, change.new)

    def principal(self, system: AbilitySystem) -> AbilitySystem:
        return system

    def body_of(self, system: AbilitySystem) -> Walker | None:
        return self._walkers.get(system)

    def possessed_by(self, system: AbilitySystem) -> AbilitySystem | None:
        return None

    def moved(self) -> Iterable[tuple[AbilitySystem, Point]]:
        walkers = [(it.actor, it.position) for it in self.bodies.moving]
        return walkers + [(actor, it.position) for actor, it in self.flights.by_actor.items()]

    def steer(self, system: AbilitySystem, changes: Mapping[str, float]) -> Result:
        """`right` is x and `forward` is y. There is no view to turn."""
        walker = Walker.of(system)
        x, y = (0.0, 0.0) if walker._mover is None else walker._mover.asked_stick
        return walker._steer(Controls((changes.get("right", x), changes.get("forward", y))))

    def obey(self, system: AbilitySystem, steering: int) -> None:
        if system in self.bodies.movers:
            self.bodies.movers[system].receive_controls(steering)

    def release(self, system: AbilitySystem) -> None:
        if system in self.bodies.movers:
            self.bodies.movers[system].release()

    # Ticks and the network

    def _after_moves(self) -> None:
        if self.flights.all:
            self.flights.tick()
        if self._runtime.encode is None:
            self.end_tick()  # a server does it later, once its players have moved too

    def end_tick(self) -> None:
        self.bodies.end_tick()
        self.areas.end_tick()

    def poses(self) -> Poses | None:
        return self.bodies.poses()

    def present(self, system: AbilitySystem) -> Mapping[Member[Any], object]:
        if system in self._walkers:
            return {Walker._rest: self.bodies.by_id[system.id].present_rest()}
        return self.flights.present(system)

    def introduced(self, system: AbilitySystem, viewer: Peer) -> None:
        if (body := self.bodies.by_id.get(system.id)) is not None and body in self.bodies.moving:
            body.arrivals.note(viewer.name, self.timing.clock.now, body.pose)

    def hear(self, datagram: Sequence[Any]) -> None:
        self.bodies.hear(datagram)

    # For a plan

    def walls(self) -> Iterable[Segment]:
        return self.layout.segments

    def solids(self) -> Iterable[Sequence[Point]]:
        return self.layout.solids.polygons

    def zones(self) -> Iterable[tuple[str, Sequence[Point]]]:
        return ((it.name, it.outline) for it in self.layout.zones)

    def figures(self) -> list[Figure]:
        own = () if self._runtime.authority else self.bodies.movers
        bodies = (
            Figure(
                it, it.actor.name, "own" if it.actor in own else "other", it.position, it.radius, it.actor.id
            )
            for it in self.bodies.by_id.values()
        )
        return [
            *bodies,
            *(Figure(it, it.name, "missile", it.position, it.radius) for it in self.flights.shown()),
        ]

    # Saves

    def definitions(self) -> Iterable[object]:
        return (*DEFINITIONS, *(zone.effect for zone in self.layout.zones if zone.effect is not None))

    def omit(self, system: AbilitySystem, state: State) -> None:
        if system in self.bodies.movers:
            self.bodies.movers[system].effects.omit(state)

    def place_of(self, system: AbilitySystem) -> object:
        mover = self.bodies.movers.get(system)
        return None if mover is None else WalkerPlace.of(self.layout, mover)

    def read_place(self, data: Any) -> object:
        return None if data is None else WalkerPlace.read(data)

    def loaded(self, system: AbilitySystem, place: object) -> None:
        if (mover := self.bodies.movers.get(system)) is not None:
            mover.effects.forget(still_in=mover.effects.volumes)
        self.sync(system)
        if (mover := self.bodies.movers.get(system)) is not None:
            mover.wake()
            if isinstance(place, WalkerPlace) and place.map == self.layout.name:
                place.put(self, mover)

    def save(self, encode: Callable[[object], object]) -> object:
        return save_map(self, self.scheduler, encode)

    def read(self, data: Any, ids: Container[int], decode: Callable[[object], Any]) -> MapLoad:
        return MapLoad(self, self._start_over, self.scheduler, data, ids, decode)

    def _start_over(self) -> None:
        """A world's save has replaced the actors and the time. Give each a new body."""
        for body in tuple(self.bodies.by_id.values()):
            self.bodies.remove(body)
        flights = self.flights
        for table in (self._walkers, self.bodies.movers, flights.all, flights.by_actor, self.areas.actors):
            table.clear()
        self._is_ticking = True
        self.scheduler.start_over()
        for actor in tuple(self._runtime.actors.values()):
            self.sync(actor.front)
