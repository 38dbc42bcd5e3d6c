"""One request on the server, from the moment that it is admitted to its one answer."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from abilities.interaction.act import deeds
from abilities.interaction.act.arbiters import Arbiter
from abilities.interaction.act.behaviors import Behavior, watches
from abilities.interaction.act.hooks import Hooks, log
from abilities.interaction.request import checks
from abilities.interaction.request.buckets import Bucket
from abilities.interaction.request.messages import InputKind, Step, UseAnswer, UseRequest
from abilities.interaction.request.reasons import Outcome, Reason, legal
from abilities.interaction.request.watch import Vigil, Watch
from abilities.interaction.tags import TargetEvents
from abilities.interaction.target.interactable import ledger_of
from abilities.interaction.target.options import Option, after_press, first_progress
from abilities.interaction.target.query import Query
from abilities.interaction.trigger.triggers import ROUNDING, Automatic, Hold, Hover, Progress
from gas.scene import Pawn

if TYPE_CHECKING:
    from abilities.interaction.request.server import Judge

T = TypeVar("T")


class Session:
    """The users of one target work together: they share its progress, and complete as one."""

    behavior: Behavior

    def __init__(self, judge: Judge, request: UseRequest, pawn: Pawn, query: Query, option: Option) -> None:
        self.judge = judge
        self.settings = settings = judge.parts.settings
        self.serial, self.gesture = request.serial, request.gesture
        self.user, self.pawn, self.target = query.user, pawn, query.interactable
        self.began, self.option = query, option
        self.progress = Progress()
        self.outcome: Outcome | None = None
        self.hooks = judge.scene.part(Hooks)
        self._ledger = ledger_of(self.target)
        self._arbiter: Arbiter | None = None
        self._presses = Bucket(settings.presses_per_second, settings.burst)
        self._quorum = self.target.settings.quorum
        self._watch = Watch(query, pawn, settings, judge.turn)
        self._vigil = judge.scene.part(Vigil).sessions
        self._fault: Reason | None = None
        self._watched = self._acknowledged = False
        self._paused_for = 0.0
        """How much of a sleep its target has spent paused."""

    def consult(self) -> Reason | None:
        """The last two checks, which are the game's own: the arbiter, and then the behavior."""
        target, query = self.target, self.began
        if len(target.arbiters) > 1:
            log.warning("%s is misconfigured: it has %d arbiters", target.owner.name, len(target.arbiters))
            return "arbiter denied"
        for arbiter in target.arbiters:
            if not self._call(arbiter, arbiter.allows, query):
                return "arbiter denied"
            self._arbiter = arbiter
        behavior, willing = target.behavior, False
        try:
            if behavior is not None:
                self.behavior, self._watched = behavior, watches(behavior, target)
                hold_time = self._call(behavior, behavior.hold_time, query, self.option)
                self.progress = first_progress(self.option, hold_time)
                willing = self._call(behavior, behavior.begin, query, self.option)
        finally:
            if not willing:
                self._tell_arbiter("rejected")
        return None if willing else "no behavior" if behavior is None else "behavior refused"

    def begin(self) -> None:
        target, hold_time = self.target, self.progress.length
        self.progress = self.progress._replace(elapsed=self._ledger.elapsed) if hold_time else self.progress
        self._ledger.sessions.append(self)
        if target.present:
            self._ledger.join(self.user, self.option.name, hold_time)
        self.judge.parts.steps.tell(Step("began", self.serial))
        self._ledger.herald.tell(TargetEvents.STARTED, self.user, self.option.name)
        if self.outcome is None and self.progress.phase == "completed" and self._has_quorum():
            self._complete()
        elif self.outcome is None:
            self._acknowledged = True
            self.judge.parts.steps.tell(Step("acknowledged", self.serial))
            self.judge.answer(UseAnswer(self.serial, None, hold_time=hold_time))
            self._show_progress()
            if self.sleeps and self.outcome is None:
                self._vigil.append(self)

    @property
    def sleeps(self) -> bool:
        """Whether only time can advance it, and no code of the game's has to run meanwhile."""
        return (
            type(self.option.trigger) in (Hold, Hover, Automatic) and self._quorum == 1 and not self._watched
        )

    @property
    def seconds_left(self) -> float:
        """If it sleeps, the least that it has yet to take, in whole ticks."""
        tick, left = self.judge.scene.tick, self.progress.length - self.progress.elapsed
        return max(1, math.ceil((left - ROUNDING) / tick)) * tick

    def check(self) -> None:
        """On each tick of its sleep."""
        if self.outcome is not None:
            return
        if reason := self._watch.fault():
            with self.hooks.step():
                self.cancel(reason)
        elif self._watch.paused:
            self._paused_for += self.judge.scene.tick

    def tick(self, seconds: float) -> bool:
        """Check and advance. It can run on every tick, so it only says whether `follow_up` is due."""
        self._fault = self._watch.fault()
        if self._fault is not None:
            return True
        if self.sleeps:
            seconds, self._paused_for = max(0, seconds - self._paused_for), 0
        elif self._watch.paused:
            return False
        if not self._has_quorum():
            self.progress = first_progress(self.option, self.progress.length)
            return False
        if self.progress.phase == "running":
            self.progress = self.option.trigger.update(self.progress, seconds)
        return not self._watch.paused and (self._watched or self.progress.phase != "running")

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
        if kind == "end":
            self.cancel("released")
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
            self.outcome, reason = "cancelled", legal("cancelled", reason)
            try:
                self._call(self.behavior, self.behavior.cancel, self.began, reason)
            finally:
                self._end(reason)

    def _complete(self) -> None:
        target = self.target
        for each in tuple(self._ledger.sessions):
            if target.present and (reason := each._last_check()):
                each.cancel(reason)
        if self.outcome is not None or not self._has_quorum():
            return
        crew = tuple(self._ledger.sessions)
        for each in crew:
            each.outcome = "completed"
        rest = 0.0
        try:  # whatever a deed does, even to its own user, the slots are freed and everyone is answered
            for each in crew:
                deeds.start(each._latest(), each.option, each.gesture)
            rest = self._call(self.behavior, self.behavior.complete, self._latest(), self.option)
        finally:
            if target.present:
                self._ledger.finish_cycle(self.user, rest)
            for each in crew:
                each._end("none")
        if target.present:
            target.used()

    def _last_check(self) -> Reason | None:
        """Just before the deed. While she held, the target may have stopped offering her the option."""
        query = self._latest()
        if self._acknowledged and all(it.name != self.option.name for it in self.target.options_for(query)):
            return "not usable"
        failure = checks.unmet(query, self.option, self.gesture)
        return failure.kind if failure else None

    def _show_progress(self) -> None:
        """Progress that is not time, such as a mash's, is shown as where it stands and how it is drifting."""
        progress, tick = self.progress, self.judge.scene.tick
        if progress.length or progress.phase != "running" or not self._takes_input():
            return
        if all(progress.fraction >= each.progress.fraction for each in self._ledger.sessions):
            rate = (self.option.trigger.update(progress, tick).fraction - progress.fraction) / tick
            self._ledger.show(progress.fraction, rate)

    def _end(self, reason: Reason) -> None:
        target, outcome = self.target, self.outcome
        assert outcome is not None
        self.judge.session = None
        for running in (self._ledger.sessions, self._vigil):
            if self in running:
                running.remove(self)
        try:
            if target.present:
                self._ledger.leave(self.user)
            told = TargetEvents.COMPLETED if outcome == "completed" else TargetEvents.CANCELLED
            self._ledger.herald.tell(told, self.user, reason)
            self._ledger.herald.tell(TargetEvents.STOPPED, self.user, reason)
            self._tell_arbiter(outcome)
        finally:
            self.judge.parts.steps.tell(Step("ended", self.serial, outcome, reason))
            self.judge.answer(UseAnswer(self.serial, outcome, reason))

    def _takes_input(self) -> bool:
        return self.target.present and self.target.state == "active" and self._has_quorum()

    def _has_quorum(self) -> bool:
        return len(self._ledger.sessions) >= self._quorum

    def _latest(self) -> Query:
        present = self.target.present and self.pawn.actor.alive
        return self.target.query(self.user, self.pawn) if present else self.began

    def _tell_arbiter(self, outcome: Outcome) -> None:
        if self._arbiter is not None:
            self._call(self._arbiter, self._arbiter.ended, self.began, outcome)

    def _call(self, owner: object, hook: Callable[..., T], *arguments: object) -> T:
        return self.hooks.call(owner, self.target, hook, *arguments)
