"""What a client has predicted, as operations that can be made again over newer confirmed state.

Each part of an actor calls `Key.record` as it changes something under a key, with a method and its arguments. A
replay calls that method again while the runtime is silent, so no listener, hook, cue or ability runs twice.
"""

from __future__ import annotations

from collections.abc import Callable, Container
from typing import NamedTuple, TypeAlias

from gas._base.clock import Clock
from gas._core.abilities.grant import Grant
from gas._core.actor import Actor
from gas._core.cues.cue import Cue
from gas._core.effects.active import EffectInstance
from gas._core.effects.timing import set_expiry
from gas._core.keys import Key, Label, Origin
from gas._definitions.effect import Effect
from gas._definitions.events import Event

Tally: TypeAlias = dict[tuple[str, str, object], list[int]]
"""How often one window did a thing here, and how often on the server. The thing is a cue's phase, tag and
target, or an event's tag and the activation that it woke."""


class Operation(NamedTuple):
    time: int
    holder: Key | int
    """Its key; or for an end that needs none, how many commands the server must have run to know of it."""
    actor: Actor
    action: Callable[..., object]
    arguments: tuple[object, ...]
    expiring: tuple[Effect, ...] = ()
    """The effects that were due to expire at that very moment, and had yet to."""


class Period(NamedTuple):
    actor: Actor
    origin: Origin
    due: int


class Layers:
    """All open keys' operations in one list, as keys can nest and order matters between them."""

    def __init__(self) -> None:
        self.operations: list[Operation] = []
        self.periods: dict[Period, list[Operation]] = {}
        """What each predicted period did. It is made again only if that period falls again in the replay."""
        self.tallies: dict[Label, Tally] = {}

    def drop(self, ran: int, timeline: int, open_keys: Container[int]) -> dict[Actor, None]:
        """Let go of all that the server has now answered, and give the actors that it had changed."""
        changed: dict[Actor, None] = {}
        kept = []
        for operation in self.operations:
            holder = operation.holder
            if holder <= ran if isinstance(holder, int) else holder.state != "open":
                changed[operation.actor] = None
            else:
                kept.append(operation)
        self.operations[:] = kept
        for period in tuple(self.periods):
            if period.due <= timeline and period.origin.key not in open_keys:
                del self.periods[period]
                changed[period.actor] = None
        return changed

    def await_again(self, commands: int) -> None:
        """The commands that told of keyless ends were lost. Keep those ends until the server has run this many."""
        self.operations[:] = [
            it._replace(holder=commands) if isinstance(it.holder, int) else it for it in self.operations
        ]

    def forget(self, actor: Actor) -> None:
        self.periods = {period: done for period, done in self.periods.items() if period.actor is not actor}

    def replay(self, actor: Actor, clock: Clock, now: int) -> None:
        for operation in self.operations:
            if operation.actor is actor:
                _run_up_to(operation, clock)
                redo(operation)
        clock.run_until(now)

    def first_to_play(self, label: Label, cue: Cue, here: bool) -> bool:
        """The nth time that a window plays a cue is shown once, for whichever side gets there first."""
        return self._first(label, (cue.phase, cue.tag.key, cue.target.id), here)

    def first_to_hear(self, label: Label | None, listener: Origin, event: Event, here: bool) -> bool:
        """Likewise for an event that wakes an ability.

        One that a game sends on both machines, outside any window, counts once if the client's comes first.
        """
        thing = ("event", event.tag.key, listener)
        if label is not None:
            return self._first(label, thing, here)
        unmatched = self.tallies.setdefault(Label(*listener, 0), {}).setdefault(thing, [0, 0])
        news = here or not unmatched[0]
        unmatched[0] = max(0, unmatched[0] + (1 if here else -1))
        return news

    def _first(self, label: Label, thing: tuple[str, str, object], here: bool) -> bool:
        counts = self.tallies.setdefault(label, {}).setdefault(thing, [0, 0])
        counts[not here] += 1
        return counts[not here] > counts[here]


def _run_up_to(operation: Operation, clock: Clock) -> None:
    """Fire the timers that had fired when the operation was first made."""
    spared = []
    if operation.expiring:
        clock.run_until(operation.time - 1)
        spared = [
            it for it in expiring_at(operation.actor, operation.time) if it.effect in operation.expiring
        ]
    for active in spared:
        set_expiry(active, None)
    clock.run_until(operation.time)
    for active in spared:
        set_expiry(active, operation.time)


def expiring_at(actor: Actor, now: int) -> list[EffectInstance]:
    return [it for it in actor.effects.active if it.expiry and it.expiry.due == now and it.expiry.action]


def _as_now(actor: Actor, argument: object) -> object:
    """A stack or a grant that ended and began again has had two objects, and one of them stands for it now."""
    if isinstance(argument, EffectInstance):
        return actor.effects.stack_for(argument.spec) or argument
    if isinstance(argument, Grant):
        return actor.abilities.numbered(argument.ability, argument.number) or argument
    return argument


def redo(operation: Operation) -> None:
    arguments = [_as_now(operation.actor, each) for each in operation.arguments]
    try:
        operation.action(*arguments)
    except Exception as error:
        operation.actor.runtime.fail(error)
