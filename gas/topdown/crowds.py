"""How a walker that no player owns gives way to others.

A player's walker never does. The others are elsewhere on each machine, so a bump could not be predicted.

Nothing here pushes against anything else, which is what would make a crowd jitter. A walker takes no step that would
press it into another, and goes round or waits instead. An overlap that has come about anyway is eased apart.
"""

from __future__ import annotations

import math
from typing import TypeAlias

from gas._base.clock import FLICKS
from gas.topdown.bodies import Bodies, Body
from gas.topdown.walking import STILL, Journey
from gas.topdown.walls import Point

_Circle: TypeAlias = tuple[Point, float]
"""Another's centre, and how near to it this walker's may come."""

_LOOKS_EVERY = 8
"""Ticks for which a list of neighbours serves."""
_SLACK = 0.95
"""Two walkers overlap when they are nearer than this share of their radii."""
_HESITATION = FLICKS // 10
"""How long a walker waits, rather than step back the way that it came."""
_GOLDEN_ANGLE = math.pi * (3 - 5**0.5)
"""Walkers on one spot part in directions this far apart by id, so that no two go the same way."""


class Avoidance:
    """One walker's way among the others. `avoid` is the `Avoid` of its moves."""

    def __init__(self, bodies: Bodies, body: Body) -> None:
        self._bodies, self._body = bodies, body
        self._neighbours: list[Body] = []
        self._looks_at = self._waits_until = 0

    def forget(self) -> None:
        self._looks_at, self._waits_until, self._neighbours, self._body.heading = 0, 0, [], STILL

    def avoid(self, start: Point, end: Point, journey: Journey | None) -> Point:
        body, timing = self._body, self._bodies.timing
        x, y = body.heading = (end[0] - start[0], end[1] - start[1])
        if timing.clock.now >= self._looks_at:
            self._looks_at = timing.clock.now + _LOOKS_EVERY * timing.tick
            self._look(start, 2 * body.radius + 2 * _LOOKS_EVERY * math.hypot(x, y))
        if not self._neighbours:
            return end
        radius, stride = body.size.value, math.hypot(x, y)
        touching = [
            (other, at, room)
            for other in self._neighbours
            if other.motion is not None
            and math.dist(start, at := other.motion.position) < (room := radius + other.size.value) + stride
            and other.id in self._bodies.by_id
        ]
        if not touching:
            return end
        blockers, passed = self._sort_out(touching, start, journey)
        if stride:
            x, y = _turned_aside(start, (x, y), blockers, journey.route[-1] if journey else None)
        across, up = self._ease(start, blockers, passed)
        x, y, last = x + across, y + up, body.velocity
        if (x, y) == body.heading:
            return end
        if x * last[0] + y * last[1] < 0:  # rather than shuffle between two, let them move on
            self._waits_until = timing.clock.now + _HESITATION
        return start if self.is_waiting else (start[0] + x, start[1] + y)

    @property
    def is_waiting(self) -> bool:
        return self._bodies.timing.clock.now < self._waits_until

    def _look(self, here: Point, reach: float) -> None:
        near = self._bodies.near(here, here, reach, None)
        self._neighbours = [
            it
            for it in near
            if it is not self._body and math.dist(here, it.position) < reach + it.size.value and it.size.value
        ]

    def _sort_out(
        self, touching: list[tuple[Body, Point, float]], here: Point, journey: Journey | None
    ) -> tuple[list[_Circle], list[_Circle]]:
        """Those that block it, and those that it squeezes past: met head on, or standing where it turns."""
        blockers, passed, (x, y) = list[_Circle](), list[_Circle](), self._body.heading
        turn = journey.route[0] if journey and len(journey.route) > 1 else None
        for other, at, room in touching:
            is_beyond = journey is None or math.dist(here, journey.route[-1]) > 2 * room
            against = -(other.heading[0] * x + other.heading[1] * y)
            is_head_on = is_beyond and against > math.hypot(*other.heading) * math.hypot(x, y) / 2
            (passed if is_head_on or (turn and math.dist(at, turn) < room) else blockers).append((at, room))
        return blockers, passed

    def _ease(self, here: Point, blockers: list[_Circle], passed: list[_Circle]) -> Point:
        """A step out of the bodies that it overlaps. Out of one that it is passing, it steps only sideways."""
        x, y, radius, (east, north) = 0.0, 0.0, self._body.radius, self._body.heading
        for circle in (*blockers, *passed):
            at, room = circle
            if (depth := room * _SLACK - (apart := math.dist(here, at))) > 0:
                if circle in passed:
                    is_left = east * (here[1] - at[1]) >= north * (here[0] - at[0])
                    angle = math.atan2(north, east) + (math.pi / 2 if is_left else -math.pi / 2)
                else:
                    angle = (
                        math.atan2(here[1] - at[1], here[0] - at[0])
                        if apart
                        else self._body.id * _GOLDEN_ANGLE
                    )
                far = min(depth / 4, radius / 10)
                x, y = x + math.cos(angle) * far, y + math.sin(angle) * far
        return (x, y) if math.hypot(x, y) > radius / 500 else STILL


def _turned_aside(start: Point, step: Point, blockers: list[_Circle], goal: Point | None) -> Point:
    """The step, along the first body in its way. If another is in the way of that, no step."""
    in_the_way = [it for it in blockers if _presses(start, step, *it)]
    if not in_the_way:
        return step
    at, room = min(in_the_way, key=lambda it: math.dist(start, it[0]) - it[1])
    apart, stride = math.dist(start, at), math.hypot(*step)
    across, up = (start[1] - at[1]) / apart, (at[0] - start[0]) / apart
    along = step[0] * across + step[1] * up
    if (
        goal is not None and math.dist(at, goal) >= room
    ):  # there is room at the goal, so go round at full speed
        along = math.copysign(stride, along)
    aside = (across * along, up * along)
    if abs(along) < stride / 4 or any(_presses(start, aside, *it) for it in blockers if it[0] is not at):
        return STILL
    return aside


def _presses(start: Point, step: Point, at: Point, room: float) -> bool:
    apart = math.dist((start[0] + step[0], start[1] + step[1]), at)
    return apart < room and apart < math.dist(start, at)
