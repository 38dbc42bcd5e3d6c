"""A top-down game's ground: walls, zones, spawn points and the actors that stand on it at the start."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial, wraps
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

import attrs

from gas._base.clock import tick_length
from gas._base.errors import DefinitionError, UsageError, finite, suggest
from gas._core.builds import Builds
from gas._core.scenery import LiveSpace, Scenery
from gas._definitions.effect import freeze
from gas._movement.timing import Timing
from gas._world import World
from gas.topdown.layout import THIN, Layout, Placed, Spawn, Zone, as_point, as_polygon, segments_of
from gas.topdown.live_map import DEFINITIONS, LiveMap
from gas.topdown.solids import Polygon, Solids, bounds_of
from gas.topdown.space import MapSpace
from gas.topdown.walker import Walker
from gas.topdown.walls import Point, Segment

Spawner: TypeAlias = Callable[[World, Placed], object]


@attrs.frozen
class Placeable:
    """A kind of actor that a map can place, with the function that spawns one. `placeable` makes it."""

    kind: str
    place: Spawner

    def __call__(self, world: World, placed: Placed) -> object:
        """Spawn one such actor, on the server. A world's save holds the call, and a load repeats it."""
        return self.place(world, placed)


def placeable(kind: str) -> Callable[[Spawner], Placeable]:
    """Decorate a function `(world, placed)` that spawns a map's actor of this kind, on the server.

    Pass the result, or its module, to `load_map`.
    """
    if not isinstance(kind, str) or not kind.strip():
        raise DefinitionError('write @placeable("kind"), with the class that such objects have in the map')

    def decorate(place: Spawner) -> Placeable:
        @wraps(place)
        def noted(world: World, placed: Placed) -> object:
            arguments = (placed.position, placed.name, dict(placed.properties))
            return Builds.of(world._runtime).run(kind, arguments, partial(place, world, placed))

        return Placeable(kind, noted)

    return decorate


class Map(Scenery):
    """The ground of a top-down game: walls, zones, spawn points and placed actors.

    Give it as the `space` of a `World`, a `Game` or a `Lab`. It may be in any unit, and y may point either way.

    A wall is a line through two points or more, and a solid is a filled polygon. `kinds` has, for each kind among the
    `actors`, the function that spawns one on the server. `tick_rate` is for a world on its own; a server and its
    clients keep their game's.
    """

    _noun, _dimensions, _body, _body_noun = "map", 2, Walker, "walker"
    _files: tuple[Path, ...] = ()
    """If `load_map` made it, the absolute paths of its file, and then of the tilesets and templates that were read."""
    _unit: float | None = None
    """As `load_map` was given it."""

    def __init__(
        self,
        walls: Iterable[Iterable[Sequence[float]]] = (),
        *,
        solids: Iterable[Iterable[Sequence[float]]] = (),
        zones: Iterable[Zone] = (),
        spawns: Iterable[Spawn] = (),
        actors: Iterable[Placed] = (),
        kinds: Mapping[str, Spawner] | None = None,
        name: str = "map",
        tick_rate: int = 60,
    ) -> None:
        tick_length(tick_rate)
        filled = Solids([as_polygon(it, f"solid {number}") for number, it in enumerate(solids)])
        segments = segments_of(chain(walls, filled.walls()))
        self._layout = Layout(str(name), segments, filled, freeze(zones, Zone), freeze(spawns, Spawn))
        for spawn in self.spawns:
            if spawn.position in filled:
                raise DefinitionError(f"the spawn point {spawn.name!r} at {spawn.position} is inside a solid")
        self._actors, self._kinds, self._tick_rate = freeze(actors, Placed), dict(kinds or {}), tick_rate
        for placed in self._actors:
            if not callable(self._kinds.get(placed.kind)):
                hint = suggest(placed.kind, self._kinds) or "; give its function in `kinds`"
                raise DefinitionError(f"the map has an actor of the unknown kind {placed.kind!r}{hint}")

    @staticmethod
    def of(world: World) -> Map:
        """Return a world's map. Raise `UsageError` if its `space` is not one."""
        space = MapSpace.of(world)
        assert isinstance(space, LiveMap)
        assert isinstance(space.map, Map)
        return space.map

    @property
    def name(self) -> str:
        """The map's name. A walker's saved place counts only in a map of the same name."""
        return self._layout.name

    @property
    def walls(self) -> tuple[Segment, ...]:
        """Each straight piece of wall as its two ends, including the edges of the solids."""
        return self._layout.segments

    @property
    def solids(self) -> tuple[Polygon, ...]:
        """The filled polygons, for drawing. They have no holes, and may touch and overlap."""
        return self._layout.solids.polygons

    @property
    def zones(self) -> tuple[Zone, ...]:
        """The map's named areas, with their effects."""
        return self._layout.zones

    @property
    def spawns(self) -> tuple[Spawn, ...]:
        """The map's spawn points."""
        return self._layout.spawns

    @property
    def actors(self) -> tuple[Placed, ...]:
        """The entries for the actors that the server spawns at the start."""
        return self._actors

    @property
    def bounds(self) -> tuple[Point, Point]:
        """The least and the greatest corner of a box round everything on the map."""
        outlines = (*self.walls, *(zone.outline for zone in self.zones))
        places = [*(it.position for it in self.spawns), *(it.position for it in self.actors)]
        return bounds_of([*places, *(point for outline in outlines for point in outline)])

    def is_solid(self, point: Sequence[float]) -> bool:
        """Return whether a point is in a solid, or on its edge. No walker can be put there."""
        return _place(point) in self._layout.solids

    def zones_at(self, point: Sequence[float]) -> tuple[Zone, ...]:
        """Return the zones that a point is in."""
        return self._layout.zones_at(_place(point))

    def reach(self, start: Sequence[float], end: Sequence[float], radius: float = 0) -> Point:
        """Return how far a circle gets on a straight line: `end`, or the last place before a wall."""
        return self._layout.walls(_radius(radius)).advance(_place(start), _place(end))

    def route(self, start: Sequence[float], goal: Sequence[float], radius: float = 0.5) -> tuple[Point, ...]:
        """Return the points at which `go_to` would turn.

        The last is the goal, or the nearest place that can be reached.
        """
        return self._layout.routes(_radius(radius)).find(_place(start), _place(goal)).points

    def _open(self, world: World, tick_rate: int | None) -> LiveSpace:
        builders = {kind: partial(self._place_again, world, kind) for kind in self._kinds}
        Builds.of(world._runtime).builders.update(builders)
        timing = Timing(world._runtime, tick_length(tick_rate or self._tick_rate))
        return LiveMap(self._layout, timing, partial(self._populate, world), self)

    def _populate(self, world: World) -> None:
        runtime = world._runtime
        for placed in self._actors:
            builder = partial(self._kinds[placed.kind], world, placed)
            arguments = (placed.position, placed.name, None)
            runtime.call(placed.kind, Builds.of(runtime).run, placed.kind, arguments, builder)

    def _place_again(
        self, world: World, kind: str, position: Point, name: str, properties: Mapping[str, Any] | None
    ) -> None:
        """One of the map's own entries is saved with no `properties`. If the map has lost it since, it is not built."""
        own = (it for it in self._actors if (it.kind, it.position, it.name) == (kind, position, name))
        placed = next(own, None) if properties is None else Placed(kind, position, name, properties)
        if placed is not None:
            self._kinds[kind](world, placed)

    def _definitions(self) -> Iterable[object]:
        return (*DEFINITIONS, *(zone.effect for zone in self.zones if zone.effect is not None))

    def _contents(self) -> dict[str, bytes]:
        """A client needs the same walls and zones. The rest is the server's business."""
        return {"map": hashlib.sha256(repr((self.walls, self.zones)).encode()).digest()[:8]}

    def _placed_names(self) -> Iterable[str]:
        return (it.name or it.kind for it in self._actors)

    def _spawn_names(self) -> Iterable[str]:
        return (it.name for it in self.spawns if it.name)

    def _spawn_points(self) -> Sequence[Point]:
        return [it.position for it in self.spawns]

    def _landmarks(self) -> Sequence[Point]:
        """The middle of each zone and of each wall, and a wall's ends."""
        boxes = [*(bounds_of(it.outline) for it in self.zones), *self.walls]
        middles = [((x + far_x) / 2, (y + far_y) / 2) for (x, y), (far_x, far_y) in boxes]
        return [*self._spawn_points(), *middles, *(end for wall in self.walls for end in wall)]


def _place(given: Sequence[float]) -> Point:
    return as_point(given, "a place", UsageError)


def _radius(given: float) -> float:
    if finite("a radius", given) < 0:
        raise UsageError(f"a radius cannot be below 0, as {given:g} is")
    return max(THIN, float(given))
