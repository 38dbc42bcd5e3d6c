"""How fast a player's timeline may run, and when it is re-based.

A client stamps its commands with its own time, and can lie about it. Its *delay* is the world's time less
the latest stamp. While anything is timed on the timeline (a cooldown, a wait, a pawn's moves), two rules hold:

1. **The timeline keeps the world's pace, give or take `max_lag`.** It follows the stamps, but never gets
   `max_lag` further behind than it has been at its closest, nor `max_lag` closer than it has been at its
   furthest. Past the first edge it runs empty ticks, and past the second the commands wait.
2. **A delay that lasts is followed by re-basing, never by running.** If for half a second every stamp
   comes late or early, the timeline's clock is set back or forward by the difference. Its timers
   move with it, so no time passes for any of them.

The first rule is why lying does not pay: over any stretch, a cooldown or a walk gains or loses `max_lag` at
most, whatever the stamps say. The second is why lag does not outlast its cause, and it cannot undo the first,
since it changes only which stamp counts as now.

While nothing is timed, there is nothing to gain, and the timeline simply follows each stamp. The edges follow
by no more than the idle time that has passed, so that a moment between two cooldowns does not renew `max_lag`.
"""

from __future__ import annotations

from gas._base.clock import FLICKS, to_flicks
from gas._prediction.limits import Limits

_REVIEW = FLICKS // 2
"""For how long a delay must last. Jitter and loss only ever add to it, so the shortest in that time counts."""


class Pace:
    def __init__(self, limits: Limits, now: int, tick: int) -> None:
        self.horizon = now
        """The latest time that the client has reached, as far as the server believes."""
        self.usual = 0
        """The delay of the client's quickest commands. The timeline is at most `max_lag` further behind."""
        self.skipped = 0
        """How far re-basing has set the timeline's clock forward in all. It is a whole number of ticks."""
        self._peak = 0
        """The furthest that the timeline has been behind the world. It is at most `max_lag` closer."""
        self._tick = tick
        self._lag = to_flicks(limits.max_lag)
        self._longest = to_flicks(limits.max_delay)
        self._idle_since: int | None = None
        """None until the client has first been heard."""
        self.review_at: int | None = None
        self._heard = (0, 0)
        """The shortest and the longest delay that have been heard for the review."""

    def hear(self, claimed: int, world: int, timeline: int, busy: bool) -> None:
        """The client says that it has reached a time. `busy` is whether anything is timed on the timeline."""
        if claimed > world:
            claimed = world
        if claimed > self.horizon:
            self.horizon = claimed
        elif self._idle_since is not None:
            return
        delay = world - self.horizon
        if delay > self._longest:
            delay = self._longest
        if self._idle_since is None:
            self.usual = self._peak = delay
        elif not busy:
            # A stale stamp, such as the first of a burst, cannot take back the empty ticks that have been run.
            self._follow(min(delay, max(self.usual, world - timeline - self._tick)), world - self._idle_since)
        elif self.review_at is None:
            self.review_at, self._heard = world + _REVIEW, (delay, delay)
        elif not self._heard[0] <= delay <= self._heard[1]:
            self._heard = (min(self._heard[0], delay), max(self._heard[1], delay))
        self._idle_since = world

    def review(self) -> None:
        """At `review_at`, re-base if every stamp has used up half of the room for late ones, or has had to wait."""
        self.review_at, (shortest, longest) = None, self._heard
        if shortest > self.usual + self._lag // 2 or longest < self.usual:
            self._skip(self.usual - shortest)

    def note_busy(self, world: int, timeline: int) -> None:
        """The timeline has reached this time, with something timed on it."""
        if self._idle_since is not None:
            self._idle_since = world
            behind = world - timeline
            if behind > self._peak:
                self._peak = max(self._peak, min(behind, self.usual + self._lag))
            if behind < self.usual:
                self.usual = behind

    def span(self, world: int) -> tuple[int, int]:
        """The time that the timeline must have reached by now, and the time to run it to."""
        earliest = self.horizon if self._idle_since is None else world - self.usual - self._lag
        latest = world - self._peak + self._lag if self._peak > self._lag else world
        goal = self.horizon if self.horizon > earliest else earliest
        return earliest, goal if goal < latest else latest

    def _follow(self, delay: int, idle: int) -> None:
        # A delay that goes back to what it was undoes its re-basing first, so that `skipped` does not pile up.
        low, high = sorted((0, -self.skipped))
        self._skip(max(low, min(high, self.usual - delay)))
        self.usual += max(-idle, min(idle, delay - self.usual))
        self._peak = max(self.usual, self._peak - idle)
        self.review_at = None

    def _skip(self, flicks: int) -> None:
        whole = int(flicks / self._tick) * self._tick
        self.skipped += whole
        self.usual -= whole
        self._peak -= whole
