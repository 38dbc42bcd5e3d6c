"""Time as a whole count of flicks, and timers in a heap."""

from __future__ import annotations

from collections.abc import Callable
from heapq import heappop, heappush
from typing import Any

import attrs

from gas._base.errors import LoopError, UsageError, as_exception

FLICKS = 705_600_000
"""Flicks in a second. The usual frame and tick rates divide it, so their steps add up exactly."""

MAX_ROUNDS = 2000
"""How many generations of timers may fire with no time passing."""


@attrs.define(eq=False, repr=False, weakref_slot=False)
class Timer:
    """`order` counts the timers of a clock as they are made. One that has fired or is cancelled has no action."""

    due: int
    order: int
    action: Callable[[Any], object] | None
    argument: object


def to_flicks(seconds: float) -> int:
    return round(seconds * FLICKS)


def tick_length(rate: int) -> int:
    if type(rate) is not int or not 1 <= rate <= 1000 or FLICKS % rate:
        raise UsageError(
            f"a tick rate must divide {FLICKS:,}, as 20, 30, 60, 64, 120 and 128 do, not {rate!r}"
        )
    return FLICKS // rate


def report_ticks(tick: int) -> int:
    """Every so many ticks, 20 times a second, a server sends the poses of what moves."""
    return max(1, round(FLICKS / 20 / tick))


class Clock:
    """A present and the timers that lie after it. A world has one, and so has each remote player.

    The heap holds moments, each with its timers in order of creation. A game that runs by ticks has many
    timers to a moment, and each of those then costs the same however many there are.
    """

    __slots__ = (
        "_cancelled",
        "_created",
        "_firing",
        "_on_error",
        "_timers",
        "moments",
        "now",
        "pending",
        "skipped",
    )

    def __init__(self, on_error: Callable[[Exception], None], now: int = 0) -> None:
        self.now = now
        self.moments: list[int] = []
        self.pending = 0
        """How many timers have yet to fire."""
        self.skipped = 0
        """How far `skip` has set it forward in all."""
        self._timers: dict[int, list[Timer]] = {}
        self._firing: list[Timer] = []
        """Those of the latest moment, which have left the heap."""
        self._created = 0
        self._cancelled = 0
        """Since they were last swept out."""
        self._on_error = on_error

    @property
    def elapsed(self) -> int:
        """The time that has passed. Unlike `now`, it does not jump at a `skip`, so it measures durations."""
        return self.now - self.skipped

    def skip(self, flicks: int) -> None:
        """Set the clock forward, or back, with no time passing: each timer keeps the time that it had left."""
        self.now += flicks
        self.skipped += flicks
        self.moments[:] = [due + flicks for due in self.moments]
        self._timers = {due + flicks: timers for due, timers in self._timers.items()}
        for timers in self._timers.values():
            for timer in timers:
                timer.due += flicks

    def at(self, due: int, action: Callable[[Any], object], argument: object = None) -> Timer:
        self._created = order = self._created + 1
        self.pending += 1
        timer = Timer(due, order, action, argument)
        if due in self._timers:
            self._timers[due].append(timer)
        else:
            self._timers[due] = [timer]
            heappush(self.moments, due)
        return timer

    def first_at(self, due: int, action: Callable[[Any], object], argument: object = None) -> Timer:
        """A timer that fires before the others due then, whenever they were made."""
        timer = self.at(due, action, argument)
        self._timers[due].insert(0, self._timers[due].pop())
        return timer

    def timers(self) -> list[Timer]:
        """Those that have yet to fire."""
        lists = (self._firing, *self._timers.values())
        return [timer for timers in lists for timer in timers if timer.action is not None]

    def cancel(self, timer: Timer) -> None:
        if timer.action is None:
            return
        timer.action = timer.argument = None
        self.pending -= 1
        self._cancelled += 1
        # Cancelled timers wait for their moment, unless they may have come to outnumber the rest.
        if self._cancelled > 32 + self.pending:
            live = {due: [it for it in all if it.action is not None] for due, all in self._timers.items()}
            self._timers = {due: timers for due, timers in live.items() if timers}
            self.moments[:] = sorted(self._timers)
            self._cancelled = 0

    def run_until(self, end: int) -> None:
        """Fire each timer due by `end`, in order of due time and then of creation."""
        moments, rounds = self.moments, 0
        while moments and moments[0] <= end:
            due = heappop(moments)
            timers = self._timers.pop(due)
            rounds = rounds + 1 if due == self.now else 0  # timers have made more for this very moment
            if rounds > MAX_ROUNDS:
                self._stop_loop(timers, end + 1)
                continue
            self.now, self._firing = due, timers
            for timer in timers:
                if (action := timer.action) is not None:
                    timer.action = None
                    self.pending -= 1
                    try:
                        action(timer.argument)
                    except BaseException as raised:
                        if (error := as_exception(raised)) is None:
                            self._put_back(timers, due)  # the rest still have their turn
                            raise
                        self._on_error(error)
            timers.clear()
        self.now = end

    def _put_back(self, timers: list[Timer], due: int) -> None:
        self._firing = []
        for timer in timers:
            timer.due = due
        if due not in self._timers:
            heappush(self.moments, due)
        self._timers[due] = timers + self._timers.get(due, [])

    def _stop_loop(self, timers: list[Timer], until: int) -> None:
        self._put_back(timers, until)
        for culprit in [timer.argument for timer in timers if timer.action is not None][:1]:
            path = f"{culprit} -> {culprit}"
            self._on_error(LoopError(f"timers of no length renewed each other {MAX_ROUNDS} times: {path}"))
