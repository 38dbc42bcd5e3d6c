"""How often poses are sent, how late they are drawn, and which time a piece of code sees."""

from __future__ import annotations

from gas._base.clock import FLICKS, report_ticks
from gas._core.actor import Actor
from gas._core.runtime import Runtime
from gas._prediction.server.timeline import Timeline


class Timing:
    """One machine's. Times are in flicks."""

    def __init__(self, runtime: Runtime, tick: int) -> None:
        self.runtime, self.clock, self.tick = runtime, runtime.clock, tick
        self.interval = report_ticks(tick) * tick
        """Between two reports of poses."""
        self.delay = 2 * self.interval
        """How far behind its clock a client draws what the server moves, so that one lost report does not show."""

    def last_tick(self) -> int:
        return self.clock.now // self.tick * self.tick

    def timeline_now(self) -> int:
        """In a player's ability or move, the time on that player's timeline. Anywhere else, the world's."""
        runtime = self.runtime
        if runtime.running is not None:
            return runtime.running.activation.clock.now
        peer = runtime.key and runtime.key.peer
        return peer.clock.now if isinstance(peer, Timeline) else runtime.clock.now

    def rewind_for(self, actor: Actor, most: float) -> float:
        """In seconds, how old the poses were that the owner saw: its latency, up to `most`, plus `delay`."""
        if not isinstance(actor.peer, Timeline):
            return 0.0
        shown = actor.peer.clock.now // self.tick * self.tick  # between ticks, a client still shows the last
        return min(most, (self.clock.now - shown) / FLICKS) + self.delay / FLICKS
