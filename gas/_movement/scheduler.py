"""Running each mover once a tick: on its owner's timeline if it has one, and otherwise on the world's clock."""

from __future__ import annotations

from collections.abc import Callable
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
        self._movers: dict[Clock, list[Mover[Any, Any]]] = {}

    def start(self, clock: Clock) -> None:
        if clock not in self._timers:
            self._movers[clock] = []
            self._timers[clock] = clock.first_at((clock.now // self._tick + 1) * self._tick, self._run, clock)

    def add(self, mover: Mover[Any, Any]) -> None:
        clock, peer = self._world_clock, mover.actor.peer
        if isinstance(peer, Timeline):
            clock, peer.has_move_timer = peer.clock, True
        self.start(clock)
        self._movers[clock].append(mover)

    def remove(self, mover: Mover[Any, Any]) -> None:
        peer = mover.actor.peer
        clock = peer.clock if isinstance(peer, Timeline) else self._world_clock
        self._movers[clock].remove(mover)
        if isinstance(peer, Timeline) and not self._movers[clock]:
            peer.has_move_timer = False
            clock.cancel(self._timers.pop(clock))
            del self._movers[clock]

    def _run(self, clock: Clock) -> None:
        self._timers[clock] = clock.first_at(clock.now + self._tick, self._run, clock)
        if clock is self._world_clock:
            self._before()
        for mover in tuple(self._movers[clock]):
            if mover.actor.alive:
                self._runtime.call("a move", mover.run, clock.now)
        if clock is self._world_clock:
            self._after()
