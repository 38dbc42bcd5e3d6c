"""What a map holds. It is the same on every machine, and never changes."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise, product
from types import MappingProxyType
from typing import Any

import attrs

from gas._base.errors import DefinitionError, GasError, UsageError, finite, suggest
from gas._definitions.effect import Effect
from gas.topdown.routes import Routes
from gas.topdown.solids import Polygon, Solids, bounds_of, encloses
from gas.topdown.walls import SKIN, Point, Segment, Walls

FARTHEST = 1e6
MAX_WALLS = 100_000
THIN = 1e-6
"""The radius of a line of sight. With none, it could slip between two walls that meet."""
_CELLS_IN_A_ZONE, _CELLS_IN_ALL = 32, 256
"""Zones are filed in a grid. At most so many of its cells span one zone, and so many span them all."""
_SQUEEZE = 1 - 2.5 * SKIN
"""Among solids a circle counts as this much of its size, so that one a tile wide passes a gap of one tile."""


def as_point(given: Any, what: str = "a point", error: type[GasError] = DefinitionError) -> Point:
    is_pair = isinstance(given, Iterable) and not isinstance(given, str)
    parts = [finite(what, part, error) for part in given] if is_pair else []
    if len(parts) != 2 or max(map(abs, parts)) > FARTHEST:
        raise error(f"{what} is two numbers within {FARTHEST:g} of 0, not {given!r}")
    return (parts[0] + 0.0, parts[1] + 0.0)  # the sum makes -0.0 plain


def _point(given: Sequence[float]) -> Point:
    return as_point(given)


def as_polygon(given: Iterable[Sequence[float]], what: str) -> Polygon:
    points = tuple(map(as_point, given)) if isinstance(given, Iterable) else ()
    if len(set(points)) < 3:
        raise DefinitionError(f"{what} needs three corners or more, not {points or given!r}")
    return points


def _outline(given: Iterable[Sequence[float]]) -> Polygon:
    return as_polygon(given, "a zone's outline")


def _read_only(given: Mapping[str, Any]) -> Mapping[str, Any]:
    return MappingProxyType(dict(given))


@attrs.frozen
class Zone:
    """A named area of a map. A walker whose centre enters it gets its effect, and loses an endless one as it leaves."""

    name: str
    outline: tuple[Point, ...] = attrs.field(converter=_outline)
    """The corners of its polygon."""
    effect: Effect | None = None

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.effect, Effect | None):
            raise DefinitionError(f"the zone {self.name!r} takes a gas.Effect, not {self.effect!r}")

    def __contains__(self, point: Point) -> bool:
        """Return whether a point is inside the zone."""
        return encloses(self.outline, point)


@attrs.frozen
class Spawn:
    """A spawn point of a map, where a `Walker(start=name)` begins. Several may share a name."""

    name: str
    position: Point = attrs.field(converter=_point)


@attrs.frozen
class Placed:
    """An actor that a map places. The server spawns it with the function that the map's `kinds` give for its kind."""

    kind: str
    position: Point = attrs.field(converter=_point)
    name: str = ""
    properties: Mapping[str, Any] = attrs.field(factory=dict, converter=_read_only, hash=False)
    """Its own settings by name, such as the custom properties of an object in Tiled."""


def segments_of(walls: Iterable[Iterable[Sequence[float]]]) -> tuple[Segment, ...]:
    segments: dict[Segment, None] = {}
    for number, wall in enumerate(walls):
        what = f"each point of wall {number}"
        points = [as_point(it, what) for it in wall] if isinstance(wall, Iterable) else []
        if len(set(points)) < 2:
            raise DefinitionError(f"wall {number} needs two different points or more, as in ((0, 0), (5, 0))")
        segments |= {it: None for it in pairwise(points) if it[0] != it[1] and it[::-1] not in segments}
        if len(segments) > MAX_WALLS:
            raise DefinitionError(f"a map has at most {MAX_WALLS:,} straight pieces of wall")
    return tuple(segments)


class Layout:
    """All the worlds of one process share it, and what it has worked out."""

    def __init__(
        self,
        name: str,
        segments: tuple[Segment, ...],
        solids: Solids,
        zones: tuple[Zone, ...],
        spawns: tuple[Spawn, ...],
    ) -> None:
        self.name, self.segments, self.zones, self.spawns = name, segments, zones, spawns
        self.solids, share = solids, _SQUEEZE if solids.polygons else 1.0
        self.walls = functools.lru_cache(maxsize=32)(lambda radius: Walls(segments, radius * share))
        self.routes = functools.lru_cache(maxsize=32)(lambda radius: Routes(segments, self.walls(radius)))
        boxes = {zone: bounds_of(zone.outline) for zone in zones}
        largest = max((math.dist(*box) for box in boxes.values()), default=1.0)
        whole = math.dist(*bounds_of([corner for box in boxes.values() for corner in box]))
        self._cell = max(largest / _CELLS_IN_A_ZONE, whole / _CELLS_IN_ALL)
        self._zones_near: dict[tuple[float, float], list[Zone]] = {}
        for zone, box in boxes.items():
            spans = (
                range(int(low // self._cell), int(high // self._cell) + 1)
                for low, high in zip(*box, strict=True)
            )
            for column, row in product(*spans):
                self._zones_near.setdefault((column, row), []).append(zone)

    def zones_at(self, point: Point) -> tuple[Zone, ...]:
        near = self._zones_near.get((point[0] // self._cell, point[1] // self._cell))
        return () if near is None else tuple([zone for zone in near if point in zone])

    def check_room(self, who: str, point: Point) -> None:
        if point in self.solids:
            raise UsageError(f"{who} cannot stand at ({point[0]:g}, {point[1]:g}), which is inside a solid")

    def spawn_point(self, name: str, taken: Iterable[Point]) -> Point:
        """Of those with this name, or with none of all, the one farthest from every place that is taken."""
        choices = [it.position for it in self.spawns if not name or it.name.casefold() == name.casefold()]
        if name and not choices:
            raise UsageError(
                f"the map has no spawn point {name!r}{suggest(name, [it.name for it in self.spawns])}"
            )
        if not choices and (0.0, 0.0) in self.solids:
            raise UsageError("the map has no spawn point and its origin is solid; give the walker a position")
        if len(choices) < 2:
            return choices[0] if choices else (0.0, 0.0)
        others = list(taken)
        return max(choices, key=lambda it: min((math.dist(it, other) for other in others), default=0.0))
