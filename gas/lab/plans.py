"""Where each machine had each walker and missile, for the page's plans of a map.

Motion makes no events, so the machines are sampled between ticks. Only the turns of a trail are kept, and so a
straight flight or a long rest is two points.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import attrs

from gas._core.scenery import Figure, Flat
from gas._core.space import Space

MAX_POINTS = 500_000
"""After so many, the plans stop."""
_FIGURES_PER_TICK = 32
"""A machine that has more is sampled less often, so that a crowd does not slow the lab."""
_TOLERANCE = 0.02
"""How far a trail may be from where its figure was, as a share of the radius."""


@attrs.define(eq=False)
class Trail:
    machine: str
    figure: Figure
    """As it was at first."""
    points: list[tuple[float, float, float]]
    """Time, x and y."""
    end: float | None = None
    """When it was found to be gone."""
    _velocity: tuple[float, float] = (0.0, 0.0)
    """With which its last straight piece began."""

    def extend(self, time: float, x: float, y: float) -> bool:
        """Say whether that took another point."""
        points, (across, up) = self.points, self._velocity
        since, from_x, from_y = points[-2] if len(points) > 1 else points[-1]
        off = math.hypot(from_x + across * (time - since) - x, from_y + up * (time - since) - y)
        if time == points[-1][0] or (len(points) > 1 and off <= self.figure.radius * _TOLERANCE + 1e-6):
            points[-1] = (time, x, y)
            return False
        since, from_x, from_y = points[-1]
        self._velocity = ((x - from_x) / (time - since), (y - from_y) / (time - since))
        points.append((time, x, y))
        return True


@attrs.define
class _Machine:
    name: str
    space: Flat
    time: Callable[[], float]
    trails: dict[object, Trail] = attrs.Factory(dict)
    ticks_to_skip: int = 0


class Plans:
    def __init__(self) -> None:
        self.trails: list[Trail] = []
        self.ground: Flat | None = None
        """None unless the run has a map."""
        self.stopped_at: float | None = None
        self._machines: dict[str, _Machine] = {}
        self._points, self._is_off = 0, False

    def watch(self, machine: str, space: Space, time: Callable[[], float]) -> None:
        """A player's new client takes the place of the old one."""
        # To test for a protocol is slow, and most runs have no map.
        if not self._is_off and hasattr(space, "figures") and isinstance(space, Flat):
            for trail in self._machines[machine].trails.values() if machine in self._machines else ():
                trail.end = time()
            self._machines[machine], self.ground = _Machine(machine, space, time), self.ground or space

    def sample(self, *, all: bool = False) -> None:
        """Call it before each tick, so that it sees what was done since the last one. `all` skips no machine."""
        for machine in self._machines.values() if self.stopped_at is None else ():
            machine.ticks_to_skip -= 1
            if all or machine.ticks_to_skip < 0:
                self._sample(machine, machine.time())

    def switch_off(self) -> None:
        """For a run that will have no page."""
        self._machines, self.ground, self._is_off = {}, None, True

    def restart_clock(self) -> None:
        self.trails, self.stopped_at, self._points = [], None, 0
        for machine in self._machines.values():
            machine.trails, machine.ticks_to_skip = {}, 0

    def _sample(self, machine: _Machine, time: float) -> None:
        before, machine.trails = machine.trails, {}
        for figure in machine.space.figures():
            key, (x, y) = (figure.key, figure.radius), figure.position
            if (trail := before.pop(key, None)) is None:
                trail = Trail(machine.name, figure._replace(key=None), [(time, x, y)])
                self.trails.append(trail)
                self._points += 1
            else:
                self._points += trail.extend(time, x, y)
            machine.trails[key] = trail
        for trail in before.values():
            trail.end = time
        machine.ticks_to_skip = len(machine.trails) // _FIGURES_PER_TICK
        if self._points > MAX_POINTS:
            self.stopped_at = time
