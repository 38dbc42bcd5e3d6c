"""How often a client repeats a command that the server has yet to acknowledge.

Repeating all of them in every datagram would recover from any loss at once. But on a narrow link the repeats
add delay, and the delay calls for more repeats. So a command goes out in each of its first few ticks, which
is enough for ordinary loss, and after that on a budget. Most of the budget is kept for commands whose answer
is overdue, as it is after an outage. It is spent at a steady pace, so that some is left when the outage ends.
"""

from __future__ import annotations

from gas._base.clock import FLICKS
from gas._prediction.limits import Allowance

_FRESH_TICKS = 4
_BYTES_PER_SECOND, _BURST = 1000, 32_000
_RESERVE = 28_000
"""The part of the burst that only overdue commands may use."""
_MOST_PER_SECOND = 8000
_MARGIN = FLICKS // 12
"""For jitter, and for the ticks by which the answer to steering may wait."""


class Repeats:
    def __init__(self) -> None:
        self._budget = Allowance(_BYTES_PER_SECOND, 0, _BURST)
        self._next_at = 0

    def to_skip(self, waiting: list[tuple[int, bytes]], now: int, tick: int, round_trip: int) -> int:
        """How many of the oldest commands, each given with its stamp, to leave out of this tick's datagram."""
        old = size = 0
        for stamp, data in waiting:
            if stamp <= now - _FRESH_TICKS * tick:
                old, size = old + 1, size + len(data)
        if old:
            overdue = now - waiting[0][0] > round_trip + _MARGIN
            if now < self._next_at or self._budget.left(now) <= (0 if overdue else _RESERVE):
                return old
            self._budget.spend(now, size)
            self._next_at = now + size * FLICKS // _MOST_PER_SECOND
        return 0
