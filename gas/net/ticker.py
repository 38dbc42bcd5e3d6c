"""Turning real seconds into ticks."""

from __future__ import annotations

MAX_CATCH_UP = 2.0
"""After a longer stall than this many seconds, the rest of the lost time is skipped."""

_SLEW = 0.05
"""The fraction by which the clock runs fast or slow to correct a small error."""
_LARGE_ERROR = 0.125
"""In seconds. A larger error is corrected by stopping the clock, or by running it at double speed."""
_TOLERATED_TICKS = 2
_WINDOW = 1.0
"""The seconds over which leads are compared."""


class Ticker:
    """Says how many ticks are due. A client's also keeps in step with the server's, as clocks drift.

    A client should reach each tick as the server's message for that tick arrives. Jitter and retransmission
    only ever make a message late, so it goes by the earliest of each second's messages. A client that is far
    behind does not wait for this: `Client` catches up as soon as it reads such a message.
    """

    def __init__(self, tick_rate: int, now: float) -> None:
        self._rate = tick_rate
        self._last = self._window_start = now
        """A window starts at the first lead noted in it, so that one late message is never its only sample."""
        self._owed = 0.0
        self._error = 0.0
        """Ticks by which this clock is ahead, and which it has yet to correct."""
        self._least_lead: int | None = None

    def due(self, now: float) -> int:
        passed = min(max(0.0, now - self._last), MAX_CATCH_UP) * self._rate
        self._last = now
        if self._least_lead is not None and now - self._window_start >= _WINDOW:
            self._error = self._least_lead if abs(self._least_lead) > _TOLERATED_TICKS else 0
            self._least_lead = None
        most = passed * (1 if abs(self._error) > self._rate * _LARGE_ERROR else _SLEW)
        correction = max(-most, min(most, self._error))
        self._error -= correction
        ticks, self._owed = divmod(self._owed + passed - correction, 1)
        return int(ticks)

    def until_next(self, now: float) -> float:
        return max(0.0, (1 - self._owed) / self._rate - (now - self._last))

    def note_lead(self, ticks: int) -> None:
        """A message came when this clock was so many ticks past the one in which it was sent."""
        if self._least_lead is None:
            self._least_lead, self._window_start = ticks, self._last
        self._least_lead = min(self._least_lead, ticks)
