"""How far a player's timeline may be from the world's clock."""

from __future__ import annotations

from gas.clock import to_flicks
from gas.prediction.limits import Limits

_SLEW = 10
"""While anything is timed on the timeline, the usual delay moves by at most a tenth of the time that passes."""


class Pace:
    """The timeline follows the client's ticks, within `max_lag` either side of her usual delay.

    The usual delay follows what is measured, since routes change. A client can lie about that, so it must
    never pay: while anything is pending the delay cannot fall below what it was when last idle, and while
    nothing is, it moves no faster than the idle time that passes.
    """

    __slots__ = ("_busy_at", "_heard_at", "_lag", "_least", "_longest", "horizon", "usual")

    def __init__(self, limits: Limits, now: int) -> None:
        self._lag = to_flicks(limits.max_lag)
        self._longest = to_flicks(limits.max_delay)
        self._heard_at: int | None = None
        self._busy_at = self._least = self.usual = 0
        self.horizon = now
        """The latest time that the client has reached, as far as the server believes."""

    def hear(self, claimed: int, world: int, busy: bool) -> None:
        claimed = min(claimed, world)
        if claimed <= self.horizon and self._heard_at is not None:
            return
        self.horizon = max(self.horizon, claimed)
        measured = min(world - self.horizon, self._longest)
        if self._heard_at is None:
            self.usual = self._least = measured
        elif busy:
            step = min(world - self._heard_at, self._lag) // _SLEW
            self.usual = max(self._least, self.usual + max(-step, min(step, measured - self.usual)))
        else:
            step = world - max(self._heard_at, self._busy_at)
            self.usual = self._least = self.usual + max(-step, min(step, measured - self.usual))
        self._heard_at = world

    def span(self, world: int, busy: bool) -> tuple[int, int]:
        """The time that the timeline must have reached at this moment, and the time to run it to."""
        if self._heard_at is None:
            return self.horizon, self.horizon
        if busy:
            self._busy_at = world
        earliest = world - self.usual - self._lag
        latest = min(world, world - self.usual + self._lag)
        return earliest, min(max(self.horizon, earliest), latest)
