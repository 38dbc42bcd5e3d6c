"""The circles in one machine's map, and finding those that are near a place, or were."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable
from typing import Any

from gas._base.clock import FLICKS
from gas._core.attributes.slot import Slot
from gas._core.listeners import Subscription
from gas._core.system import AbilitySystem
from gas._definitions.attributes import Replicated
from gas._movement.arrivals import Arrivals
from gas._movement.reporting import Reporting
from gas._movement.timing import Timing
from gas._movement.track import HISTORY, Track
from gas.topdown.coding import Pose
from gas.topdown.walking import STILL, Motion
from gas.topdown.walls import Point

_NOW = math.inf
"""As the time at which a body left a cell: it is still there."""
_CELL_IN_RADII = 8
_COLUMN = 2.0**20
"""A cell is one number, which is quick to look up: its column times this, and its row."""


class Body:
    """A walker, or an actor with a `Placement`. An observer has no `motion`, but only poses to draw between."""

    def __init__(
        self,
        bodies: Bodies,
        actor: AbilitySystem,
        size: Slot,
        time: int,
        pose: Pose,
        rest: Replicated[Any] | None,
    ) -> None:
        self.id, self.actor, self.target = actor.id, actor, actor
        self.size = size
        """The slot of its radius."""
        self.epoch = pose.epoch
        self.motion: Motion | None = None
        self.heading = STILL
        """The step that it last meant to take, if it gives way to others."""
        self.track = Track(time, pose)
        self.arrivals = Arrivals[Pose]()
        self.cell: float | None = None
        self.old_cells: deque[tuple[int, float]] = deque()
        """Those that it is still filed under, each after the time at which it left."""
        self.last_rest: object = None
        """On a client, the value of its field that was last taken in."""
        self.listeners: Iterable[Subscription] = ()
        self._bodies, self._timing, self._rest = bodies, bodies.timing, rest

    @property
    def radius(self) -> float:
        radius: float = self.size.value
        return radius

    @property
    def pose(self) -> Pose:
        if (motion := self.motion) is None:
            return self.track.at(self._timing.clock.now - self._timing.delay)[0]
        return Pose(motion.position, math.atan2(motion.facing[1], motion.facing[0]), self.epoch)

    @property
    def position(self) -> Point:
        return self.pose.position if self.motion is None else self.motion.position

    @property
    def velocity(self) -> Point:
        if self.motion is not None:
            return self.motion.velocity
        time = self._timing.clock.now - self._timing.delay
        rate, (earlier, later) = self.track.at(time)[1], self.track.about(time)
        return (
            (later.position[0] - earlier.position[0]) * rate,
            (later.position[1] - earlier.position[1]) * rate,
        )

    @property
    def track_end(self) -> int:
        return self.track.end

    def position_at(self, time: int | None, viewer: AbilitySystem | None = None) -> Point:
        """On the server, where the viewer's client drew it when that showed this time. With None, where it is."""
        if time is None:
            return self.position if self.motion is None else self.motion.position
        pose = self.track.at(time)[0]
        if self.arrivals and (arrival := self.arrivals.of(viewer)):
            since, first = arrival
            # The track has a teleport only from the next report on.
            if time <= since or (time < since + self._timing.interval and pose.jumps_to(first)):
                return first.position
        return pose.position

    def set_motion(self, motion: Motion) -> None:
        old, self.motion, bodies = self.motion, motion, self._bodies
        if bodies.is_indexed and (
            old is None or old.position != motion.position or old.facing != motion.facing
        ):
            bodies.moving[self] = 0
            x, y = motion.position
            if (cell := x // bodies.cell_size * _COLUMN + y // bodies.cell_size) != self.cell:
                bodies.file(self, cell)

    def others(self) -> Iterable[Point]:
        return (it.position for it in self._bodies.by_id.values() if it is not self)

    def jump_cut(self) -> None:
        self.epoch = (self.epoch + 1) % 8

    def packed(self) -> bytes:
        return self.pose.packed()

    def receive(self, time: int, data: bytes, held: bool) -> None:
        self.track.add(time, Pose.unpacked(data), self._timing.interval, held)

    def record(self, now: int) -> None:
        """It keeps only the poses that are sent, so that a rewind finds just what a client drew."""
        if not now % self._timing.interval:
            self.track.add(now, self.pose, self._timing.interval, held=True)

    def present_rest(self) -> tuple[int, bytes]:
        return (self._timing.clock.now // self._timing.tick, self.packed())

    def send_rest(self) -> None:
        if self._rest is not None:
            self.actor._actor.attributes.set_field(self._rest, self.present_rest())

    def is_apart_from(self, copy: Body) -> bool:
        return math.dist(self.position, copy.position) > 1e-6 * max(1.0, *map(abs, self.position))


class Bodies(Reporting[Body, Any]):
    """On the authority each is filed in a grid, under every cell that it has been in during the last second.

    So a query of the past is as quick as one of the present. A client has few queries to make, and looks at all.
    """

    def __init__(self, timing: Timing) -> None:
        super().__init__(timing)
        self.is_indexed = timing.runtime.authority
        self.cell_size = 1.0
        self.largest = 0.0
        """No body has had a larger radius."""
        self._cells: dict[float, dict[Body, float]] = {}
        """With the time at which each left."""

    def add(self, body: Body) -> None:
        if not self.by_id:
            self.largest = 0.0
        if body.radius and not self.largest:  # a game may count in metres or in pixels
            self._resize_cells(_CELL_IN_RADII * body.radius)
        self.by_id[body.id], self.largest = body, max(self.largest, body.radius)

    def remove(self, body: Body) -> None:
        del self.by_id[body.id]
        for listener in body.listeners:
            listener.cancel()
        self.moving.pop(body, None)
        for cell in {body.cell, *(cell for _, cell in body.old_cells)}:
            if cell is not None:
                self._take_out(body, cell)

    def file(self, body: Body, cell: float) -> None:
        now = self.timing.clock.now
        if body.cell is not None:
            self._cells[body.cell][body] = now
            body.old_cells.append((now, body.cell))
        body.cell = cell
        self._cells.setdefault(cell, {})[body] = _NOW
        while body.old_cells and body.old_cells[0][0] < now - HISTORY - FLICKS // 10:
            left, old = body.old_cells.popleft()
            if self._cells.get(old, {}).get(body) == left:
                self._take_out(body, old)

    def near(self, start: Point, end: Point, reach: float, time: int | None) -> Iterable[Body]:
        """Every body within reach of the box with these corners, at that time or with None now, and some more."""
        size, reach, (west, south), (east, north) = self.cell_size, reach + self.largest, start, end
        if west > east:
            west, east = east, west
        if south > north:
            south, north = north, south
        west, east = (west - reach) // size, (east + reach) // size
        south, north = (south - reach) // size, (north + reach) // size
        if not (self.is_indexed and (east - west + 1) * (north - south + 1) <= len(self.by_id)):
            return self.by_id.values()
        cells, since = self._cells, _NOW if time is None else time - self.timing.interval
        found: dict[Body, None] = {}
        while west <= east:
            cell, last = west * _COLUMN + south, west * _COLUMN + north
            while cell <= last:
                if cell in cells:
                    for body, left in cells[cell].items():
                        if left >= since:
                            found[body] = None
                cell += 1
            west += 1
        return found

    def along(
        self, start: Point, end: Point, radius: float, time: int | None, viewer: AbilitySystem | None
    ) -> list[tuple[float, int, Point]]:
        """Those that a moving circle touches, the first first: how far it had gone, the id, and where that one was."""
        if not (near := self.near(start, end, radius, time)):
            return []
        met, length = [], math.dist(start, end)
        across, up = ((end[0] - start[0]) / length, (end[1] - start[1]) / length) if length else (1.0, 0.0)
        for body in near:
            x, y = at = body.position_at(time, viewer)
            x, y = x - start[0], y - start[1]
            ahead, aside, reach = x * across + y * up, y * across - x * up, radius + body.size.value
            if abs(aside) <= reach:
                half = math.sqrt(reach * reach - aside * aside)
                if ahead - half <= length and ahead + half >= 0 and body.size.value:
                    met.append((max(0.0, ahead - half), body.id, at))
        met.sort()
        return met

    def _resize_cells(self, size: float) -> None:
        """Any bodies that there are have no size, so no query of the past could have found them."""
        self.cell_size, self._cells = size, {}
        for body in self.by_id.values():
            if body.cell is not None:
                (x, y), body.cell = body.position, None
                body.old_cells.clear()
                self.file(body, x // size * _COLUMN + y // size)

    def _take_out(self, body: Body, cell: float) -> None:
        if self._cells.get(cell, {}).pop(body, None) is not None and not self._cells[cell]:
            del self._cells[cell]
