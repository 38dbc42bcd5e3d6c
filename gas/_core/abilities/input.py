"""An actor's input by name: what is held, and the presses that wait for their ability to be ready."""

from __future__ import annotations

from gas._base.clock import FLICKS, Timer, to_flicks
from gas._core.abilities.grant import Grant
from gas._core.actor import Actor
from gas._core.listeners import Listeners
from gas._core.results import DONE, Result

REPEAT_GAP = FLICKS // 60
"""The least time between two repeats, which paces an ability that nothing else holds back."""


class Input:
    __slots__ = ("_not_before", "_timer", "actor", "changes", "held", "listeners", "released", "wanted")

    def __init__(self, actor: Actor) -> None:
        self.actor = actor
        self.held: dict[str, None] = {}
        self.changes = 0
        self.released: dict[str, int] = {}
        """For each input that is up, the count of `changes` at its release."""
        self.listeners = Listeners()
        self.wanted: dict[Grant, int | None] = {}
        """Grants to start when they can: until a deadline if buffered, or with None while held."""
        self._not_before: dict[Grant, int] = {}
        self._timer: Timer | None = None

    def change(self, name: str, down: bool) -> None:
        """Note a press or a release, and wake the tasks that wait for it. It starts nothing."""
        self.changes += 1
        if down:
            self.held[name] = None
            self.released.pop(name, None)
        else:
            self.held.pop(name, None)
            self.released[name] = self.changes
        self.listeners.tell(self.actor.runtime, name, name, down)

    def press(self, name: str) -> Result:
        abilities = self.actor.abilities
        # A press that a running ability takes, as in a combo, does not start that ability again.
        busy = {each.grant for each in abilities.active if each.rules.per_actor and not each.rules.retrigger}
        waiting = tuple(self.listeners)
        takers = [each._fiber.activation.grant if each._fiber else None for each in waiting]
        self.change(name, True)
        took = {grant for each, grant in zip(waiting, takers, strict=True) if not each.active}
        results = []
        for grant in abilities:
            if grant.input != name or not grant.usable:
                continue
            result = DONE if grant in busy else abilities.request(grant, by_input=True)
            results.append(result)
            rules, now = grant.rules, self.actor.runtime.clock.now
            started = bool(result) and grant not in busy
            if rules.repeat:
                self._want(grant, None, now + REPEAT_GAP if started else now)
            elif started or grant in took:
                self._forget(grant)
            elif rules.buffer:
                self._want(grant, now + to_flicks(rules.buffer), now)
        return next((result for result in results if result), results[0] if results else DONE)

    def release(self, name: str) -> Result:
        self.change(name, False)
        return DONE

    def welcome(self, grant: Grant) -> None:
        """An ability that repeats while its input is held need not have been there for the press."""
        if grant.rules.repeat and grant.input in self.held and self.actor.is_local:
            self._want(grant, None, self.actor.runtime.clock.now)

    def retry_soon(self) -> None:
        """Try once the change in progress is over, so that each try is a command with a key of its own."""
        self._wake_at(self.actor.runtime.clock.now)

    def clear(self) -> None:
        self.wanted.clear()
        self.listeners.cancel_all()
        if self._timer is not None:
            self.actor.runtime.clock.cancel(self._timer)

    def _want(self, grant: Grant, deadline: int | None, not_before: int) -> None:
        self.wanted[grant] = deadline
        self._not_before[grant] = not_before
        self.actor.abilities.wait_for_change(grant)
        self._wake_at(not_before)

    def _wake_at(self, due: int) -> None:
        clock = self.actor.runtime.clock
        if self.wanted and (self._timer is None or due < self._timer.due):
            if self._timer is not None:
                clock.cancel(self._timer)
            self._timer = clock.at(due, self._retry)

    def _forget(self, grant: Grant) -> None:
        self.wanted.pop(grant, None)
        self._not_before.pop(grant, None)

    def _retry(self, _: None) -> None:
        self._timer = None
        for grant in tuple(self.wanted):
            if grant in self.wanted:
                self.actor.runtime.call(grant.rules.name, self._try_again, grant)

    def _try_again(self, grant: Grant) -> None:
        abilities, runtime = self.actor.abilities, self.actor.runtime
        now, deadline = runtime.clock.now, self.wanted[grant]
        if not grant.usable or (grant.input not in self.held if deadline is None else now > deadline):
            return self._forget(grant)
        if now < self._not_before[grant]:
            return self._wake_at(self._not_before[grant])
        if any(each.grant is grant for each in abilities.active):
            return None
        if not abilities.request(grant, by_input=True, quiet=True):
            return None
        if deadline is not None:
            return self._forget(grant)
        self._not_before[grant] = now + REPEAT_GAP
        # A request that only the server runs is repeated when its answer comes.
        if runtime.authority or grant.rules.net in ("predicted", "local"):
            self._wake_at(now + REPEAT_GAP)
        return None
