"""On the server, pairing a player's keys with the later windows of the player's abilities.

Both copies of an ability count the windows that they open. The client sends a key with its activation and that
count, the *ordinal*. Either the key or the server's window can come first:

| First | It waits in | Until | If the other does not come in time |
|---|---|---|---|
| The key | `early` | The window opens | The key is rejected as `no_window` |
| The window | `_waiting` | The key comes | The window runs with no key, and that key is rejected as `late` |

It must keep these true:

- Missing keys delay an activation by at most one round trip plus `key_wait` in total, however many windows it has.
- A window that needs the owner's data has no timeout, as the player may take any time to aim.
- Every key that is offered is accepted or turned down, also when its activation ends first.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from gas._base.clock import FLICKS, Timer, to_flicks
from gas._base.errors import DataError
from gas._core.abilities.activation import Activation
from gas._core.abilities.grant import Grant
from gas._core.abilities.windows import OpenWindow
from gas._core.actor import Actor
from gas._core.keys import Label
from gas._prediction import messages
from gas._prediction.limits import Limits
from gas._prediction.messages import DROPPED
from gas._prediction.server.key import KeyLedger, ServerKey
from gas._prediction.server.pace import Pace

Place: TypeAlias = tuple[Activation, int]
"""An activation, and the ordinal of one of its windows."""
_TOLERATED_LEAD = FLICKS // 20


class _Waiting(NamedTuple):
    window: OpenWindow
    since: int
    timeout: Timer | None


class _Early(NamedTuple):
    """A key that has waited too long is rejected, but stays, so that its window does not wait for it."""

    key: ServerKey
    data: object
    stamp: int
    timeout: Timer
    is_stray: bool
    """Whether it is no answer to a wait for data: a press opened it, or it came late with none. See `_skip_stray`."""


class WindowMatcher:
    def __init__(self, ledger: KeyLedger, pace: Pace, limits: Limits) -> None:
        self.early: dict[Place, _Early] = {}
        self.late_by: dict[Activation, int] = {}
        """An activation that started late stays behind its owner's copy, so its keys must wait longer."""
        self.unanswered: dict[Grant, Activation] = {}
        """Those that a lost connection has left without the owner's data, which cancels them."""
        self._ledger = ledger
        self._clock = ledger.runtime.clock
        self._limits = limits
        self._pace = pace
        self._waiting: dict[Place, _Waiting] = {}
        self._passed: dict[Activation, int] = {}
        """The last ordinal that each activation has run."""
        self._abandoned: set[Activation] = set()
        self._interrupted: set[Activation] = set()
        """Those that were running when the connection was lost."""

    def open(self, window: OpenWindow) -> ServerKey | None:
        activation = window.activation
        if activation.body.debt is None and not window.expects_data:
            self._skip_missed(window)
        while (
            (early := self.early.get((activation, window.ordinal))) and early.is_stray and window.expects_data
        ):
            self._clock.cancel(self.early.pop((activation, window.ordinal)).timeout)
            self._skip_stray(window, early.key)
        place = (activation, window.ordinal)
        if place not in self.early:
            self._take_from_queue(place)
        if place in self.early:
            key, window.data, stamp, timeout, _ = self.early.pop(place)
            self._clock.cancel(timeout)
            self._report_lead(place, stamp)
            return self._enter(window, key)
        # Time already spent waiting counts against the timeout, or withholding keys would slow a channel.
        patience = self._bound() - (activation.body.debt or 0)
        if (
            activation in self._abandoned
            or self._ledger.is_away
            or (patience <= 0 and not window.expects_data)
        ):
            return self._enter(window, None)
        timer = None if window.expects_data else self._after(patience, self._run_keyless, place)
        self._waiting[place] = _Waiting(window, activation.clock.elapsed, timer)
        return None

    def forget(self, window: OpenWindow) -> None:
        waiting = self._waiting.pop((window.activation, window.ordinal), None)
        if waiting is not None and waiting.timeout is not None:
            self._clock.cancel(waiting.timeout)

    def offer(self, actor: Actor, command: messages.Window, stamp: int) -> None:
        ledger, activation = self._ledger, _find(actor, command)
        key = ServerKey(ledger, command.key, actor, ledger.ability_in(command))
        key.seen = command.seen or None
        if activation is None:
            return ledger.turn_down(key, "not_active")
        place = (activation, command.ordinal)
        passed = place not in self._waiting and command.ordinal <= self._passed.get(activation, 0)
        crowded = place not in self._waiting and len(self.early) >= self._limits.open_keys
        if passed or crowded or place in self.early:
            return ledger.turn_down(key, "late" if passed else "no_window")
        try:
            data = self._ledger.codec.decode(command.data)
        except DataError as error:
            ledger.turn_down(key, "bad_data", str(error))
            data = None
        is_press = type(data) is str and not command.seen
        is_stray = is_press or (command.data is None and not command.seen and stamp < ledger.clock.now)
        if is_press:
            self._skip_to_press(place, str(data))
        if place in self._waiting and is_stray and self._waiting[place].window.expects_data:
            waiting = self._waiting.pop(place)
            self._skip_stray(waiting.window, key)
            self._waiting[activation, waiting.window.ordinal] = waiting
            return None
        window = self._waiting[place].window if place in self._waiting else None
        if window is not None and not (is_press and window.data is None and window.is_latest):
            return self._open_late(place, key, data)
        patience = self._bound() + self.late_by.get(activation, 0)
        self.early[place] = _Early(key, data, stamp, self._after(patience, self._give_up, key), is_stray)
        if window is not None:
            # A timeout has won here where a press won on the client. This window runs with no key and is not
            # counted, so that the ability's next wait for that input finds the press.
            activation.body.windows -= 1
            self._run_keyless(place)
        return None

    def early_press(self, activation: Activation) -> str | None:
        early = self.early.get((activation, activation.body.windows + 1))
        is_press = early is not None and early.key.state == "open" and early.key.seen is None
        return early.data if early and is_press and type(early.data) is str else None

    def abandon(self, actor: Actor, command: messages.Abandon) -> None:
        activation = _find(actor, command)
        if activation is not None:
            self._abandoned.add(activation)
            for place in [place for place in self._waiting if place[0] is activation]:
                self._run_keyless(place)

    def drop(self, actors: list[Actor]) -> None:
        """No key will come for a while, and the client's copies may or may not be there when one can."""
        self._interrupted.update(run for actor in actors for run in actor.abilities.active)
        for place, (key, _, _, timeout, _) in tuple(self.early.items()):
            del self.early[place]
            self._clock.cancel(timeout)
            self._ledger.turn_down(key, DROPPED)
        for place in tuple(self._waiting):
            self._run_keyless(place)
        self._abandoned.clear()

    def note(self, remark: messages.Remark) -> None:
        for early in self.early.values():
            if early.key.id == remark.under:
                early.key.note(remark)

    def allow_for(self, skipped: int) -> None:
        """The timeline has skipped forward, which leaves each running ability that far behind its client's copy."""
        self.late_by = {activation: late + skipped for activation, late in self.late_by.items()}

    def close(self, activation: Activation) -> None:
        self._passed.pop(activation, None)
        self.late_by.pop(activation, None)
        self._abandoned.discard(activation)
        self._interrupted.discard(activation)
        for place in [place for place in self.early if place[0] is activation]:
            key, _, _, timeout, _ = self.early.pop(place)
            self._clock.cancel(timeout)
            self._ledger.turn_down(key, "not_active")

    def _report_lead(self, place: Place, stamp: int) -> None:
        """A loop that began late may not run fast, so it would stay late. The client's copy pauses instead."""
        activation, ordinal = place
        if ordinal > 1 and activation.body.debt is not None and activation.clock is self._ledger.clock:
            lead = activation.clock.now - activation.body.debt - stamp
            if lead > _TOLERATED_LEAD:
                self._ledger.notify(messages.Ahead(activation.actor, activation.id, ordinal, lead))

    def _skip_missed(self, window: OpenWindow) -> None:
        """If a key has given up waiting, the client opened a window that the server never did. Skip its ordinal."""
        activation = window.activation
        while (stale := self.early.get((activation, window.ordinal))) and stale.key.state != "open":
            del self.early[activation, window.ordinal]
            window.ordinal = activation.body.windows = activation.body.windows + 1

    def _skip_stray(self, window: OpenWindow, key: ServerKey) -> None:
        """In a stall, a timeout can win here where an input won on the client, which then opened one window more.

        That key is not the answer that this window waits for, so the window takes the next ordinal.
        """
        self._ledger.turn_down(key, "late")
        window.ordinal = window.activation.body.windows = window.activation.body.windows + 1

    def _skip_to_press(self, place: Place, input: str) -> None:
        """If this press has just opened a window of a lower ordinal, the client's keys in between were lost."""
        activation, ordinal = place
        latest = (activation, activation.body.windows)
        is_ahead = 0 < ordinal - latest[1] <= self._limits.open_keys
        if is_ahead and latest in self._waiting and self._waiting[latest].window.data == input:
            self._waiting[place] = waiting = self._waiting.pop(latest)
            waiting.window.ordinal = activation.body.windows = ordinal

    def _take_from_queue(self, place: Place) -> None:
        (activation, ordinal), actor = place, place[0].actor
        command = self._ledger.take_due(
            messages.Window,
            lambda it: (it.actor, it.ordinal) == (actor.id, ordinal) and _find(actor, it) is activation,
        )
        if command is not None:
            self.offer(actor, command, self._ledger.clock.now)

    def _bound(self) -> int:
        return self._pace.usual + to_flicks(self._limits.key_wait)

    def _after(self, flicks: int, action: Callable[[Any], None], argument: object) -> Timer:
        return self._clock.at(self._clock.now + flicks, action, argument)

    def _give_up(self, key: ServerKey) -> None:
        self._ledger.turn_down(key, "no_window")

    def _run_keyless(self, place: Place) -> None:
        if place in self._waiting:
            self._open_late(place, None, None)

    def _open_late(self, place: Place, key: ServerKey | None, data: object) -> None:
        (window, since, _), activation = self._waiting[place], place[0]
        self.forget(window)
        if not window.expects_data:
            activation.body.debt = (activation.body.debt or 0) + activation.clock.elapsed - since
        window.data = data
        window.open_late(self._enter(window, key))

    def _enter(self, window: OpenWindow, key: ServerKey | None) -> ServerKey:
        activation, ordinal, ledger = window.activation, window.ordinal, self._ledger
        if key is None and window.expects_data and (ledger.is_away or activation in self._interrupted):
            self.unanswered[activation.grant] = activation
        self._passed[activation] = max(ordinal, self._passed.get(activation, 0))
        if key is None and activation not in self._abandoned:
            ledger.notify(messages.RanKeyless(activation.actor, activation.id, ordinal))
        if key is None or key.state != "open":
            key = ServerKey(ledger, 0, activation.actor, activation.grant.ability)
        else:
            ledger.accept(key)
        key.owner, key.label = activation, Label(*activation.id, ordinal)
        return key


def _find(actor: Actor, command: messages.Window | messages.Abandon) -> Activation | None:
    named = (command.origin, command.ability, command.occurrence)
    running = (each for each in actor.abilities.active if each.mirrored)
    return next(
        (each for each in running if (each.id.key, each.rules.name, each.id.occurrence) == named), None
    )
