"""The server's side of the protocol: which of a user's requests may begin.

`admit` runs the checks, cheapest first, and gives a `Session` or a reason. Nothing in a request is trusted:
range and sight use the server's own pawn, and the claimed origin and direction only feed statistics.

What must stay true:

- A user has at most one session.
- Serials rise within an epoch, so a repeated request cannot act twice.
- Rate limits use the time on the owner's timeline, so jitter cannot make an honest client look like a flood.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable

from abilities.interaction.act.grants import Grants
from abilities.interaction.act.hooks import log
from abilities.interaction.profiling import timed
from abilities.interaction.request import checks
from abilities.interaction.request.buckets import Bucket
from abilities.interaction.request.messages import Step, UseAnswer, UseInput, UseRequest
from abilities.interaction.request.reasons import Reason, legal
from abilities.interaction.request.session import Session
from abilities.interaction.target.interactable import Interactable, Option
from abilities.interaction.target.options import offered
from abilities.interaction.target.relay import send_rejected
from abilities.interaction.user import UserState
from gas.scene import Pawn, Scene
from gas.scene.vectors import direction, dot, unit


class _TickOffsets:
    """Numbers a server's users, so that their periodic work falls on different ticks."""

    recorded_as = "abilities.interaction.request.server:_Turns"

    def __init__(self, scene: Scene) -> None:
        self.numbers = itertools.count()


class RequestValidator:
    """Admits or rejects one user's requests, and delivers the answers."""

    def __init__(self, state: UserState, answer_locally: Callable[[UseAnswer], object]) -> None:
        self._state, self._answer_locally = state, answer_locally
        self.user = state.user
        self.scene = Scene.of(self.user)
        self.statistics = state.statistics
        self.grants = Grants(state)
        self.session: Session | None = None
        self.tick_offset = next(self.scene.part(_TickOffsets).numbers)
        self._last_serial = 0
        self.reset_bucket()

    def reset_bucket(self) -> None:
        """Start the rate limit afresh, after a change of settings or a load that may have set the clock back."""
        settings = self._state.settings
        self.bucket = Bucket(settings.requests_per_second * settings.slack, settings.burst * settings.slack)

    def new_epoch(self) -> None:
        """The user's pawn or connection has changed, so requests that were made before are stale."""
        self._last_serial = 0
        self.user.set(self._state.epoch_field, self._state.epoch + 1)

    @timed("validate")
    def admit(self, request: UseRequest, now: float) -> Session | Reason | None:
        """A session that is ready to begin, the reason why not, or None for a request that gets no answer."""
        thing = request.pawn and self.scene.thing(request.pawn)
        if isinstance(thing, Pawn) and thing.controller not in (None, self.user):
            self.statistics.dropped += 1
            return None
        self.statistics.server_requests += 1
        self._state.steps.notify(Step("validate", request.serial))
        verdict = self._validate(request, now)
        if isinstance(verdict, Session):
            self.session = verdict
            return verdict
        reason = legal("rejected", verdict)
        self.statistics.server_rejections[reason] += 1
        self._state.steps.notify(Step("rejected", request.serial, "rejected", reason))
        send_rejected(request.target.attributes(Interactable) if request.target else None, self.user, reason)
        return reason

    def hear(self, given: UseInput, now: float) -> None:
        """Pass a press, a release or an end to the session that it is for."""
        if given.kind in ("end", "lost"):
            self._within_rate(now)  # it is counted, and still obeyed: letting go is always safe
        if self.session is not None and self.session.serial == given.serial:
            self.session.feed(given.kind, now)

    def _answer(self, answer: UseAnswer) -> None:
        """Write to the owner-only field, which keeps an answer for each request that can still be waiting."""
        state = self._state
        if self.user.alive:
            earlier = [each for each in self.user[state.answers_field] if each.serial != answer.serial]
            self.user.set(state.answers_field, (*earlier[-state.settings.ring :], answer))
        if self.user.is_local:
            self._answer_locally(answer)  # directly, since a despawned user has no field listener

    def _validate(self, request: UseRequest, now: float) -> Session | Reason:
        """Cheapest first. The manual lists this order."""
        user, settings = self.user, self._state.settings
        if not self._within_rate(now):
            return "throttled"
        if request.serial <= 0:
            user.disconnect(f"an interaction with the serial {request.serial}")
            return "stale serial"
        if request.epoch != self._state.epoch or request.serial <= self._last_serial:
            return "stale serial"
        self._last_serial = request.serial
        if self.session is not None:
            return "request pending"
        pawn = self.scene.pawn(user)
        if pawn is None or pawn.actor is not request.pawn:
            return "interactor lost"
        self._measure_divergence(request, pawn)

        target = request.target.attributes(Interactable) if request.target else None
        if target is None or self.scene.thing(target.owner) in (None, pawn):
            return "invalid target"
        if failure := checks.closed(target):
            return failure.kind
        query = target.query(user, pawn)
        option = next((each for each in offered(query) if each.name == request.option), None)
        # If another user has just changed the options, say `occupied` rather than `not usable`.
        asked = option or Option(request.option)
        if failure := checks.unavailable(target, user, asked) or checks.gated(target, user):
            return failure.kind
        if option is None or request.gesture not in (option.trigger.gestures or ("",)):
            return "not usable"
        tolerance = checks.tolerance(target, settings)
        if failure := checks.out_of_range(query, tolerance) or checks.out_of_sight(query, settings):
            return failure.kind
        self.grants.ensure(query, option)
        if failure := checks.unmet(query, option, request.gesture):
            return failure.kind
        session = Session(
            self._state,
            request,
            pawn,
            query,
            option,
            self.tick_offset,
            answer=self._answer,
            on_end=self._forget_session,
        )
        return session.ask_hooks() or session

    def _forget_session(self) -> None:
        self.session = None

    def _within_rate(self, now: float) -> bool:
        if self.bucket.take(now):
            return True
        self.statistics.violations += 1
        if self.statistics.violations == self._state.settings.warn_at:
            log.warning("%s has been throttled %d times", self.user.name, self.statistics.violations)
        return False

    def _measure_divergence(self, request: UseRequest, pawn: Pawn) -> None:
        cosine = dot(unit(request.direction), direction(*pawn.view))
        self.statistics.origin_divergence = math.dist(request.origin, pawn.eye)
        self.statistics.direction_divergence = math.degrees(math.acos(max(-1, min(1, cosine))))
