"""A map's part of a save: where each walker is and what it is doing, and the missiles in the air."""

from __future__ import annotations

import math
from collections.abc import Callable, Container, Mapping, Sequence
from types import NoneType
from typing import Any, NamedTuple

from gas._base.errors import DataError
from gas._core.effects.spec import Context, Spec, Values
from gas._core.snapshot import State
from gas._core.system import AbilitySystem
from gas._definitions.effect import Effect
from gas._definitions.tag import Tag
from gas._movement.effects import InVolume
from gas._movement.paths import Path
from gas._movement.scheduler import MoveScheduler
from gas._state.codec import conforms, expect
from gas.topdown.areas import AreaZone, read_history
from gas.topdown.coding import decode_motion, encode_motion, point
from gas.topdown.flights import Course, Flight, InFlight
from gas.topdown.layout import FARTHEST, Layout, Zone
from gas.topdown.missile import Missile
from gas.topdown.mover import WalkerMover
from gas.topdown.space import MapSpace
from gas.topdown.walker import Walker
from gas.topdown.walking import Motion
from gas.topdown.walls import Point


class WalkerPlace(NamedTuple):
    """For one actor's save. It packs as it is, and `read` is the way back."""

    map: str
    position: Point
    facing: Point
    zones: tuple[str, ...]

    @classmethod
    def of(cls, layout: Layout, mover: WalkerMover) -> WalkerPlace:
        motion = mover.pawn.motion
        assert motion is not None
        return cls(
            layout.name, motion.position, motion.facing, tuple(it.name for it in mover.effects.volumes)
        )

    @classmethod
    def read(cls, data: Any) -> WalkerPlace:
        map, position, facing, zones = data
        return cls(
            expect(map, str), point(position), point(facing, 1e12), tuple(expect(it, str) for it in zones)
        )

    def put(self, space: MapSpace, mover: WalkerMover) -> None:
        """The map may have changed since. If the place is now in a solid, the walker stays where it is."""
        layout = space.layout
        if self.position in layout.solids:
            return
        position = layout.walls(mover.pawn.radius).free(self.position)
        mover.put(Motion(position, facing=self.facing))
        areas = space.areas.zones_at(position, space.timing.clock.now, mover.actor.front)
        zones: list[Zone | AreaZone] = [*layout.zones_at(position), *areas]
        mover.effects.forget(still_in=[it for it in zones if it.name in self.zones])


def save_map(
    space: MapSpace, scheduler: MoveScheduler, encode: Callable[[object], object]
) -> dict[str, object]:
    def walker(mover: WalkerMover) -> list[object]:
        assert mover.pawn.motion is not None
        asked = [mover.stick, mover.order, mover.path, mover.stop]
        zones = [
            (space.layout.zones.index(it), it.name) for it in mover.effects.volumes if isinstance(it, Zone)
        ]
        areas = [(it.id, it.name) for it in mover.effects.volumes if isinstance(it, AreaZone)]
        tags = sorted(mover.effects.tags)
        return [mover.actor.id, encode_motion(mover.pawn.motion), *asked, zones, tags, *areas]

    def flight(it: Flight) -> object:
        (missile, spec), struck = it._definition_and_spec, tuple(actor for actor in it._struck if actor.alive)
        launch = (it.actor, missile, tuple(it._course), it.source, it._target)
        return encode((*launch, struck, len(it._struck), _spec_out(spec)))

    # A player's walker never sleeps, though it runs on its player's timeline and not on the world's clock.
    played = [it for it in space.bodies.movers.values() if it.actor.peer is not None]
    return {
        "map": space.layout.name,
        "walkers": [walker(it) for it in space.bodies.movers.values()],
        "awake": [it.actor.id for it in (*scheduler.running, *played)],
        "missiles": [flight(it) for it in space.flights.all],
        **({"areas": encode(space.areas.saved())} if space.areas.history else {}),
    }


class _SavedWalker(NamedTuple):
    motion: Any
    """Still encoded, since its route can be planned only once its radius is known."""
    position: Point
    asked: tuple[Point, Point | tuple[()] | None, Path | None, Path | None]
    """Its stick, and the order, path and stop for its next move."""
    zones: tuple[Zone, ...]
    tags: frozenset[str]
    areas: dict[int, str]
    """The names of those that it is in, by id."""


class MapLoad:
    """The `SpaceLoad` of a map."""

    def __init__(
        self,
        space: MapSpace,
        start_over: Callable[[], None],
        scheduler: MoveScheduler,
        data: Any,
        ids: Container[int],
        decode: Callable[[object], Any],
    ) -> None:
        if data.get("map") != space.layout.name:
            raise DataError(f"it is of another map than {space.layout.name!r}")
        self._space, self._start_over, self._scheduler, self._decode = space, start_over, scheduler, decode
        self._walkers = {expect(id, int): self._read_walker(*rest) for id, *rest in data["walkers"]}
        self._awake, self._missiles = [expect(id, int) for id in data["awake"]], data["missiles"]
        self._flights: list[Flight] = []
        self._areas = read_history(decode(data["areas"]) if "areas" in data else ())

    def keeps(self, system: AbilitySystem) -> bool:
        return True

    def complete(self, states: Mapping[AbilitySystem, State], now: int) -> None:
        def having(kind: type) -> set[int]:
            return {
                it.id for it, state in states.items() if any(issubclass(home, kind) for home in state.sets)
            }

        self._flights = [_flight_in(*self._decode(it)) for it in self._missiles]
        flying = {flight.actor and flight.actor.id for flight in self._flights}
        if (
            having(Walker) != self._walkers.keys()
            or having(InFlight) != flying
            or set(self._awake) - having(Walker)
        ):
            raise DataError("its map and its actors do not match")
        for actor, state in states.items():
            if (saved := self._walkers.get(actor.id)) is not None:
                state.bases[Walker._first] = saved.position
                _drop_effects_of_other_zones(state, saved.zones, saved.areas.values())
                if saved.position in self._space.layout.solids:
                    raise DataError(f"{actor.name} is inside a solid of the map, which has changed since")

    def build(self) -> None:
        self._start_over()
        layout, movers = self._space.layout, {it.actor.id: it for it in self._space.bodies.movers.values()}
        self._space.areas.history = self._areas
        areas = {it.zone.id: it.zone for _, circles in self._areas for it in circles}
        for id, saved in self._walkers.items():
            mover: WalkerMover = movers[id]
            mover.put(mover.decode(saved.motion))
            mover.stick, mover.order, mover.path, mover.stop = saved.asked
            mover.asked_stick, mover.effects.tags = mover.stick, saved.tags
            mover.effects.volumes = (*saved.zones, *(areas[it] for it in saved.areas if it in areas))
            self._scheduler.remove(mover)
        for id in self._awake:
            movers[id].wake()
        for mover in movers.values():
            # The map may have been redrawn.
            if self._walkers[mover.actor.id].zones != layout.zones_at(mover.pawn.position):
                mover.wake()
        for flight in self._flights:
            self._space.flights.add(flight, flight.actor)

    def finish(self) -> None:
        pass

    def _read_walker(
        self, motion: Any, stick: Any, order: Any, path: Any, stop: Any, zones: Any, tags: Any, *areas: Any
    ) -> _SavedWalker:
        position = decode_motion(motion, None).position
        path, stop = (None if it is None else Path.read(it, 2) for it in (path, stop))
        asked = (point(stick, 1), order and point(order), path, stop)
        known, tag = self._space.layout.zones, self._space.timing.runtime.tag
        found = (_zone_of(known, expect(index, int), expect(name, str)) for index, name in zones)
        inside = tuple(dict.fromkeys(filter(None, found)))
        names = {expect(id, int): expect(name, str) for id, name in areas}
        return _SavedWalker(motion, position, asked, inside, frozenset(map(tag, tags)), names)


def _zone_of(zones: Sequence[Zone], index: int, name: str) -> Zone | None:
    """The map may have gained or lost zones since. The index tells those of one name apart."""
    return next((it for it in (*zones[index : index + 1], *zones) if it.name == name), None)


def _drop_effects_of_other_zones(state: State, zones: Sequence[Zone], areas: Container[str]) -> None:
    """A zone that is gone, or has another effect now, could never take its endless effect off again."""
    for serial, record in tuple(state.effects.items()):
        effect, context = record.spec.effect, record.spec._context
        if isinstance(context, InVolume) and record.end is None and context.volume not in areas:
            givers = [it.name for it in zones if it.effect is not None and it.effect.name == effect.name]
            if not (givers if effect.stacking else context.volume in givers):
                del state.effects[serial]


def _spec_out(spec: Spec | None) -> object:
    if spec is None:
        return None
    given = (spec.effect, spec.source, spec.level, dict(spec.set_by_caller), spec._context, spec._ability)
    return (*given, spec.tags, spec.granted_tags, dict(spec._snapshots), spec._excluded)


def _spec_in(data: Any, missile: AbilitySystem) -> Spec | None:
    if data is None or data[0] is None:  # the game may have dropped the effect
        return None
    effect, source, level, values, context, ability, tags, granted, snapshots, excluded = data
    if not (
        isinstance(effect, Effect)
        and isinstance(context, Context | None)
        and isinstance(source, AbilitySystem | None)
        and all(conforms(it, tuple[Tag, ...]) for it in (tags, granted))
        and all(conforms(it, dict[str, float]) for it in (values, snapshots))
    ):
        raise DataError("a missile's spec is malformed")
    source = source or missile._runtime.actors.stand_in("gone")
    spec = Spec(effect, source, float(level), Values(values), context, ability)
    spec.tags, spec.granted_tags = (
        own if own == it else it for own, it in ((effect.tags, tags), (effect.granted_tags, granted))
    )
    spec._snapshots, spec._excluded = Values(snapshots), expect(excluded, int)
    return spec


def _flight_in(
    actor: Any, missile: Any, course: Any, source: Any, target: Any, struck: Any, count: int, spec: Any
) -> Flight:
    missile, (position, direction, speed, radius, turn_rate, left, bounces) = expect(missile, Missile), course
    exact = Course(
        point(position, 1e12), point(direction), speed, radius, turn_rate, left, expect(bounces, int)
    )
    is_moving = speed > 0 and abs(math.hypot(*exact.direction) - 1) < 1e-3
    if not (is_moving and all(0 <= it <= FARTHEST for it in exact[2:]) and bounces <= missile.bounces):
        raise DataError("a missile's course is malformed")
    source, target = (expect(it, AbilitySystem, NoneType) for it in (source, target))
    flight = Flight(missile.name, exact, source, target)
    flight.actor, flight._struck = expect(actor, AbilitySystem), [expect(it, AbilitySystem) for it in struck]
    despawned = min(count, missile.pierces) - len(struck)
    flight._struck += [actor] * despawned  # they still count against `pierces`, so its own actor stands in
    missile._arm(flight, _spec_in(spec, actor))
    return flight
