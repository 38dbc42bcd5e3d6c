"""The owner's side of the protocol: each request, from the press to its resolution.

`send` runs the local checks, opens a `Pending`, and activates the ability `Interact`, which takes the message
to the server. At most one request is open. When the player lets go, the request moves to `released` and waits
there for its answer, so that the next can start at once.

A request is resolved by whichever comes first: an outcome in the answers field (`hear`), the rejection of its
prediction key (`hear_rejection`), its deadline (`tick`), or the end of the interactor (`close`).

What must stay true:

- Each serial gets exactly one `resolved` step. An answer that comes after it is ignored.
- A gauge never outlasts its request, though it can stop earlier.
- The end of one request is sent before the next request, even if a listener starts that one.
"""

from __future__ import annotations

import contextlib
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import gas
from abilities.interaction.act.hooks import Hooks
from abilities.interaction.request import checks
from abilities.interaction.request.buckets import Bucket
from abilities.interaction.request.messages import InputKind, Step, UseAnswer, UseInput, UseRequest
from abilities.interaction.request.reasons import OUTCOMES, GaugeStop, Outcome, Reason, legal
from abilities.interaction.tags import INPUT, InteractionTags
from abilities.interaction.target.interactable import Interactable, Option, Query
from abilities.interaction.target.options import start_deed
from abilities.interaction.target.relay import send_rejected
from abilities.interaction.trigger.gauge import Gauge
from abilities.interaction.user import UserState
from gas.scene import Scene
from gas.scene.vectors import direction


@dataclass(eq=False)
class Pending:
    """A request that has been sent and not yet resolved."""

    request: UseRequest
    query: Query
    gauge: Gauge
    deadline: float
    acknowledged: bool = False
    keys: tuple[str | None, ...] = ()
    """Its prediction keys. If the server rejects any of them, the request is rejected."""
    interrupted: bool = False
    """The client's activation of `Interact` was cancelled."""


class Requests:
    """One user's unresolved requests. At most `settings.ring` released ones are kept."""

    def __init__(self, state: UserState, on_resolved: Callable[[], object]) -> None:
        self.open: Pending | None = None
        self.released: deque[Pending] = deque()
        self._state, self._on_resolved = state, on_resolved
        self._user = state.user
        self._scene = Scene.of(self._user)
        self._statistics = state.statistics
        self._serial = 0
        self._outgoing: UseRequest | UseInput | None = None
        self.reset_bucket()

    def reset_bucket(self) -> None:
        """Start the rate limit afresh, after a change of settings or a load that may have set the clock back."""
        settings = self._state.settings
        self.bucket = Bucket(settings.requests_per_second, settings.burst)

    # Sending

    def send(self, query: Query, option: Option, gesture: str = "") -> Reason | None:
        """Ask for an option, or give the reason why nothing was sent."""
        request, now = self.draft(query, option.name, gesture), self._user.world.time
        if reason := self._refusal(query, option):
            return self.refuse(reason, query.interactable, request.serial)
        settings = self._state.settings
        pending = self.open = Pending(request, query, Gauge(query, option, settings), now + settings.timeout)
        self._statistics.requests += 1
        self._statistics.pending_serial, self._statistics.phase = request.serial, "sent"
        self._state.steps.notify(Step("predicted start", request.serial))
        if self.open is pending and not self.transmit(request):
            self._resolve(pending, "rejected", "none", "locally resolved")
            return "none"
        return None

    def refuse(self, reason: Reason, target: Interactable | None = None, serial: int | None = None) -> Reason:
        """Resolve a press for which nothing is sent."""
        reason = legal("rejected", reason)
        self._statistics.rejections[reason] += 1
        self._state.steps.notify(Step("resolved", serial or self._next_serial(), "rejected", reason))
        send_rejected(target, self._user, reason)
        return reason

    def draft(self, query: Query, option: str, gesture: str = "") -> UseRequest:
        """Build a request with the next serial."""
        pawn, epoch = self._scene.pawn(self._user), self._state.epoch
        view = (query.eye, direction(*query.view))
        return UseRequest(
            self._next_serial(), epoch, pawn.actor if pawn else None, query.target, option, gesture, *view
        )

    def transmit(self, message: UseRequest | UseInput) -> bool:
        """Activate the ability that carries a message, with no checks. True if the ability took the message."""
        self._outgoing = message
        try:
            self._user.activate(InteractionTags.INTERACT if type(message) is UseRequest else INPUT)
            return self._outgoing is not message
        finally:
            self._outgoing = None

    def feed(self, kind: InputKind) -> None:
        """Pass a press or a release to the open request's trigger, here and on the server."""
        pending = self.open
        if pending is None:
            return
        gauge = pending.gauge
        changed = kind == "end" or (gauge.press() if kind == "press" else gauge.release())
        if kind == "end" or gauge.progress.phase == "cancelled":
            self._end_early(pending, "released")
        elif changed:
            self.transmit(UseInput(pending.request.serial, kind))

    # For the abilities that carry the messages

    @property
    def ready(self) -> bool:
        """Whether `transmit` has a message waiting."""
        return self._outgoing is not None

    def take_outgoing(self) -> UseRequest | UseInput | None:
        message, self._outgoing = self._outgoing, None
        return message

    def predict(self, serial: int, keys: tuple[str | None, ...]) -> Pending | None:
        """Called in the request's prediction window, so a rejection also undoes an instant request's deed."""
        pending = self._find(serial)
        if pending is not None:
            pending.keys, option = keys, pending.gauge.option
            if pending.gauge.instant and option.runs_on == "user":
                start_deed(pending.query, option, pending.request.gesture)
        return pending

    # Answers and timeouts

    def hear(self, answer: UseAnswer) -> None:
        """Take an outcome, or the acknowledgement of a hold with the server's hold time."""
        pending = self._find(answer.serial)
        if pending is not None and answer.outcome is not None:
            self._resolve(pending, answer.outcome, answer.reason, "server resolved")
        elif pending is not None and not pending.acknowledged:
            pending.acknowledged = True
            pending.deadline = self._user.world.time + self._state.settings.timeout
            if pending is self.open:
                self._statistics.phase = "acknowledged"
            if answer.hold_time != pending.gauge.progress.length:
                self._statistics.hold_mismatches += 1
                pending.gauge.retime(answer.hold_time)

    def hear_rejection(self, rejection: gas.Rejection) -> None:
        """The reason is the protocol's, or the ability system's if the server would not start `Interact`."""
        for pending in self._all():
            if rejection.key is not None and rejection.key in pending.keys:
                ours = next((each for each in OUTCOMES if each == rejection.reason), None)
                self._resolve(
                    pending, "rejected", ours or checks.reason_for(rejection.reason), "server resolved"
                )

    def tick(self, seconds: float) -> None:
        now = self._user.world.time
        if self.open is not None:
            self._advance(self.open, seconds, now)
        for pending in self._all():
            if now >= pending.deadline:
                self._give_up(pending, "timeout")

    def close(self) -> None:
        """Resolve every request. The user is gone or can no longer interact, so no answer will arrive."""
        for pending in self._all():
            self._give_up(pending, "interactor lost")

    def _advance(self, pending: Pending, seconds: float, now: float) -> None:
        gauge = pending.gauge
        gauge.update(seconds)
        if pending.acknowledged and (gauge.running or gauge.waiting):
            pending.deadline = now + self._state.settings.timeout
        if pending.interrupted:
            self._end_early(pending, "predicted cancel")
        elif not pending.query.target.in_view and not gauge.instant:
            self._end_early(pending, "retracted", "lost")
        elif gauge.progress.phase == "cancelled":
            self._end_early(pending, "released")
        elif gauge.showing and (stop_reason := gauge.stop_reason(self._scene.pawn(self._user))):
            self._hide(pending, stop_reason)

    def _end_early(self, pending: Pending, stop: GaugeStop, kind: InputKind = "end") -> None:
        """Stop the gauge, ask the server to end the request, and go on waiting for its answer."""
        self._forget(pending)
        self.released.append(pending)
        # A listener's next request must not overtake the end of this one.
        with self._scene.part(Hooks).step():
            self._hide(pending, stop)
            self.transmit(UseInput(pending.request.serial, kind))
        if len(self.released) > self._state.settings.ring:
            self._give_up(self.released[0], "timeout")

    def _give_up(self, pending: Pending, reason: Reason) -> None:
        """Resolve a request without the server's answer."""
        still_held = pending is self.open and not pending.gauge.instant
        outcome: Outcome = "cancelled" if pending.acknowledged else "rejected"
        with self._scene.part(Hooks).step():
            self._resolve(pending, outcome, reason, "locally resolved")
            if still_held:
                self.transmit(UseInput(pending.request.serial, "end"))

    def _resolve(self, pending: Pending, outcome: Outcome, reason: Reason, stop: GaugeStop) -> None:
        if pending not in self._all():
            return
        self._forget(pending)
        self._statistics.latency = self._user.world.time - pending.gauge.started
        if outcome == "rejected":
            self._statistics.rejections[reason] += 1
        self._hide(pending, stop)
        self._state.steps.notify(Step("resolved", pending.request.serial, outcome, reason))
        sent_by_server = stop == "server resolved" and self._user.is_authority
        if outcome == "rejected" and not sent_by_server:
            send_rejected(pending.query.interactable, self._user, reason)
        self._on_resolved()

    def _hide(self, pending: Pending, stop: GaugeStop) -> None:
        if pending.gauge.showing:
            pending.gauge.showing = False
            self._state.steps.notify(Step("predicted end", pending.request.serial, stop=stop))

    def _forget(self, pending: Pending) -> None:
        with contextlib.suppress(ValueError):
            self.released.remove(pending)
        if pending is self.open:
            self.open = None
            self._statistics.pending_serial, self._statistics.phase = None, "idle"

    def _refusal(self, query: Query, option: Option) -> Reason | None:
        user = self._user
        if not user.alive or self._scene.pawn(user) is None:
            return "not replicated"
        if self.open is not None:
            return "request pending"
        if failure := checks.blocked(query, option, self._state.settings):
            return failure.kind
        # No message is waiting yet, so `Interact.can_activate` says no. That check is the last, so ignore it.
        refusal = user.can_activate(InteractionTags.INTERACT).reason
        if refusal not in (None, "can_activate", "not_granted"):
            return checks.reason_for(refusal)
        return None if self.bucket.take(user.world.time) else "throttled"

    def _next_serial(self) -> int:
        # A restarted client must not take the last one's answers for its own.
        self._serial = max([self._serial, *(it.serial for it in self._user[self._state.answers_field])]) + 1
        return self._serial

    def _find(self, serial: int) -> Pending | None:
        return next((each for each in self._all() if each.request.serial == serial), None)

    def _all(self) -> list[Pending]:
        return [*self.released, self.open] if self.open else [*self.released]
