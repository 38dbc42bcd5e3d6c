"""On the server, pairing a player's keys with the later windows of the player's abilities.

Both copies of an ability count the windows that they open. The client sends a key with its activation and that
count, the *ordinal*. Either the key or the server's window can come first:

| First | It waits in | Until | If the other does not come in time |
|---|---|---|---|
| The key | `early` | The window opens | The key is rejected as `no_window` |
| The window | `_waiting` | The key comes | The window runs with no key, and that key is rejected as `late` |

A window that a press opens is not counted, since one copy often hears a press that the other does not. Its key has a
negative ordinal and names the input, and is paired with the activation's next window for that input. If the server's
copy was not listening, as when a timeout has just won there, the key stands for the press.

It must keep these true:

- Missing keys delay an activation by at most one round trip plus `key_wait` in total, however many windows it has.
- A window that needs the owner's data has no timeout, as the player may take any time to aim.
- Every key that is offered is accepted or turned down, also when its activation ends first.
"""

from __future__ import annotations

import math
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
    """Whether it came late, from a window that asks the owner for nothing. See `_skip_stray`."""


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
        self._last_keyless_press: dict[Activation, int] = {}
        """By its actor's count of input changes. If that press's key comes after all, it is no second press."""
        self._abandoned: dict[Activation, float] = {}
        """The ordinal up to which no key will come. It is infinite if the client's copy is over."""
        self._interrupted: set[Activation] = set()
        """Those that were running when the connection was lost."""

    def open(self, window: OpenWindow) -> ServerKey | None:
        activation = window.activation
        if window.pressed is None:
            self._skip_unpaired(window)
        if self._key_for(window) is None:
            self._take_from_queue(window)
        if (place := self._key_for(window)) is not None:
            key, window.data, stamp, timeout, _ = self.early.pop(place)
            window.ordinal, window.is_answered = place[1], True
            self._clock.cancel(timeout)
            self._report_lead(place, stamp)
            return self._enter(window, key)
        # Time already spent waiting counts against the timeout, or withholding keys would slow a channel.
        patience = self._bound() - (activation.body.debt or 0)
        is_overtaken = patience <= 0 or bool(self.early and self.early_presses(activation))
        if self._is_abandoned(window) or self._ledger.is_away or (is_overtaken and window.is_plain):
            return self._enter(window, None)
        place = (activation, window.ordinal)
        timer = None if window.expects_data else self._after(max(0, patience), self._run_keyless, place)
        self._waiting[place] = _Waiting(window, activation.clock.elapsed, timer)
        return None

    def forget(self, window: OpenWindow) -> None:
        waiting = self._waiting.pop((window.activation, window.ordinal), None)
        if waiting is not None and waiting.timeout is not None:
            self._clock.cancel(waiting.timeout)

    def offer(self, actor: Actor, command: messages.Window, stamp: int) -> None:
        """Take in a key. A press that the ability has yet to hear means that it is behind, so it stops waiting."""
        place = self._receive(actor, command, stamp)
        if place is not None and command.ordinal < 0:
            self._release(lambda it: it.activation is place[0] and it.is_plain)

    def early_presses(self, activation: Activation) -> dict[Place, object]:
        return {at: it.data for at, it in self.early.items() if at[0] is activation and at[1] < 0}

    def before_input(self, actor: Actor) -> None:
        """A press's key comes right after it. So if more input comes first, the owner's copy did not take the press."""
        self._release(lambda it: it.activation.actor is actor and it.pressed is not None)

    def _receive(self, actor: Actor, command: messages.Window, stamp: int) -> Place | None:
        """Open the key's window, turn the key down, or else keep it and give its place in `early`."""
        ledger, activation = self._ledger, _find(actor, command)
        key = ServerKey(ledger, command.key, actor, ledger.ability_in(command))
        key.seen = command.seen or None
        if activation is None:
            ledger.turn_down(key, "not_active")
            return None
        place = (activation, command.ordinal)
        window = next((it.window for it in self._waiting.values() if _is_for(it.window, command)), None)
        if command.ordinal < 0:
            passed = self._last_keyless_press.get(activation) == actor.abilities.input.changes
        else:
            passed = command.ordinal <= self._passed.get(activation, 0)
        if place in self.early or (window is None and (passed or len(self.early) >= self._limits.open_keys)):
            ledger.turn_down(key, "late" if passed and window is None else "no_window")
            return None
        try:
            data = self._ledger.codec.decode(command.data)
        except DataError as error:
            ledger.turn_down(key, "bad_data", str(error))
            data = None
        is_stray = command.data is None and not command.seen and stamp < ledger.clock.now
        if window is None:
            patience = self._bound() + self.late_by.get(activation, 0)
            self.early[place] = _Early(
                key, data, stamp, self._after(patience, self._give_up, place), is_stray
            )
            return place
        if is_stray and window.expects_data:
            waiting = self._waiting.pop(place)
            self._skip_stray(window, key)
            self._waiting[activation, window.ordinal] = waiting
        else:
            self._open_late((activation, window.ordinal), key, data, command.ordinal)
        return None

    def abandon(self, actor: Actor, command: messages.Abandon) -> None:
        activation = _find(actor, command)
        if activation is not None:
            self._abandoned[activation] = command.until or math.inf
            self._release(self._is_abandoned)

    def drop(self, actors: list[Actor]) -> None:
        """No key will come for a while, and the client's copies may or may not be there when one can."""
        self._interrupted.update(run for actor in actors for run in actor.abilities.active)
        for place, (key, _, _, timeout, _) in tuple(self.early.items()):
            del self.early[place]
            self._clock.cancel(timeout)
            self._ledger.turn_down(key, DROPPED)
        self._release(lambda _: True)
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
        self._last_keyless_press.pop(activation, None)
        self.late_by.pop(activation, None)
        self._abandoned.pop(activation, None)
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

    def _skip_unpaired(self, window: OpenWindow) -> None:
        """Pass over the ordinals of windows that the client opened and the server never did.

        After a wait for something other than time, a key that has given up waiting is of such a window.
        """
        activation = window.activation
        while early := self.early.get((activation, window.ordinal)):
            is_missed = activation.body.debt is None and early.key.state != "open"
            if not (is_missed or (early.is_stray and window.expects_data)):
                break
            self._clock.cancel(self.early.pop((activation, window.ordinal)).timeout)
            self._skip_stray(window, early.key)

    def _skip_stray(self, window: OpenWindow, key: ServerKey) -> None:
        """In a stall, a timeout can win here where a release won on the client, which then opened one window more.

        That key is not the answer that this window waits for, so the window takes the next ordinal.
        """
        self._ledger.turn_down(key, "late")
        window.ordinal = window.activation.body.windows = window.activation.body.windows + 1

    def _is_abandoned(self, window: OpenWindow) -> bool:
        until = self._abandoned.get(window.activation, 0)
        return until == math.inf or 0 < window.ordinal <= until

    def _key_for(self, window: OpenWindow) -> Place | None:
        """Where in `early` its key is, if that has come."""
        if window.pressed is None:
            place = (window.activation, window.ordinal)
            return place if place in self.early else None
        presses = self.early_presses(window.activation)
        return next((place for place, input in presses.items() if input == window.pressed), None)

    def _take_from_queue(self, window: OpenWindow) -> None:
        if command := self._ledger.take_due(messages.Window, lambda it: _is_for(window, it)):
            self._receive(window.activation.actor, command, self._ledger.clock.now)

    def _bound(self) -> int:
        return self._pace.usual + to_flicks(self._limits.key_wait)

    def _after(self, flicks: int, action: Callable[[Any], None], argument: object) -> Timer:
        return self._clock.at(self._clock.now + flicks, action, argument)

    def _give_up(self, place: Place) -> None:
        self._ledger.turn_down(self.early[place].key, "no_window")
        if place[1] < 0:  # a press has no window of its own to wait for
            del self.early[place]

    def _release(self, is_chosen: Callable[[OpenWindow], bool]) -> None:
        for place in [place for place, it in self._waiting.items() if is_chosen(it.window)]:
            self._run_keyless(place)

    def _run_keyless(self, place: Place) -> None:
        if place in self._waiting:
            self._open_late(place, None, None, place[1])

    def _open_late(self, place: Place, key: ServerKey | None, data: object, ordinal: int) -> None:
        (window, since, _), activation = self._waiting[place], place[0]
        self.forget(window)
        if not window.expects_data:
            activation.body.debt = (activation.body.debt or 0) + activation.clock.elapsed - since
        window.data, window.ordinal, window.is_answered = data, ordinal, key is not None
        window.open_late(self._enter(window, key))

    def _enter(self, window: OpenWindow, key: ServerKey | None) -> ServerKey:
        activation, ordinal, ledger = window.activation, window.ordinal, self._ledger
        is_unmatched_press = key is None and window.pressed is not None
        self._passed[activation] = max(ordinal, self._passed.get(activation, 0))
        if is_unmatched_press:
            self._last_keyless_press[activation] = activation.actor.abilities.input.changes
        elif key is None and self._abandoned.get(activation) != math.inf:
            ledger.notify(messages.RanKeyless(activation.actor, activation.id, ordinal))
        if key is None and window.expects_data and (ledger.is_away or activation in self._interrupted):
            self.unanswered[activation.grant] = activation
        if key is None or key.state != "open":
            key = ServerKey(ledger, 0, activation.actor, activation.grant.ability)
        else:
            ledger.accept(key)
        key.owner = activation
        if (
            not is_unmatched_press
        ):  # its ordinal is the server's own, which the client may use for another press
            key.label = Label(*activation.id, ordinal)
        return key


def _is_for(window: OpenWindow, command: messages.Window) -> bool:
    actor = window.activation.actor
    if window.pressed is None:
        matches = command.ordinal == window.ordinal
    else:
        matches = command.ordinal < 0 and command.data == window.pressed
    return matches and command.actor == actor.id and _find(actor, command) is window.activation


def _find(actor: Actor, command: messages.Window | messages.Abandon) -> Activation | None:
    named = (command.origin, command.ability, command.occurrence)
    running = (each for each in actor.abilities.active if each.mirrored)
    return next(
        (each for each in running if (each.id.key, each.rules.name, each.id.occurrence) == named), None
    )
