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
from gas.topdown.walls import Point, Segment, Walls, side

FARTHEST = 1e6
MAX_WALLS = 100_000
THIN = 1e-6
"""The radius of a line of sight. With none, it could slip between two walls that meet."""
_ZONE_CELLS = 32


def as_point(given: Any, what: str = "a point", error: type[GasError] = DefinitionError) -> Point:
    is_pair = isinstance(given, Iterable) and not isinstance(given, str)
    parts = [finite(what, part, error) for part in given] if is_pair else []
    if len(parts) != 2 or max(map(abs, parts)) > FARTHEST:
        raise error(f"{what} is two numbers within {FARTHEST:g} of 0, not {given!r}")
    return (parts[0] + 0.0, parts[1] + 0.0)  # the sum makes -0.0 plain


def _point(given: Sequence[float]) -> Point:
    return as_point(given)


def _outline(given: Iterable[Sequence[float]]) -> tuple[Point, ...]:
    if len(set(points := tuple(map(as_point, given)))) < 3:
        raise DefinitionError(f"a zone's outline needs three corners or more, not {points}")
    return points


def _read_only(given: Mapping[str, Any]) -> Mapping[str, Any]:
    return MappingProxyType(dict(given))


@attrs.frozen
class Zone:
    """A part of the ground. A walker whose centre enters it gets the effect, and an endless one goes as it leaves."""

    name: str
    outline: tuple[Point, ...] = attrs.field(converter=_outline)
    effect: Effect | None = None

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.effect, Effect | None):
            raise DefinitionError(f"the zone {self.name!r} takes a gas.Effect, not {self.effect!r}")

    def __contains__(self, point: Point) -> bool:
        crossed = (
            (one[1] <= point[1]) != (other[1] <= point[1])
            and (side(one, other, point) > 0) == (other[1] > one[1])
            for one, other in pairwise((*self.outline, self.outline[0]))
        )
        return sum(crossed) % 2 == 1


@attrs.frozen
class Spawn:
    """Where a `Walker(start=name)` begins. Several may share a name."""

    name: str
    position: Point = attrs.field(converter=_point)


@attrs.frozen
class Placed:
    """An actor that a map has the server spawn, with the function that its `kinds` give for that kind."""

    kind: str
    position: Point = attrs.field(converter=_point)
    name: str = ""
    properties: Mapping[str, Any] = attrs.field(factory=dict, converter=_read_only, hash=False)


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
        self, name: str, segments: tuple[Segment, ...], zones: tuple[Zone, ...], spawns: tuple[Spawn, ...]
    ) -> None:
        self.name, self.segments, self.zones, self.spawns = name, segments, zones, spawns
        self.walls = functools.lru_cache(maxsize=32)(lambda radius: Walls(segments, radius))
        self.routes = functools.lru_cache(maxsize=32)(lambda radius: Routes(segments, self.walls(radius)))
        boxes = {zone: bounds_of(zone.outline) for zone in zones}
        self._cell = max((math.dist(*box) for box in boxes.values()), default=1.0) / _ZONE_CELLS
        self._cell = max(
            self._cell, math.dist(*bounds_of([it for box in boxes.values() for it in box])) / 256
        )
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

    def spawn_point(self, name: str, taken: Iterable[Point]) -> Point:
        """Of those with this name, or with none of all, the one farthest from every place that is taken."""
        choices = [it.position for it in self.spawns if not name or it.name.casefold() == name.casefold()]
        if name and not choices:
            raise UsageError(
                f"the map has no spawn point {name!r}{suggest(name, [it.name for it in self.spawns])}"
            )
        if len(choices) < 2:
            return choices[0] if choices else (0.0, 0.0)
        others = list(taken)
        return max(choices, key=lambda it: min((math.dist(it, other) for other in others), default=0.0))


def bounds_of(points: Sequence[Point]) -> tuple[Point, Point]:
    xs, ys = zip(*(points or [(0.0, 0.0)]), strict=True)
    return (min(xs), min(ys)), (max(xs), max(ys))
