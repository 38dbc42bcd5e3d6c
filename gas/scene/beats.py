"""A scene's ticks. The world's clock has one beat, and so has the timeline of each player who can move."""

from __future__ import annotations

from collections.abc import Callable

from gas._base.clock import Clock, Timer
from gas._core.runtime import Runtime
from gas._prediction.server.timeline import Timeline
from gas.scene.mover import Mover


class Beats:
    """On the world's clock, `before` and `after` are called round the moves."""

    def __init__(
        self, runtime: Runtime, tick: int, before: Callable[[], None], after: Callable[[], None]
    ) -> None:
        self._runtime, self._world_clock, self._tick = runtime, runtime.clock, tick
        self._before, self._after = before, after
        self._timers: dict[Clock, Timer] = {}
        self._movers: dict[Clock, list[Mover]] = {}

    def start(self, clock: Clock) -> None:
        if clock not in self._timers:
            self._movers[clock] = []
            self._timers[clock] = clock.first_at(
                (clock.now // self._tick + 1) * self._tick, self._beat, clock
            )

    def add(self, mover: Mover) -> None:
        clock, peer = self._world_clock, mover.system._actor.peer
        if isinstance(peer, Timeline):
            clock, peer.beating = peer.clock, True
        self.start(clock)
        self._movers[clock].append(mover)

    def remove(self, mover: Mover) -> None:
        peer = mover.system._actor.peer
        clock = peer.clock if isinstance(peer, Timeline) else self._world_clock
        self._movers[clock].remove(mover)
        if isinstance(peer, Timeline) and not self._movers[clock]:
            peer.beating = False
            clock.cancel(self._timers.pop(clock))
            del self._movers[clock]

    def _beat(self, clock: Clock) -> None:
        self._timers[clock] = clock.first_at(clock.now + self._tick, self._beat, clock)
        if clock is self._world_clock:
            self._before()
        for mover in tuple(self._movers[clock]):
            if mover.system.alive:
                self._runtime.call("a move", mover.run, clock.now)
        if clock is self._world_clock:
            self._after()
