"""Running each mover once a tick: on its owner's timeline if it has one, and otherwise on the world's clock."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from operator import length_hint
from typing import Any

from gas._base.clock import Clock, Timer
from gas._movement.mover import Mover
from gas._movement.timing import Timing
from gas._prediction.server.timeline import Timeline


class MoveScheduler:
    """Each clock has one timer, which fires ahead of all else that is due at its tick.

    On the world's clock, `before` and `after` are called on either side of the moves.
    """

    def __init__(self, timing: Timing, before: Callable[[], None], after: Callable[[], None]) -> None:
        self._runtime, self._world_clock, self._tick = timing.runtime, timing.clock, timing.tick
        self._before, self._after = before, after
        self._timers: dict[Clock, Timer] = {}
        self._movers: dict[Clock, dict[Mover[Any, Any], None]] = {}

    def start(self, clock: Clock) -> None:
        if clock not in self._timers:
            self._movers[clock] = {}
            self._timers[clock] = clock.first_at((clock.now // self._tick + 1) * self._tick, self._run, clock)

    def start_over(self) -> None:
        """Forget every mover, and tick in step with a world's clock that has been set."""
        for clock, timer in self._timers.items():
            clock.cancel(timer)
        self._timers, self._movers = {}, {}
        self.start(self._world_clock)

    @property
    def running(self) -> list[Mover[Any, Any]]:
        """Those on the world's clock, in their order."""
        return list(self._movers.get(self._world_clock, ()))

    def add(self, mover: Mover[Any, Any]) -> None:
        clock, peer = self._world_clock, mover.actor.peer
        if isinstance(peer, Timeline):
            clock, peer.has_move_timer = peer.clock, True
        self.start(clock)
        self._movers[clock][mover] = None

    def remove(self, mover: Mover[Any, Any]) -> None:
        peer = mover.actor.peer
        clock = peer.clock if isinstance(peer, Timeline) else self._world_clock
        self._movers[clock].pop(mover, None)
        if isinstance(peer, Timeline) and not self._movers[clock]:
            peer.has_move_timer = False
            clock.cancel(self._timers.pop(clock))
            del self._movers[clock]

    def _run(self, clock: Clock) -> None:
        self._timers[clock] = clock.first_at(clock.now + self._tick, self._run, clock)
        if clock is self._world_clock:
            self._before()
        # One guard serves for many moves. After an exception, the next one takes up the rest.
        movers = iter(tuple(self._movers[clock]))
        while length_hint(movers) and not self._runtime.too_deep("a move"):
            self._runtime.call("a move", _run_all, movers, clock.now)
        if clock is self._world_clock:
            self._after()


def _run_all(movers: Iterator[Mover[Any, Any]], time: int) -> None:
    for mover in movers:
        if mover.actor.alive:
            mover.run(time)
