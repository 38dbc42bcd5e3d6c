"""Time as a whole count of flicks, and timers in a heap."""

from __future__ import annotations

from collections.abc import Callable
from heapq import heapify, heappop, heappush
from typing import Any, TypeAlias

from gas.errors import LoopError, UsageError

FLICKS = 705_600_000
"""Flicks in a second. The usual frame and tick rates divide it, so their steps add up exactly."""

MAX_ROUNDS = 2000
"""How many generations of timers may fire with no time passing."""

Timer: TypeAlias = list[Any]
"""[due, order of creation, action, argument]. A list, so the heap compares it in C; spent: no action."""


def to_flicks(seconds: float) -> int:
    return round(seconds * FLICKS)


def tick_length(rate: int) -> int:
    if type(rate) is not int or not 1 <= rate <= 1000 or FLICKS % rate:
        raise UsageError(
            f"a tick rate must divide {FLICKS:,}, as 20, 30, 60, 64, 120 and 128 do, not {rate!r}"
        )
    return FLICKS // rate


class Clock:
    """A present and the timers that lie after it. A world has one, and so has each remote player."""

    __slots__ = ("_cancelled", "_created", "_on_error", "now", "timers")

    def __init__(self, on_error: Callable[[Exception], None], now: int = 0) -> None:
        self.now = now
        self.timers: list[Timer] = []
        self._created = 0
        self._cancelled = 0
        self._on_error = on_error

    @property
    def pending(self) -> int:
        """How many timers have yet to fire."""
        return len(self.timers) - self._cancelled

    def at(self, due: int, action: Callable[[Any], object], argument: object = None) -> Timer:
        self._created = order = self._created + 1
        timer = [due, order, action, argument]
        heappush(self.timers, timer)
        return timer

    def first_at(self, due: int, action: Callable[[Any], object], argument: object = None) -> Timer:
        """A timer that fires before the others due then, whenever they were made. Keep one at a time."""
        timer = [due, 0, action, argument]
        heappush(self.timers, timer)
        return timer

    def cancel(self, timer: Timer) -> None:
        if timer[2] is None:
            return
        timer[2] = timer[3] = None
        self._cancelled += 1
        # Cancelled timers wait in the heap for their turn, unless they come to outnumber the rest.
        if self._cancelled > 32 and self._cancelled * 2 > len(self.timers):
            self.timers[:] = [live for live in self.timers if live[2] is not None]
            heapify(self.timers)
            self._cancelled = 0

    def run_until(self, end: int) -> None:
        """Fire each timer due by `end`, in order of due time and then of creation."""
        timers = self.timers
        made, rounds = self._created, 0
        while timers and timers[0][0] <= end:
            timer = heappop(timers)
            due, order, action, argument = timer
            if action is None:
                self._cancelled -= 1
                continue
            if due != self.now:
                self.now, made, rounds = due, self._created, 0
            elif order > made:  # it was made at this very moment, by a timer
                made, rounds = self._created, rounds + 1
                if rounds > MAX_ROUNDS:
                    self._put_off(timer, end + 1)
                    continue
            timer[2] = None
            try:
                action(argument)
            except Exception as error:
                self._on_error(error)
        self.now = end

    def _put_off(self, timer: Timer, due: int) -> None:
        timer[0] = due
        heappush(self.timers, timer)
        path = f"{timer[3]} -> {timer[3]}"
        self._on_error(LoopError(f"timers of no length renewed each other {MAX_ROUNDS} times: {path}"))
