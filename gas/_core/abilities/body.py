"""The running half of an activation: its coroutine, and all that ends with that.

Nothing here replicates, and nothing here is undone. A client whose prediction was wrong stops the body, and
the rebuild of the actor's state takes back whatever the body did.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Literal, NoReturn, TypeAlias

from gas._base.empty import EMPTY
from gas._base.errors import Cancelled, Gone
from gas._core.abilities.ability import Ability
from gas._core.abilities.checks import check_cooldown
from gas._core.abilities.costs import Bill, begin_cooldown, price
from gas._core.abilities.fiber import Fiber
from gas._core.actor import Actor
from gas._core.cues.cue import Cue
from gas._core.effects import loans
from gas._core.effects.execute import execute
from gas._core.listeners import Listeners, Subscription
from gas._core.peers import ServerSide
from gas._core.results import Refusal, Result
from gas._definitions.effect import Effect
from gas._definitions.events import Event
from gas._definitions.tag import Tag

if TYPE_CHECKING:
    from gas._core.abilities.activation import Activation


State: TypeAlias = Literal["idle", "starting", "running", "stopped"]

# The life of a body. Listeners run while it is starting, as its owned tags are added and others are cancelled,
# and one of them may end it. It is announced first even then, so that every end has a start before it.
# A step that is not here is a fault in gas.
LIFE: dict[State, dict[str, State]] = {
    "idle": {"start": "starting"},
    "starting": {"announce": "running"},
    "running": {"stop": "stopped"},
    "stopped": {"start": "starting"},  # a client gave up its copy, and then heard that the server began it
}


class Body:
    """Most runs change few of these, so their first values are the class's and cost nothing to set."""

    # These four are set when it starts.
    activation: Activation
    actor: Actor
    ability: Ability
    subscriptions: dict[Subscription, None]

    state: State = "idle"
    running = False
    """From its start until its `finally` blocks have run."""
    rejected = False
    reason = ""
    """Why it has cancelled itself."""
    locked = 0
    """How many `uncancellable` blocks it is in."""
    fiber: Fiber | None = None
    event_waits: dict[str, Listeners] | None = None
    alarms: dict[Subscription, None] | None = None
    """Its timers from `world.after` that have yet to fire."""
    local_cues: tuple[Cue, ...] = ()
    loans: Mapping[tuple[Actor, Effect], Result] = EMPTY
    """The effects that it keeps on actors, on the authority."""
    windows = 0
    """How many later windows it has opened. Both copies count them, and so match each with its key."""
    idle_waits = 0
    """How often in a row it has waited for no time."""
    input_mark = 0
    releases: Mapping[str, int] = EMPTY
    """For each input, its count of changes when a task last heard its release. Until then, `input_mark`."""
    debt: int | None = 0
    """Time that the server has spent waiting for keys. It comes off the next waits, so that the ability keeps
    its schedule. None if its last wait was for something other than time."""
    pause = 0
    """On a client, time to add to its next wait, so that the server's copy can catch up."""
    paused_after = 0
    """The last window that it opened before such a pause."""

    # Its life

    def start(self, activation: Activation, ability: Ability) -> None:
        self.state, self.running = LIFE[self.state]["start"], True
        self.activation, self.actor, self.ability = activation, activation.actor, ability
        self.subscriptions = {}

    def run(self) -> None:
        """Run the coroutine to its first wait, unless a listener has ended the ability by now."""
        if self.state == "starting":
            self._announce()
        if self.running:
            activation = self.ability._latest = self.activation
            self.fiber = Fiber(activation, self, self.ability.activate(), self._finished)
            if activation.rules.cancelled_by:
                self._cancel_on_tags()
            self.fiber.resume()

    def stop(self) -> None:
        """Run its `finally` blocks, and end all that it keeps going."""
        if self.state == "starting":
            self._announce()
        if self.fiber is not None and self.fiber.coroutine is not None:
            self.fiber.kill()
        self.state, self.running, self.fiber = LIFE[self.state]["stop"], False, None
        while self.subscriptions:
            next(iter(self.subscriptions)).cancel()
        while self.local_cues:
            cue, self.local_cues = self.local_cues[-1], self.local_cues[:-1]
            self.actor.cues.release(cue)
        if self.loans:
            self.end_loans(tuple(self.loans))

    def _announce(self) -> None:
        self.state, actor = LIFE[self.state]["announce"], self.actor
        if actor.runtime.outbox is not None:
            actor.touch()
        if actor.runtime.observers or actor.abilities.listeners:
            actor.runtime.report_run("begin", self.activation)
            actor.abilities.tell("activate", self.activation.grant, "")

    # What its code does

    def hold_local_cue(self, cue: Cue) -> None:
        if self.running:
            self.local_cues += (cue,)
            self.actor.cues.hold(cue)

    def end_loans(self, ended: Iterable[tuple[Actor, Effect]]) -> None:
        for pair in ended:
            loan = self.loans.get(pair)
            self.loans = {other: each for other, each in self.loans.items() if other != pair}
            if loan is not None:
                loans.take_back(loan)

    def commit(self, pay_cost: bool, start_cooldown: bool) -> None:
        """Check cost and cooldown, cooldown, cost, *commit*."""
        actor, grant, ability = self.actor, self.activation.grant, self.ability
        bill = price(grant, ability) if pay_cost else None
        if type(bill) is Refusal:
            self._fail(bill)
        if start_cooldown and (cooldown := grant.rules.cooldown) is not None:
            if (actor.tags.implied or cooldown.modifiers) and (refusal := check_cooldown(grant)) is not None:
                self._fail(refusal)
            begin_cooldown(grant, ability, cooldown)
        if type(bill) is Bill:
            for spec, writes in bill.items:
                execute(actor, spec, writes)
                if not spec.effect._simple and actor.alive:
                    actor.effects.follow_up(spec, None)
            for cost in grant.rules.own_costs:
                actor.runtime.call(type(cost).__name__, cost.pay, ability, within=actor.runtime.running)
        if (actor.runtime.observers or actor.abilities.listeners) and self.running:
            actor.abilities.tell("commit", grant, "")

    def add_alarm(self, alarm: Subscription) -> None:
        self.alarms = self.alarms or {}
        self.alarms[alarm] = None
        if self.rejected:
            alarm.cancel()

    def note_rejected(self) -> None:
        """Its timers outlive any other end."""
        self.rejected = True
        for alarm in tuple(self.alarms or ()):
            alarm.cancel()

    def reject(self, reason: str, detail: str, cancel: bool, by_commit: bool = False) -> None:
        """Reject the open key, if it is this ability's owner's, and cancel what this ability began under it."""
        key = self.actor.runtime.key
        if cancel:
            self.note_rejected()
        if key is not None and self.activation.mirrored and key.peer is self.actor.peer:
            (key.commit_failed if by_commit else key.reject)(reason, detail)
            if cancel:
                for other in key.begun_by(self.activation):
                    other.body.note_rejected()
                    other.end(cancelled=True, reason=f"{self.activation.rules.name} was rejected")
        elif key is None and self.activation.mirrored and isinstance(self.actor.peer, ServerSide):
            self.actor.peer.rejected(self.activation, reason, detail)
        if cancel:
            self.abort(f"{reason}: {detail}" if detail else reason)

    def catch_up_on_tags(self) -> None:
        """An uncancellable stretch is over, and a tag of `cancelled_by` may have come during it."""
        if (
            self.running
            and self._heeds_tags()
            and (held := self.actor.tags.among(self.activation.rules.cancelled_by))
        ):
            self.abort(f"cancelled by {held[0]}")

    def cancel_itself(self) -> None:
        fiber = self.actor.runtime.running
        if fiber is not None and fiber.depth == len(self.actor.runtime.chain):
            self.abort("")
        self.activation.end(cancelled=True)  # from one of its listeners, which may finish what it is doing

    def abort(self, reason: str) -> NoReturn:
        """Cancel from inside. The body unwinds first, so its `finally` blocks come before the end."""
        runtime = self.actor.runtime
        fiber = runtime.running
        self.reason = reason
        if fiber is not None and fiber.body is self and fiber.depth == len(runtime.chain):
            fiber.cancelled, fiber.interrupted = True, False
        else:
            self.activation.end(cancelled=True)
        raise Cancelled(reason)

    def hear(self, event: Event, from_server: bool = False) -> None:
        """Wake the tasks that wait for an event. The server passes its own on to the owner's copy."""
        waits, peer = self.event_waits or {}, self.actor.peer
        waiting = [(waits[key], tuple(waits[key])) for key in event.tag.path if waits.get(key)]
        if (
            waiting
            and self.activation.mirrored
            and peer is not None
            and not from_server
            and not peer.heard(self.activation, event)
        ):
            return
        for listeners, subscriptions in waiting:
            listeners.tell(self.actor.runtime, event.tag, event, only=subscriptions)

    def _cancel_on_tags(self) -> None:
        def hear(tag: Tag, count: int) -> None:
            if count and self._heeds_tags():
                self.activation.end(cancelled=True, reason=f"cancelled by {tag}")

        with self.actor.runtime.within(self.fiber):  # so that the listeners end with the ability
            for tag in self.activation.rules.cancelled_by:
                self.actor.tags.listen(tag, partial(hear, tag), every_count=False)

    def _heeds_tags(self) -> bool:
        """With no key, a client has either the server's word already or a tag that is only its own."""
        runtime = self.actor.runtime
        return not self.locked and (runtime.authority or runtime.key is not None or self.activation.local)

    def _fail(self, refusal: Refusal) -> NoReturn:
        self.actor.abilities.tell("fail", self.activation.grant, str(refusal))
        self.reject(refusal.reason, refusal.detail or ", ".join(refusal.tags), cancel=True, by_commit=True)
        raise AssertionError("a rejection that cancels does not return")

    def _finished(self, _: object, error: BaseException | None) -> None:
        if error is None:
            return self.activation.end(False)
        if isinstance(error, Exception):
            self.actor.runtime.fail(error)
            self.reject("error", "", cancel=False)
            self.note_rejected()
            self.reason = "error"
        elif isinstance(error, Gone):
            self.reason = str(error)
        return self.activation.end(True)
