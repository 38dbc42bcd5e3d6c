"""Asking a scene what is where: traces, sweeps and overlaps."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING, TypeAlias

import attrs

from gas._base.clock import to_flicks
from gas._base.errors import UsageError, check_choice
from gas._core.effects.spec import Hit
from gas._prediction.server.timeline import Timeline
from gas.scene import bullet
from gas.scene.collider import meet
from gas.scene.grid import Grid
from gas.scene.level import Level
from gas.scene.shapes import CHANNELS, Ball, Capsule, Channel, Round, Shape
from gas.scene.solids import Bounds, Solid, around, overlap
from gas.scene.things import Thing
from gas.scene.vectors import UNROTATED, ZERO, Rotation, Vec3, length, scale, step, sub

if TYPE_CHECKING:
    from gas._core.system import AbilitySystem
    from gas._core.world import World

_Boxes: TypeAlias = Mapping[Thing, Bounds]


@attrs.frozen
class Contact:
    """What a trace or a sweep met first."""

    point: Vec3
    normal: Vec3
    distance: float
    """How far the ray, or the shape's centre, had gone."""
    actor: AbilitySystem | None
    """For a pawn, the actor that possesses it. None for the level."""
    part: str | None
    surface: str

    @property
    def hit(self) -> Hit:
        return Hit(self.actor, self.point, self.normal, self.surface, self.part)


class Queries:
    """The half of `Scene` that answers questions. In `ignore`, a player stands for her pawn."""

    world: World
    level: Level
    _delay: int
    """How far behind its clock a client draws what the server moves."""
    _grid: Grid
    _things: dict[int, Thing]
    _gone: dict[int, Vec3]
    """Where the last few things were when they despawned. A pose or a saved move may still count from one."""
    _still_boxes: dict[Channel, tuple[int, _Boxes]]

    def trace(
        self,
        start: Vec3,
        end: Vec3,
        channel: Channel = "shot",
        *,
        ignore: Collection[AbilitySystem | None] = (),
        rewind: float = 0.0,
        among: Iterable[Thing | Solid] | None = None,
    ) -> Contact | None:
        """The first thing on a line. On the server, `rewind` puts things where they were that many seconds ago.

        With `among`, only those things and solids of the level are looked at, as a broad phase picked them.
        """
        return self._first(None, start, end, channel, ignore, rewind, among)

    def sweep(
        self,
        shape: Round,
        start: Vec3,
        end: Vec3,
        channel: Channel = "shot",
        *,
        ignore: Collection[AbilitySystem | None] = (),
        rewind: float = 0.0,
        among: Iterable[Thing | Solid] | None = None,
    ) -> Contact | None:
        """The first thing that a ball or an upright capsule meets, as its centre goes along a line."""
        if not isinstance(shape, Ball | Capsule):
            raise UsageError(f"only a Ball or a Capsule can be swept, not {shape!r}")
        return self._first(shape, start, end, channel, ignore, rewind, among)

    def overlaps(
        self,
        shape: Shape,
        at: Vec3,
        channel: Channel = "move",
        *,
        ignore: Collection[AbilitySystem | None] = (),
        rotation: Rotation = UNROTATED,
    ) -> bool:
        """Whether a shape with its centre here would be inside anything."""
        check_choice("a channel", channel, CHANNELS)
        probe = Solid(shape, at, rotation)
        return self.level._colliders[channel].way_out(probe) is not None or any(
            bullet.way_out(probe, solid)
            for solid in self._solids_within(probe.bounds, channel, self._now(), None)
            if solid._thing and not _ignored(solid._thing, ignore)
        )

    def near(self, centre: Vec3, radius: float) -> list[AbilitySystem]:
        """The actors whose things have their centres within a radius. A pawn counts from its feet to its head."""
        found = []
        for thing in self._grid.within(around(centre, centre, (radius, radius, radius))):
            if math.dist(thing._centre, centre) > radius + thing._spread:
                continue
            x, y, z = thing.position
            if thing._build.pawn and thing.shape is not None:
                z = max(z, min(z + 2 * thing.shape.half[2], centre[2]))
            if math.dist((x, y, z), centre) <= radius:
                found.append(thing._target)
        return sorted(found, key=lambda actor: actor.id)

    def boxes(self, channel: Channel, rewind: float = 0.0) -> tuple[_Boxes, _Boxes]:
        """For a broad phase of a game's own: the bounds of the things at rest, and of the others.

        The first is the very same mapping for as long as it holds, so what is made from it can be kept.
        """
        grid = self._grid
        if self._still_boxes.get(channel, (-1,))[0] != grid.version:
            self._still_boxes[channel] = (grid.version, _boxes(grid.still, channel, 0.0))
        return self._still_boxes[channel][1], _boxes(grid.roaming, channel, rewind)

    def _now(self) -> int:
        """In a player's ability or move, platforms are where her timeline has them."""
        runtime = self.world._runtime
        if runtime.running is not None:
            return runtime.running.activation.clock.now
        peer = runtime.key and runtime.key.peer
        return peer.clock.now if isinstance(peer, Timeline) else runtime.clock.now

    def _platform_time(self, time: int, rewind: int) -> int:
        """A client draws platforms at its own time, with no delay. A player's timeline is that time already."""
        return time if time < self.world._clock.now else time - max(0, rewind - self._delay)

    def _platform(self, base: int, time: int) -> Vec3:
        return self._things[base]._position_at(time) if base in self._things else self._gone.get(base, ZERO)

    def _solids_within(self, bounds: Bounds, channel: Channel, time: int, but: Thing | None) -> list[Solid]:
        (west, south, _), (east, north, _) = bounds
        found = []
        for thing in self._grid.within(bounds):
            (x, y, _), spread = thing._centre, thing._spread
            if west - spread < x < east + spread and south - spread < y < north + spread and thing is not but:
                found += [it for it in thing._solids(channel, time, 0) if overlap(bounds, it.bounds)]
        return found

    def _first(
        self,
        shape: Round | None,
        start: Vec3,
        end: Vec3,
        channel: Channel,
        ignore: Collection[AbilitySystem | None],
        rewind: float,
        among: Iterable[Thing | Solid] | None,
    ) -> Contact | None:
        if channel not in CHANNELS:
            check_choice("a channel", channel, CHANNELS)
        if len(start) != 3 or len(end) != 3 or not (reach := math.dist(start, end)) < 1e9:
            raise UsageError(
                f"a query goes between two finite points of three numbers, not {start} and {end}"
            )
        if reach < 1e-6:
            return None
        heading, half, touch = scale(sub(end, start), 1 / reach), ZERO if shape is None else shape.half, None
        if among is None:
            if (touch := self.level._colliders[channel].first(shape, start, heading, reach)) is not None:
                reach = max(touch.distance, 1e-3)
            among = (*self._grid.roaming, *self._grid.still_along(start, step(start, heading, reach), half))
        back = to_flicks(rewind) if self.world._runtime.authority else 0
        thick = length(half)
        for it in among:
            if isinstance(it, Solid):
                solids: Iterable[Solid] = (it,) if channel in it.blocks else ()
            elif it._miss(start, heading, reach, back) < thick and not _ignored(it, ignore):
                solids = it._solids(channel, self._now(), back)
            else:
                continue
            for solid in solids:
                if (nearer := meet(solid, shape, start, heading, reach)) and nearer.distance <= reach:
                    touch, reach = nearer, max(nearer.distance, 1e-3)
        if touch is None:
            return None
        distance, point, normal, solid = touch
        actor = None if solid._thing is None else solid._thing._target
        return Contact(point, normal, distance, actor, solid._part, solid.surface)


def _ignored(thing: Thing, ignore: Collection[AbilitySystem | None]) -> bool:
    return thing.actor in ignore or thing._target in ignore


def _boxes(things: Iterable[Thing], channel: Channel, rewind: float) -> _Boxes:
    return {thing: box for thing in things if (box := thing.bounds(channel, rewind)) is not None}
