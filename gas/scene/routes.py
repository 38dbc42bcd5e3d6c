"""The way that a platform goes. Its place follows from the time alone, so every machine can predict it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise

import attrs

from gas._base.errors import FieldError
from gas.files import number
from gas.scene.vectors import Vec3, lerp, vec3


def _points(given: Iterable[Sequence[float]]) -> tuple[Vec3, ...]:
    return tuple(map(vec3, given))


@attrs.frozen
class Route:
    """The points that a platform moves through. Its place follows from the time, so every machine can predict it."""

    points: tuple[Vec3, ...] = attrs.field(converter=_points)
    speed: float = number(least=0, most=10_000, above=True)
    """In centimetres a second."""
    wait: float = number(0.0, 0, 3600)
    """Seconds for which it waits before it leaves each point."""
    loop: bool = False
    """Whether it returns to the first point, and goes round for ever."""

    def __attrs_post_init__(self) -> None:
        if not self.points:
            raise FieldError("points", "a route needs at least one point")

    @property
    def duration(self) -> float:
        """Seconds to the last point, or for one lap."""
        return sum(self.wait + math.dist(*leg) / self.speed for leg in self._legs())

    def at(self, seconds: float) -> Vec3:
        """Return the place on the route this many seconds after its start."""
        if seconds <= 0:
            return self.points[0]
        if self.loop and (lap := self.duration):
            seconds %= lap
        for start, end in self._legs():
            seconds -= self.wait
            takes = math.dist(start, end) / self.speed
            if seconds < takes:
                return lerp(start, end, seconds / takes) if seconds > 0 else start
            seconds -= takes
        return self.points[0 if self.loop else -1]

    def _legs(self) -> Iterable[tuple[Vec3, Vec3]]:
        return pairwise(self.points + self.points[:1] if self.loop else self.points)
