"""The owner's prediction of one request's progress.

The gauge runs the same trigger as the server, from the moment of the press. Once a hold is shared with other
users or paused, the time since the press is no guide, and the gauge follows the target's replicated time. It
only drives the UI and what the owner sends. The server decides the outcome.
"""

from __future__ import annotations

from abilities.interaction.request import checks
from abilities.interaction.request.buckets import Bucket
from abilities.interaction.request.reasons import GaugeStop
from abilities.interaction.settings import InteractorSettings
from abilities.interaction.target.interactable import Option, Query, tracker_of
from abilities.interaction.target.options import after_press, capacity, first_progress
from gas.scene import Pawn


class Gauge:
    """The progress that the UI shows for one request."""

    def __init__(self, query: Query, option: Option, settings: InteractorSettings) -> None:
        self.user, self.target, self.option = query.user, query.interactable, option
        behavior = self.target.behavior
        self.progress = first_progress(option, behavior.hold_time(query, option) if behavior else 0)
        self._quorum = capacity(self.target, option).quorum
        self.instant = self.progress.phase == "completed" and self._quorum == 1
        self.started = self.user.world.time
        self.showing = True
        self._presses = Bucket(settings.presses_per_second, settings.burst)
        self._tolerance = checks.tolerance(self.target, settings)
        self._shared = self._quorum > 1
        """Whether to follow the target's replicated time, and not the time since the press."""

    @property
    def waiting(self) -> bool:
        """Whether the server is holding progress back, for a pause or for more users."""
        target = self.target
        if not target.present:
            return False
        others = sum(slot.user is not self.user for slot in target.slots)
        return target.state == "paused" or others + 1 < self._quorum

    @property
    def running(self) -> bool:
        return self.progress.phase == "running"

    def update(self, seconds: float) -> None:
        target, trigger = self.target, self.option.trigger
        if not target.present:
            self._shared = False
        elif target.state == "paused" or any(slot.user is not self.user for slot in target.slots):
            self._shared = True
        if self._shared and self.progress.length:
            self.progress = trigger.update(
                first_progress(self.option, self.progress.length), tracker_of(target).elapsed
            )
        elif self.running and not self.waiting:
            self.progress = trigger.update(self.progress, seconds)

    def retime(self, hold_time: float) -> None:
        """Keep the press as the start, and take the server's length."""
        self.progress, self.instant = first_progress(self.option, hold_time), False
        if self.running:
            self.progress = self.option.trigger.update(self.progress, self.user.world.time - self.started)

    def press(self) -> bool:
        """Apply a press, and say whether it counts. The server has the same rate limit."""
        counts = self.running and not self.waiting and self._presses.take(self.user.world.time)
        if counts:
            self.progress = after_press(self.option, self.progress)
        return counts

    def release(self) -> bool:
        """Apply a release, and say whether it changed the progress."""
        before = self.progress
        if self.running:
            self.progress = self.option.trigger.stop(before)
        return self.progress != before

    def stop_reason(self, pawn: Pawn | None) -> GaugeStop | None:
        """Why to hide the gauge before the answer comes, or None.

        A target that is still `awake` is no reason: the request may not have reached the server yet.
        """
        target = self.target
        if not target.present:
            return "retracted"
        has_slot = any(slot.user is self.user for slot in target.slots)
        paused = has_slot and target.state == "paused"
        if not paused and checks.unavailable(target, self.user, self.option):
            return "retracted"
        if pawn is None or checks.out_of_range(target.query(self.user, pawn), self._tolerance):
            return "predicted cancel"
        return None
