"""One request on the server, from its admission to its outcome.

The validator calls `ask_hooks`, and `Interact` then calls `begin`. An instant request completes there. Any
other is acknowledged, and advances in one of two ways:

- A plain timed hold *sleeps*: `Interact` waits out the remaining time, while `HoldMonitor` checks each tick.
- Anything else, such as a mash or a hold with a quorum, has `tick` called on every tick.

The sessions on one target are a *group*. They share a hold's time, and all complete when the first does.

What must stay true, even if the game's code raises or despawns the user or the target:

- A session that began gets exactly one outcome, the owner is answered, and its `STARTED` has one end.
- Its slot is freed, and an arbiter that allowed it is told that it ended.
- The game's hooks run inside a `Hooks.step()`, so they cannot re-enter the protocol.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import ExitStack
from typing import TypeVar
from weakref import WeakKeyDictionary

from abilities.interaction.act.behaviors import has_tick_hook
from abilities.interaction.act.hooks import Hooks, log
from abilities.interaction.profiling import timed
from abilities.interaction.request import checks
from abilities.interaction.request.buckets import Bucket
from abilities.interaction.request.holds import HoldCheck, HoldMonitor
from abilities.interaction.request.messages import InputKind, Step, UseAnswer, UseRequest
from abilities.interaction.request.reasons import Outcome, Reason, legal
from abilities.interaction.target.interactable import (
    Arbiter,
    Behavior,
    Interactable,
    Option,
    Query,
    actions_of,
    tracker_of,
)
from abilities.interaction.target.options import after_press, capacity, first_progress, start_deed
from abilities.interaction.target.relay import COMPLETED, TARGET_LOST, Ending
from abilities.interaction.target.slots import UseSlot
from abilities.interaction.trigger.triggers import ROUNDING, Automatic, Hold, Hover, Progress
from abilities.interaction.user import UserState
from gas.scene import Pawn, Scene

T = TypeVar("T")


class _Groups:
    """The server's running sessions on each target, in the order in which they began."""

    def __init__(self, scene: Scene) -> None:
        self.by_target: WeakKeyDictionary[Interactable, list[Session]] = WeakKeyDictionary()


class Session:
    """One user's use of one option of a target."""

    behavior: Behavior

    def __init__(
        self,
        state: UserState,
        request: UseRequest,
        pawn: Pawn,
        query: Query,
        option: Option,
        tick_offset: int,
        *,
        answer: Callable[[UseAnswer], object],
        on_end: Callable[[], object],
    ) -> None:
        settings, scene = state.settings, Scene.of(query.user)
        self.serial, self.gesture = request.serial, request.gesture
        self.user, self.pawn, self.target = query.user, pawn, query.interactable
        self.began, self.option = query, option
        self.progress = Progress()
        self.outcome: Outcome | None = None
        self.hooks = scene.part(Hooks)
        self._steps, self._answer, self._on_end = state.steps, answer, on_end
        self._used_up_field = state.used_up_field
        self._slot: UseSlot | None = None
        self._reason: Reason = "none"
        self._tick_seconds = scene.tick
        self._tracker = tracker_of(self.target)
        self._group = scene.part(_Groups).by_target.setdefault(self.target, [])
        self._arbiter: Arbiter | None = None
        self._presses = Bucket(settings.presses_per_second, settings.burst)
        self._quorum = capacity(self.target, option).quorum
        self._hold_check = HoldCheck(query, option.name, pawn, settings, tick_offset)
        self._monitor = scene.part(HoldMonitor)
        self._fault: Reason | None = None
        self._has_tick_hook = self._acknowledged = False
        self._paused_for = 0.0
        """How much of a sleep its target has spent paused."""

    def ask_hooks(self) -> Reason | None:
        """The last two checks, which are the game's own: the arbiter, and then the behavior."""
        target, query = self.target, self.began
        if len(target.arbiters) > 1:
            log.warning("%s is misconfigured: it has %d arbiters", target.owner.name, len(target.arbiters))
            return "arbiter denied"
        for arbiter in target.arbiters:
            if not self._call(arbiter, arbiter.allows, query):
                return "arbiter denied"
            self._arbiter = arbiter
        behavior, accepted = target.behavior, False
        try:
            if behavior is not None:
                self.behavior, self._has_tick_hook = behavior, has_tick_hook(behavior, target)
                hold_time = self._call(behavior, behavior.hold_time, query, self.option)
                self.progress = first_progress(self.option, hold_time)
                accepted = self._call(behavior, behavior.begin, query, self.option)
        finally:
            if not accepted:
                self._tell_arbiter("rejected")
        return None if accepted else "no behavior" if behavior is None else "behavior refused"

    @timed("begin")
    def begin(self) -> None:
        """Take a slot, and then complete at once or acknowledge."""
        target, hold_time = self.target, self.progress.length
        self.progress = self.progress._replace(elapsed=self._tracker.elapsed) if hold_time else self.progress
        self._group.append(self)
        if target.present:
            self._slot = self._tracker.join(self.user, self.option.name, hold_time, self._quorum)
        self._steps.notify(Step("began", self.serial))
        if self._slot is not None and self.outcome is None:
            self._tracker.events.start(self._slot.use_number, self.user, self.option.name, self._ending)
        if self.outcome is None and self.progress.phase == "completed" and self._has_quorum():
            self._complete()
        elif self.outcome is None:
            self._acknowledged = True
            self._steps.notify(Step("acknowledged", self.serial))
            self._answer(UseAnswer(self.serial, None, hold_time=hold_time))
            self._show_progress()
            if self.sleeps and self.outcome is None:
                self._monitor.add(self._check)

    @property
    def sleeps(self) -> bool:
        """Whether only time can advance it, and no code of the game's has to run meanwhile."""
        return (
            type(self.option.trigger) in (Hold, Hover, Automatic)
            and self._quorum == 1
            and not self._has_tick_hook
        )

    @property
    def seconds_left(self) -> float:
        """How long to sleep: the rest of the hold if nothing pauses it, rounded up to whole ticks."""
        tick, left = self._tick_seconds, self.progress.length - self.progress.elapsed
        return max(1, math.ceil((left - ROUNDING) / tick)) * tick

    def _check(self) -> None:
        """`HoldMonitor` calls it on each tick of a sleep."""
        if self.outcome is not None:
            return
        if reason := self._hold_check.fault():
            with self.hooks.step():
                self.cancel(reason)
        elif self._hold_check.paused:
            self._paused_for += self._tick_seconds

    def tick(self, seconds: float) -> bool:
        """Check and advance, and say whether `follow_up` is due. Most ticks are spared the cost of a step."""
        self._fault = self._hold_check.fault()
        if self._fault is not None:
            return True
        if self.sleeps:
            seconds, self._paused_for = max(0, seconds - self._paused_for), 0
        elif self._hold_check.paused:
            return False
        if not self._has_quorum():
            self.progress = first_progress(self.option, self.progress.length)
            return False
        if self.progress.phase == "running":
            self.progress = self.option.trigger.update(self.progress, seconds)
        return not self._hold_check.paused and (self._has_tick_hook or self.progress.phase != "running")

    def follow_up(self) -> None:
        """The part of a tick that runs the game's code, or ends the request."""
        behavior, progress = self.behavior, self.progress
        reason = self._fault or self._call(
            behavior, behavior.hold_tick, self._latest(), self.began, progress.fraction
        )
        if reason or progress.phase == "cancelled":
            self.cancel(reason or "released")
        elif progress.phase == "completed" and self.outcome is None:
            self._complete()

    def feed(self, kind: InputKind, now: float) -> None:
        """Apply a press, a release or an end from the owner."""
        if kind in ("end", "lost"):
            self.cancel("released" if kind == "end" else "target lost")
        elif self.progress.phase == "running" and self._takes_input():
            before = self.progress
            if kind == "release":
                self.progress = self.option.trigger.stop(self.progress)
            elif self._presses.take(now):
                self.progress = after_press(self.option, self.progress)
            if self.progress.phase == "cancelled":
                self.cancel("released")
            elif self.progress != before:
                self._show_progress()

    def cancel(self, reason: Reason) -> None:
        """It does nothing to a session that has its outcome already."""
        if self.outcome is None:
            self.outcome, self._reason = "cancelled", legal("cancelled", reason)
            try:
                self._call(self.behavior, self.behavior.cancel, self.began, self._reason)
            finally:
                self._end()

    def _complete(self) -> None:
        """Complete the whole group, less those who fail the last check, if that leaves a quorum."""
        target = self.target
        for each in tuple(self._group):
            if target.present and (reason := each._last_check()):
                each.cancel(reason)
        if self.outcome is not None or not self._has_quorum():
            return
        group = tuple(self._group)
        with ExitStack() as ends:  # whatever the game's code does, even to a user, everyone is answered
            for each in reversed(group):
                each.outcome = "completed"
                ends.callback(each._end)
            cooldown = 0.0
            try:
                for each in group:
                    start_deed(each._latest(), each.option, each.gesture)
                cooldown = self._call(self.behavior, self.behavior.complete, self._latest(), self.option)
            finally:
                self._finish_cycle(cooldown)
        if target.present:
            target.used()

    def _finish_cycle(self, cooldown: float) -> None:
        target, option = self.target, self.option
        if target.present:
            actions_of(target).finish_cycle(option.name, option.cycles, option.cooldown)
        if target.present:
            self._tracker.finish_cycle(self.user, cooldown)

    def _last_check(self) -> Reason | None:
        """Just before the deed. During the hold, the target may have stopped offering the option."""
        query = self._latest()
        if self._acknowledged and all(it.name != self.option.name for it in self.target.options_for(query)):
            return "not usable"
        failure = checks.unmet(query, self.option, self.gesture)
        return failure.kind if failure else None

    def _show_progress(self) -> None:
        """Replicate progress that is not time, such as a mash's, if this user leads the group."""
        progress, tick = self.progress, self._tick_seconds
        if progress.length or progress.phase != "running" or not self._takes_input():
            return
        if all(progress.fraction >= each.progress.fraction for each in self._group):
            rate = (self.option.trigger.update(progress, tick).fraction - progress.fraction) / tick
            self._tracker.show(progress.fraction, rate)

    def _ending(self) -> Ending:
        """Its outcome, or the one that it will have if its target despawns now. An instant request goes on."""
        if self.outcome is not None:
            return self.outcome, self._reason
        instant = any(it.progress.phase == "completed" and not it._acknowledged for it in self._group)
        return COMPLETED if instant and self._has_quorum() else TARGET_LOST

    def _end(self) -> None:
        """Each step is taken even if the one before raises. An `ExitStack` runs its last callback first."""
        (outcome, reason), slot = self._ending(), self._slot
        self._on_end()
        if self in self._group:
            self._group.remove(self)
        self._monitor.discard(self._check)
        with ExitStack() as steps:
            steps.callback(self._answer, UseAnswer(self.serial, outcome, reason))
            steps.callback(self._steps.notify, Step("ended", self.serial, outcome, reason))
            steps.callback(self._tell_arbiter, outcome)
            if slot is not None:
                steps.callback(self._tracker.events.end, slot.use_number)
            if self.target.present:
                self._tracker.leave(self.user)
            elif slot is not None and outcome == "completed" and self.target.owner.alive:
                self.user.set(self._used_up_field, slot.joined)

    def _takes_input(self) -> bool:
        return self.target.present and self.target.state == "active" and self._has_quorum()

    def _has_quorum(self) -> bool:
        return len(self._group) >= self._quorum

    def _latest(self) -> Query:
        """A fresh query, or the first one if the target or the pawn is gone."""
        present = self.target.present and self.pawn.actor.alive
        return self.target.query(self.user, self.pawn) if present else self.began

    def _tell_arbiter(self, outcome: Outcome) -> None:
        if self._arbiter is not None:
            self._call(self._arbiter, self._arbiter.ended, self.began, outcome)

    def _call(self, owner: object, hook: Callable[..., T], *arguments: object) -> T:
        return self.hooks.call(owner, self.target, hook, *arguments)
