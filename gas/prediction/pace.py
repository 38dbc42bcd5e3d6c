"""How far a player's timeline may be from the world's clock."""

from __future__ import annotations

import math

from gas.clock import to_flicks
from gas.prediction.limits import Limits


class Pace:
    """The timeline follows the client's ticks, within `max_lag` of her usual delay.

    A client can lie about her time, so that must never pay. Her *delay* is the world's time less her
    timeline's, and any fall in it is time gained. So the delay never falls more than `max_lag` below its
    peak. The usual delay and the peak have to follow a route that changes, but they move only while nothing
    is timed on her timeline, and by no more than the time that she spends so. Her moves do not count as timed, or
    a slower route would never be followed; they limit the fall instead.
    """

    __slots__ = ("_idle_since", "_lag", "_longest", "_peak", "horizon", "usual")

    def __init__(self, limits: Limits, now: int) -> None:
        self._lag = to_flicks(limits.max_lag)
        self._longest = to_flicks(limits.max_delay)
        self._idle_since: int | None = None
        """None until she has first been heard."""
        self._peak = self.usual = 0
        self.horizon = now
        """The latest time that the client has reached, as far as the server believes."""

    def hear(self, claimed: int, world: int, busy: bool, most_fall: float = math.inf) -> None:
        claimed = min(claimed, world)
        if claimed <= self.horizon and self._idle_since is not None:
            return
        self.horizon = max(self.horizon, claimed)
        measured = min(world - self.horizon, self._longest)
        if self._idle_since is None:
            self.usual = self._peak = measured
        elif not busy:
            idle = world - self._idle_since
            fall = int(min(idle, most_fall))
            self.usual += max(-fall, min(idle, measured - self.usual))
            self._peak = max(self.usual, self._peak - fall)
        self._idle_since = world

    def note_busy(self, world: int, timeline: int) -> None:
        if self._idle_since is not None:
            self._idle_since = world
            self._peak = max(self._peak, min(world - timeline, self.usual + self._lag))

    def earliest(self, world: int) -> int:
        """The time that the timeline must have reached by now."""
        return self.horizon if self._idle_since is None else world - self.usual - self._lag

    def goal(self, world: int) -> int:
        """The time to run it to."""
        latest = min(world, world - self._peak + self._lag)
        return min(max(self.horizon, self.earliest(world)), latest)
