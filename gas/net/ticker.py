"""Turning real seconds into ticks."""

from __future__ import annotations

MAX_CATCH_UP = 2.0
"""After a longer stall than this many seconds, the rest of the lost time is let go."""

_NUDGE = 0.05
_LARGE = 0.125
_SLACK = 2
_WINDOW = 1.0


class Ticker:
    """Says how many ticks are due. A client's also keeps in step with the server's, as clocks drift.

    A client should reach each tick as the server's message for that tick arrives. Jitter and retransmission
    only ever make a message late, so it goes by the earliest of each second's messages. A client that is far
    behind does not wait for this: `Client` catches up as soon as it reads such a message.
    """

    def __init__(self, tick_rate: int, now: float) -> None:
        self._rate = tick_rate
        self._last = self._window_start = now
        """The window in which leads are compared opens with its first, so that one late message never decides."""
        self._owed = 0.0
        self._error = 0.0
        """Ticks by which it is ahead, and which it has yet to make up for."""
        self._least_lead: int | None = None

    def due(self, now: float) -> int:
        passed = min(max(0.0, now - self._last), MAX_CATCH_UP) * self._rate
        self._last = now
        if self._least_lead is not None and now - self._window_start >= _WINDOW:
            self._error = self._least_lead if abs(self._least_lead) > _SLACK else 0
            self._least_lead = None
        # A small error is made up unnoticeably. One that would take seconds that way is worth a pause or a sprint.
        most = passed * (1 if abs(self._error) > self._rate * _LARGE else _NUDGE)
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
