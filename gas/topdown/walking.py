"""One function from a motion and a move to the next motion. The server and the owner run it, and so does a replay."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from gas._movement.paths import BLINK, PUSH, Path, next_path
from gas.topdown.layout import FARTHEST, Layout
from gas.topdown.walls import Point, Walls

STILL: Point = (0.0, 0.0)
DRIFT_SECONDS = 0.15
"""In this time an exit velocity falls to 1/e."""
TRIES_PER_TICK = 100
"""A search for a route delays the next by a tick for so many tries, so that no client can keep a server searching."""
_REPLAN_TICKS = 6
"""How long a walker that has been put off its route waits before it plans another."""

Avoid: TypeAlias = Callable[[Point, Point, "Journey | None"], Point]
"""From where a walker is, where it means to be and its journey, to where the others let it be."""


class Journey(NamedTuple):
    goal: Point
    origin: Point
    """Where its route was planned from. With the goal, that tells a client the route."""
    route: tuple[Point, ...]
    """What is left."""


class Motion(NamedTuple):
    """All that one move leaves to the next."""

    position: Point
    velocity: Point = STILL
    facing: Point = (1.0, 0.0)
    """The way that it last walked, of any length."""
    drift: Point = STILL
    """What is left of an exit velocity."""
    journey: Journey | None = None
    wanted: Point | None = None
    """A goal that has yet to be planned for."""
    wait: int = 0
    """Ticks until it may plan again."""
    path: Path | None = None
    elapsed: float = 0.0

    @property
    def goal(self) -> Point | None:
        return self.wanted or (self.journey.goal if self.journey else None)


class Move(NamedTuple):
    """One tick of one walker."""

    stick: Point = STILL
    speed: float = 0.0
    radius: float = 0.0
    is_rooted: bool = False
    order: Point | tuple[()] | None = None
    """A new goal, or with `()` the end of the old one."""
    path: Path | None = None
    stop: Path | None = None


def advance(motion: Motion, move: Move, layout: Layout, seconds: float, avoid: Avoid | None) -> Motion:
    start, _, facing, drift, journey, wanted, wait, path, elapsed = motion
    (across, up), speed, radius, is_rooted, order, new_path, stop = move
    walls = layout.walls(radius)
    wait = wait and wait - 1
    if order is not None:
        journey, wanted = (
            journey if order else None,
            order or None,
        )  # the old route serves until the new is planned
    if path or new_path:
        path, elapsed = next_path(path, elapsed, new_path, stop)
        wanted, journey = wanted or (journey.goal if journey else None), None  # it will need a new route
        if path is not None and (path.kind == PUSH or not is_rooted):
            going = Motion(start, STILL, facing, STILL, None, wanted, wait, path, elapsed)
            return _go_along(going, path, walls, seconds)
    end, reach = start, 0.0 if is_rooted else speed * seconds
    if across or up:
        end, facing = (start[0] + across * reach, start[1] + up * reach), (across, up)
    elif reach and (journey or wanted):
        if wanted and not wait:
            route, tries = layout.routes(radius).find(start, wanted)
            journey, wanted, wait = Journey(wanted, start, route), None, tries // TRIES_PER_TICK
        if journey is not None:
            start, end, journey = _along_route(start, journey, reach, walls)
    meant = end
    if avoid is not None and not is_rooted:
        end = avoid(start, end, journey)
    if drift is not STILL:
        end = (end[0] + drift[0] * seconds, end[1] + drift[1] * seconds)
        fade = math.exp(-seconds / DRIFT_SECONDS)
        drift = (drift[0] * fade, drift[1] * fade) if math.hypot(*drift) > radius / 5 else STILL
    if end != start:
        reached = walls.slide(start, end)
        if journey and reached is not end and math.dist(start, reached) < math.dist(start, end) / 4:
            wanted, wait = wanted or journey.goal, max(wait, _REPLAN_TICKS)
            journey = None
        end = reached
    x, y = motion.position
    if journey and not (across or up) and meant != start:
        facing = (meant[0] - start[0], meant[1] - start[1])
        if meant is journey.route[-1] and math.dist(end, meant) < radius / 100:
            journey = None
    elif journey and reach:  # the stick has taken over, or there is no way left to go
        journey = None
    if not (-FARTHEST <= end[0] <= FARTHEST and -FARTHEST <= end[1] <= FARTHEST):
        end = (x, y)
    velocity = STILL if end == (x, y) else ((end[0] - x) / seconds, (end[1] - y) / seconds)
    fields = (end, velocity, facing, drift, journey, wanted, wait, None, 0.0)
    return tuple.__new__(Motion, fields)  # twice as quick as calling the class


def _along_route(here: Point, journey: Journey, reach: float, walls: Walls) -> tuple[Point, Point, Journey]:
    """Pass the turns that are within reach. It gives where that leaves the walker, and where it heads from there."""
    route = journey.route
    while (far := math.dist(here, route[0])) <= reach and len(route) > 1:
        here, reach, route = walls.slide(here, route[0]), reach - far, route[1:]
    if route is not journey.route:
        journey = Journey(journey.goal, journey.origin, route)
    if far <= reach * (1 + 1e-9):
        return here, route[0], journey
    (x, y), share = route[0], reach / far
    return here, (here[0] + (x - here[0]) * share, here[1] + (y - here[1]) * share), journey


def _go_along(motion: Motion, path: Path, walls: Walls, seconds: float) -> Motion:
    start, elapsed = motion.position, motion.elapsed + seconds
    x, y = (after - before for before, after in zip(path.at(motion.elapsed), path.at(elapsed), strict=True))
    wanted = (start[0] + x, start[1] + y)
    end = (walls.advance if path.kind == BLINK else walls.slide)(start, wanted) if x or y else start
    if max(map(abs, end)) > FARTHEST:
        end = start
    gone = (end[0] - start[0], end[1] - start[1])
    is_blocked = end != wanted and (path.kind == BLINK or gone[0] * x + gone[1] * y < (x * x + y * y) / 2)
    velocity = STILL if path.kind == BLINK or end == start else (gone[0] / seconds, gone[1] / seconds)
    facing = (x, y) if path.kind != PUSH and (x or y) else motion.facing
    motion = motion._replace(position=end, velocity=velocity, facing=facing)
    if is_blocked:
        return motion._replace(path=None, elapsed=0.0)
    if not path.is_over(elapsed):
        return motion._replace(elapsed=elapsed)
    drift = (path.exit[0], path.exit[1]) if path.exit and any(path.exit) else STILL
    return motion._replace(path=None, elapsed=elapsed, drift=drift)
