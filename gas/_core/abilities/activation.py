"""One run of an ability."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NoReturn

from gas._base.clock import Clock, to_flicks
from gas._base.errors import Cancelled, Gone
from gas._core.abilities.checks import check_cooldown
from gas._core.abilities.costs import price, spec_for
from gas._core.abilities.fiber import Fiber
from gas._core.cues.cue import Cue
from gas._core.effects import loans, timing
from gas._core.effects.active import ActiveEffect
from gas._core.effects.execute import execute
from gas._core.listeners import Listeners, Subscription
from gas._core.results import Refusal, Result
from gas._definitions.tag import Tag

if TYPE_CHECKING:
    from gas._core.abilities.ability import Ability
    from gas._core.abilities.grant import Grant
    from gas._core.keys import Origin
    from gas._core.system import AbilitySystem
    from gas._definitions.effect import Effect
    from gas._definitions.events import Event


_NONE: Mapping[Any, Any] = MappingProxyType({})


class Activation:
    """It has two halves. The *record* is state: that the ability is active, and what it holds. It
    replicates, and is predicted and rebuilt like any other. The *body* is the coroutine, which only ever
    goes forward. On a client either can be there without the other: an ability that runs on the server
    alone has a record and no body.
    """

    __slots__ = (
        "ability",
        "alarms",
        "announced",
        "began",
        "clock",
        "cues",
        "debt",
        "effects",
        "ending",
        "event_waits",
        "fiber",
        "grant",
        "id",
        "idle_waits",
        "input_mark",
        "loans",
        "local",
        "local_cues",
        "locked",
        "mirrored",
        "pause",
        "paused_after",
        "present",
        "reason",
        "rejected",
        "releases",
        "rules",
        "running",
        "standby",
        "subscriptions",
        "system",
        "tags",
        "windows",
    )

    clock: Clock
    running: bool
    """Whether the body is."""
    windows: int
    loans: Mapping[tuple[AbilitySystem, Effect], Result]
    """The effects that its body keeps on actors, on the authority."""
    debt: int | None
    """Time that the server has spent waiting for keys, which comes off its next waits so that the ability keeps
    its schedule. None if its last wait was for something other than time."""
    pause: int
    """On a client, time to add to its next wait, so that the server's copy can catch up."""
    paused_after: int
    """The last window that it opened before such a pause."""
    releases: Mapping[str, int]
    """For each input, its count of changes when a task last heard its release. Until then, `input_mark`."""
    ability: Ability
    id: Origin
    """The same on the server and on the owner's client. Only a remote player's activations have one."""

    def __init__(self, grant: Grant) -> None:
        self.grant = grant
        self.rules = rules = grant.rules
        self.system = system = grant.system
        self.clock = system._runtime.clock
        self.began = self.clock.elapsed
        self.local = rules.net == "local"
        self.mirrored = False
        """Whether it has a body both on the server and on the owner's client."""
        self.present = self.running = self.announced = self.ending = self.rejected = False
        self.tags: tuple[Tag, ...] = ()
        self.cues: tuple[Cue, ...] = ()
        self.effects: tuple[ActiveEffect, ...] = ()
        self.standby: tuple[ActiveEffect, ...] = ()
        """Those that it asked to hold when they were at their limit. It takes over when their holder ends."""
        self.local_cues: tuple[Cue, ...] = ()
        """These are no part of the record, and end with the body."""
        self.fiber: Fiber | None = None
        self.subscriptions: dict[Subscription, None] = {}
        self.alarms: dict[Subscription, None] | None = None
        """Its timers from `world.after` that have yet to fire."""
        self.event_waits: dict[str, Listeners] | None = None
        self.locked = self.windows = self.idle_waits = self.input_mark = self.pause = self.paused_after = 0
        self.reason, self.debt = "", 0
        self.releases = self.loans = _NONE

    # The record

    def enter(self) -> None:
        system, owned = self.system, self.rules.owned_tags
        if self.present or not (self.grant.given or self.grant.lenders):
            return
        self.present = True
        system._abilities.active[self] = None
        if owned:
            self._count(owned, 1)
            if system._tags.observed:
                system._tags.announce(owned)

    def hold_tag(self, tag: Tag) -> None:
        if self.present:
            self._record(self.hold_tag, tag)
            self.tags += (tag,)
            self._count((tag,), 1)
            self.system._tags.announce((tag,))

    def hold_cue(self, cue: Cue) -> None:
        if cue.local and self.running:
            self.local_cues += (cue,)
            self.system._cues.hold(cue)
        elif self.present and not cue.local:
            self._record(self.hold_cue, cue)
            self.cues += (cue,)
            self.system._touch()
            self.system._cues.hold(cue)

    def hold_effect(self, active: ActiveEffect) -> None:
        """Take charge of one stack of an effect that was just applied."""
        self._record(self.hold_effect, active)
        if not self.present:
            self.system._effects.drop(active, 1)
        elif active.stacks:
            self.effects += (active,)

    def leave(self) -> tuple[Tag, ...]:
        """Give up all that is held. The tags are uncounted, and returned for the caller to announce."""
        system = self.system
        if not self.present:
            return ()
        self.present = False
        while self.cues:
            cue, self.cues = self.cues[-1], self.cues[:-1]
            system._cues.release(cue)
        while self.effects:
            active, self.effects = self.effects[-1], self.effects[:-1]
            heirs = (it for it in system._abilities.active if it.present and active in it.standby)
            heir = next((it for it in heirs if active not in it.effects), None)
            if heir is not None:
                heir.effects += (active,)
            else:
                timing.run_due_period(active)
                system._effects.drop(active, 1)
        if tags := self.rules.owned_tags + self.tags:
            tags, self.tags = tags[::-1], ()
            self._count(tags, -1)
        del system._abilities.active[self]
        if not (self.grant.given or self.grant.lenders):
            system._abilities.forget(self.grant)
        return tags

    def leave_quietly(self) -> None:
        """An end, as a replay makes it."""
        self.system._tags.announce(self.leave())

    def _count(self, tags: tuple[Tag, ...], by: int) -> None:
        if self.local:
            self.system._tags.count_unshared(tags, by)
        else:
            self.system._tags.count(tags, by)

    def _record(self, operation: Any, *arguments: object) -> None:
        key = self.system._runtime.key
        if key is not None and not self.local:
            key.record(self.system, operation, *arguments)

    # The body

    def begin(self, ability: Ability) -> None:
        """Owned tags, cancel others, *activate*, the body. A listener may end it at any of these steps."""
        system, rules = self.system, self.rules
        self.ability, self.running = ability, True
        if system._peer is not None and not self.local:
            system._peer.began(self)
            self._record(self.enter)
        elif system._runtime.key is not None and system._runtime.key.predicted:
            system._runtime.key.local_runs.append(self)
        self.enter()
        if rules.cancels:
            self._cancel_others()
        self._run()

    def follow(self, event: Event | None) -> None:
        """On the owner's client, run a copy of what the server began. The record is the server's."""
        grant = self.grant
        # Her own guess may be running the actor's one instance, until the server answers it.
        busy = any(each.running and each.grant is grant for each in self.system._abilities.active)
        self.ability = grant.instantiate(keep=False) if busy else grant.instance or grant.instantiate()
        self.ability.event = event
        self.running = self.mirrored = True
        self.input_mark = self.system._abilities.input.changes
        self._run()

    def _run(self) -> None:
        if self.system._runtime.observed or self.system._abilities.listeners:
            self._announce()
        self.announced = True
        if self.running:
            self.ability._latest = self
            self.fiber = Fiber(self, self.ability.activate(), self._finished)
            for tag in self.rules.cancelled_by:
                self._cancel_on(tag)
            self.fiber.resume()

    def end(self, cancelled: bool, reason: str = "") -> None:
        """`finally` blocks, held cues and effects, *end* or *cancel*, owned and held tags."""
        system = self.system
        runtime = system._runtime
        if runtime.silent:
            self.leave_quietly()  # a body that has lost its record is stopped once the state is whole
            return
        if self.ending or not (self.running or self.present):
            return
        self.ending = True
        had_body = self.running
        if had_body:
            if not self.announced:
                self._announce()
            if self.fiber is not None and self.fiber.coroutine is not None:
                self.fiber.kill()
            self.running, self.fiber = False, None
            while self.subscriptions:
                next(iter(self.subscriptions)).cancel()
            for cue in reversed(self.local_cues) if self.local_cues else ():
                system._cues.release(cue)
            if self.loans:
                self.end_loans(tuple(self.loans))
        reason = self.reason or reason
        leaves = system._peer is None or self.local or system._peer.ended(self, cancelled, reason)
        tags = self.leave() if leaves else ()
        self.ending = False
        if had_body and (runtime.observed or system._abilities.listeners):
            if runtime.witness is not None:
                runtime.witness("cancel" if cancelled else "end", system, self)
            system._abilities.tell("cancel" if cancelled else "end", self.grant, reason)
        if tags and system._tags.observed:
            system._tags.announce(tags)
        if system._abilities.waiting:
            system._abilities.after_end(self.grant, cancelled)

    def end_loans(self, ended: Iterable[tuple[AbilitySystem, Effect]]) -> None:
        for pair in ended:
            loan = self.loans.get(pair)
            self.loans = {other: each for other, each in self.loans.items() if other != pair}
            if loan is not None:
                loans.take_back(loan)

    def commit(self, pay_cost: bool, start_cooldown: bool) -> None:
        """Check cost and cooldown, cooldown, cost, *commit*."""
        system, grant, ability = self.system, self.grant, self.ability
        cooldown = self.rules.cooldown if start_cooldown else None
        bill = price(grant, ability) if pay_cost else None
        if isinstance(bill, Refusal):
            self._fail(bill)
        if cooldown is not None:
            if (system._tags.implied or cooldown.modifiers) and (
                refusal := check_cooldown(grant)
            ) is not None:
                self._fail(refusal)
            effects, spec = system._effects, grant.cooldown
            refilling = effects.instances(cooldown) if self.rules.charges > 1 else ()
            if spec is None or spec.level != grant.level:
                spec = spec_for(grant, ability, cooldown)
                grant.cooldown = spec if cooldown._simple else None
            # Past the checks nothing may refuse half of the payment, not even an immunity.
            started = (
                effects.attach(spec, cooldown._numbers) if cooldown._only_tags else effects.apply(spec, False)
            )
            if refilling and isinstance(started, ActiveEffect) and started._expiry is not None:
                ahead = max(active.remaining for active in refilling)  # charges refill one by one
                effects.retime(started, to_flicks(ahead), relative=True)
        for spec, writes in () if bill is None else bill.items:
            if system.alive:
                execute(system, spec, writes)
                if not spec.effect._simple:
                    system._effects.follow_up(spec, None)
        if pay_cost:
            for cost in self.rules.own_costs:
                system._runtime.call(type(cost).__name__, cost.pay, ability, within=system._runtime.running)
        if self.running and (system._runtime.observed or system._abilities.listeners):
            system._abilities.tell("commit", grant, "")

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
        key = self.system._runtime.key
        if cancel:
            self.note_rejected()
        if key is not None and self.mirrored and key.peer is self.system._peer:
            (key.commit_failed if by_commit else key.reject)(reason, detail)
            if cancel:
                for other in key.begun_by(self):
                    other.note_rejected()
                    other.end(cancelled=True, reason=f"{self.rules.name} was rejected")
        elif key is None and self.mirrored and self.system._peer is not None:
            self.system._peer.rejected(self, reason, detail)
        if cancel:
            self.abort(f"{reason}: {detail}" if detail else reason)

    def catch_up_on_tags(self) -> None:
        """An uncancellable stretch is over, and a tag of `cancelled_by` may have come during it."""
        if self.running and self._heeds_tags() and (held := self.system._tags.among(self.rules.cancelled_by)):
            self.abort(f"cancelled by {held[0]}")

    def cancel_itself(self) -> None:
        fiber = self.system._runtime.running
        if fiber is not None and fiber.depth == len(self.system._runtime.chain):
            self.abort("")
        self.end(cancelled=True)  # from one of its listeners, which may finish what it is doing

    def abort(self, reason: str) -> NoReturn:
        """Cancel from inside. The body unwinds first, so its `finally` blocks come before the end."""
        runtime = self.system._runtime
        fiber = runtime.running
        self.reason = reason
        if fiber is not None and fiber.activation is self and fiber.depth == len(runtime.chain):
            fiber.cancelled, fiber.interrupted = True, False
        else:
            self.end(cancelled=True)
        raise Cancelled(reason)

    def hear(self, event: Event, from_server: bool = False) -> None:
        """Wake the tasks that wait for an event. The server passes its own on to the owner's copy."""
        waits, peer = self.event_waits or {}, self.system._peer
        waiting = [(waits[key], tuple(waits[key])) for key in event.tag.path if waits.get(key)]
        if waiting and self.mirrored and peer is not None and not from_server and not peer.heard(self, event):
            return
        for listeners, subscriptions in waiting:
            listeners.tell(self.system._runtime, event.tag, event, only=subscriptions)

    def _cancel_others(self) -> None:
        abilities, runtime, rules = self.system._abilities, self.system._runtime, self.rules
        for other in tuple(abilities.active):
            doomed = other is not self and any(tag.key in other.rules.keys for tag in rules.cancels)
            if doomed and self.running and self.local and not runtime.authority:
                # The server never runs this ability, so it has to be asked like any other cancel.
                key, runtime.key = runtime.key, None
                runtime.call(rules.name, abilities.cancel, [other])
                runtime.key = key
            elif doomed and self.running and not other.locked:
                other.end(cancelled=True, reason=f"cancelled by {rules.name}")

    def _cancel_on(self, tag: Tag) -> None:
        runtime = self.system._runtime

        def hear(count: int) -> None:
            if count and self._heeds_tags():
                self.end(cancelled=True, reason=f"cancelled by {tag}")

        outer, runtime.running = runtime.running, self.fiber  # so that the listener ends with the ability
        self.system._tags.listen(tag, hear, every_count=False)
        runtime.running = outer

    def _heeds_tags(self) -> bool:
        """With no key, a client has either the server's word already or a tag that is only its own."""
        runtime = self.system._runtime
        return not self.locked and (runtime.authority or runtime.key is not None or self.local)

    def _announce(self) -> None:
        if not self.announced:
            self.announced = True
            if self.system._runtime.witness is not None:
                self.system._runtime.witness("begin", self.system, self)
            self.system._abilities.tell("activate", self.grant, "")

    def _fail(self, refusal: Refusal) -> NoReturn:
        self.system._abilities.tell("fail", self.grant, str(refusal))
        self.reject(refusal.reason, refusal.detail or ", ".join(refusal.tags), cancel=True, by_commit=True)
        raise AssertionError("a rejection that cancels does not return")

    def _finished(self, _: object, error: BaseException | None) -> None:
        if error is not None and isinstance(error, Exception):
            self.system._runtime.fail(error)
            self.reject("error", "", cancel=False)
            self.note_rejected()
            self.reason = "error"
        elif isinstance(error, Gone):
            self.reason = str(error)
        self.end(error is not None)
