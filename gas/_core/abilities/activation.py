"""One run of an ability: its record, and how that begins and ends together with its body.

The *record* is state: that the ability is active, and the tags, cues and effects that it holds. It replicates,
and is predicted, undone and rebuilt like any other state. The `Body` is the coroutine, which only goes forward.

On the authority both come and go together. On a client either can be there alone:

| Record | Body | When |
|---|---|---|
| yes | no | The ability runs on the server alone, or the client's copy has ended and the server's has not |
| no | yes | The server's word has taken the record away. The body is stopped once the state is whole |
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NoReturn

from gas._base.errors import Cancelled, Gone
from gas._core.abilities.ability import Ability
from gas._core.abilities.body import LIFE, Body
from gas._core.abilities.checks import check_cooldown, stopping_tags
from gas._core.abilities.costs import Bill, Payment, begin_cooldown, price
from gas._core.abilities.fiber import Fiber
from gas._core.abilities.grant import Grant
from gas._core.actor import Actor
from gas._core.attributes.slot import Slot
from gas._core.cues.cue import Cue
from gas._core.effects import loans, timing
from gas._core.effects.active import EffectInstance
from gas._core.effects.execute import execute
from gas._core.effects.spec import Spec
from gas._core.keys import Origin
from gas._core.peers import ServerSide
from gas._core.results import Refusal, Result
from gas._definitions.events import Event
from gas._definitions.tag import Tag


class Activation:
    id: Origin
    """The same on the server and on the owner's client. Only a remote player's activations have one."""
    waited_on: Actor | None = None
    """If it was cancelled because an actor has gone, that actor, which its reason names."""
    late_by = 0
    """On the server, by how much the command that began it missed its time."""

    def __init__(self, grant: Grant) -> None:
        self.grant = grant
        self.rules = rules = grant.rules
        self.actor = actor = grant.actor
        self.clock = clock = actor.runtime.clock
        self.began = clock.now - clock.skipped
        self.local = rules.net == "local"
        self.mirrored = False
        """Whether it has a body both on the server and on the owner's client."""
        self.present = False
        """Whether the record is on its actor."""
        self.ending = False
        self.tags: tuple[Tag, ...] = ()
        self.cues: tuple[Cue, ...] = ()
        self.effects: tuple[EffectInstance, ...] = ()
        self.standby: tuple[EffectInstance, ...] = ()
        """Those that it asked to hold when they were at their limit. It takes over when their holder ends."""
        self.body = Body()

    # Beginning and ending

    def begin(self, ability: Ability) -> None:
        """Owned tags, cancel others, *activate*, the body. A listener may end it at any of these steps."""
        actor = self.actor
        self.body.start(self.actor, ability)
        if actor.peer is not None and not self.local:
            actor.peer.began(self)
            self._record(self.enter)
        elif actor.runtime.key is not None and actor.runtime.key.predicted:
            actor.runtime.key.local_runs.append(self)
        self.enter()
        if self.rules.cancels:
            self._cancel_others()
        self._run_body()

    def follow(self, event: Event | None) -> None:
        """On the owner's client, run a copy of what the server began. The record is the server's."""
        grant = self.grant
        # A prediction may be running the actor's one instance, until the server answers it.
        busy = any(each.body.running and each.grant is grant for each in self.actor.abilities.active)
        ability = grant.instantiate(keep=False) if busy else grant.instance or grant.instantiate()
        ability.event, self.mirrored = event, True
        self.body.start(self.actor, ability)
        self.body.input_mark = self.actor.abilities.input.changes
        self._run_body()

    def end(self, cancelled: bool, reason: str = "") -> None:
        """`finally` blocks, held cues and effects, *end* or *cancel*, owned and held tags."""
        actor, body = self.actor, self.body
        if actor.runtime.silent:
            self.leave_quietly()  # a body that has lost its record is stopped once the state is whole
            return
        had_body = body.running
        if self.ending or not (had_body or self.present):
            return
        self.ending = True
        if had_body:
            if body.state == "starting":
                self._announce()
            body.stop()
        reason = body.reason or reason
        leaves = actor.peer is None or self.local or actor.peer.ended(self, cancelled, reason)
        tags = self.leave() if leaves else ()
        self.ending = False
        if actor.runtime.outbox is not None:
            actor.touch()
        if (actor.runtime.observers or actor.abilities.listeners) and had_body:
            actor.runtime.report_run("cancel" if cancelled else "end", self)
            actor.abilities.tell("cancel" if cancelled else "end", self.grant, reason)
        if tags:
            actor.tags.announce(tags)
        if actor.abilities.waiting:
            actor.abilities.after_end(self.grant, cancelled)

    def _run_body(self) -> None:
        """Run the coroutine to its first wait, unless a listener has ended the ability by now."""
        body = self.body
        if body.state == "starting":
            self._announce()
        if body.running:
            body.ability._latest = self
            body.fiber = Fiber(self, body.ability.activate(), self._finished)
            if self.rules.cancelled_by or self.actor.attributes.ruling:
                self._cancel_on_tags()
            body.fiber.resume()

    def _announce(self) -> None:
        body, actor = self.body, self.actor
        body.state = LIFE[body.state]["announce"]
        if actor.runtime.outbox is not None:
            actor.touch()
        if actor.runtime.observers or actor.abilities.listeners:
            actor.runtime.report_run("begin", self)
            actor.abilities.tell("activate", self.grant, "")

    def _cancel_others(self) -> None:
        abilities, runtime, rules = self.actor.abilities, self.actor.runtime, self.rules
        for other in tuple(abilities.active):
            doomed = other is not self and any(tag.key in other.rules.keys for tag in rules.cancels)
            if doomed and self.body.running and self.local and not runtime.authority:
                # The server never runs this ability, so it has to be asked like any other cancel.
                with runtime.under(None):
                    runtime.call(rules.name, abilities.cancel, [other])
            elif doomed and self.body.running and not other.body.locked:
                other.end(cancelled=True, reason=f"cancelled by {rules.name}")

    # What its code does, and what reaches it

    def commit(self, pay_cost: bool, start_cooldown: bool) -> None:
        """Check cost and cooldown, cooldown, cost, *commit*."""
        actor, grant, body = self.actor, self.grant, self.body
        ability = body.ability
        bill = price(grant, ability) if pay_cost else None
        if type(bill) is Refusal:
            self._fail(bill)
        if start_cooldown and (cooldown := grant.rules.cooldown) is not None:
            if (actor.tags.implied or cooldown.modifiers) and (refusal := check_cooldown(grant)) is not None:
                self._fail(refusal)
            started = begin_cooldown(grant, ability, cooldown)
            if not body.delivered:
                body.cooldowns += started
        if type(bill) is Bill:
            is_plain = bill.only is not None and not actor.attributes.hooked
            before = None if is_plain or body.delivered else [(slot, slot.base) for slot in actor.attributes]
            for spec, writes in bill.items:
                execute(actor, spec, writes)
                if not spec.effect._simple and actor.alive:
                    actor.effects.follow_up(spec, None)
            if not is_plain:
                self._pay_own_costs(before)
            elif not body.delivered:
                body.payments += bill.payments
        if (actor.runtime.observers or actor.abilities.listeners) and self.body.running:
            actor.abilities.tell("commit", grant, "")

    def _pay_own_costs(self, before: list[tuple[Slot, object]] | None) -> None:
        """Then note what all the paying has changed, which is no delivery."""
        runtime, body = self.actor.runtime, self.body
        for cost in self.grant.rules.own_costs:
            runtime.call(type(cost).__name__, cost.pay, body.ability, within=runtime.running)
        if before is not None:
            changed = ((slot, base) for slot, base in before if slot.base is not base)
            body.payments += tuple(
                [Payment(slot.member._original, base, slot.base) for slot, base in changed]
            )
            body.delivered = False

    def reject(self, reason: str, detail: str, cancel: bool, by_commit: bool = False) -> None:
        """Reject the open key, if it is this ability's owner's, and cancel what this ability began under it."""
        key = self.actor.runtime.key
        if cancel:
            self.body.note_rejected()
        if key is not None and self.mirrored and key.peer is self.actor.peer:
            (key.commit_failed if by_commit else key.reject)(reason, detail)
            if cancel:
                for other in key.begun_by(self):
                    other.body.note_rejected()
                    other.end(cancelled=True, reason=f"{self.rules.name} was rejected")
        elif key is None and self.mirrored and isinstance(self.actor.peer, ServerSide):
            self.actor.peer.rejected(self, reason, detail)
        if cancel:
            self.abort(f"{reason}: {detail}" if detail else reason)

    def catch_up_on_tags(self) -> None:
        """An uncancellable stretch is over, and a tag of `cancelled_by` may have come during it."""
        held = self.actor.tags.among(stopping_tags(self.grant)[1])
        if held and self.body.running and self._heeds_tags():
            self.abort(f"cancelled by {held[0]}")

    def cancel_itself(self) -> None:
        fiber = self.actor.runtime.running
        if fiber is not None and fiber.depth == len(self.actor.runtime.chain):
            self.abort("")
        self.end(cancelled=True)  # from one of its listeners, which may finish what it is doing

    def abort(self, reason: str) -> NoReturn:
        """Cancel from inside. The body unwinds first, so its `finally` blocks come before the end."""
        runtime = self.actor.runtime
        fiber = runtime.running
        self.body.reason = reason
        if fiber is not None and fiber.activation is self and fiber.depth == len(runtime.chain):
            fiber.cancelled, fiber.interrupted = True, False
        else:
            self.end(cancelled=True)
        raise Cancelled(reason)

    def hear(self, event: Event, from_server: bool = False) -> None:
        """Wake the tasks that wait for an event. The server passes its own on to the owner's copy."""
        waits, peer = self.body.event_waits or {}, self.actor.peer
        waiting = [(waits[key], tuple(waits[key])) for key in event.tag.path if waits.get(key)]
        tells_peer = waiting and self.mirrored and not from_server
        if tells_peer and peer is not None and not peer.heard(self, event):
            return
        for listeners, subscriptions in waiting:
            listeners.tell(self.actor.runtime, event.tag, event, only=subscriptions)

    def _cancel_on_tags(self) -> None:
        def cancel(tag: Tag) -> None:
            if self._heeds_tags():
                self.end(cancelled=True, reason=f"cancelled by {tag}")

        def hear(tag: Tag, count: int) -> None:
            if count and self.local:
                cancel(tag)
            elif count and not self.body.locked:
                self.actor.react(self.rules.name, cancel, tag)

        with self.actor.runtime.within(self.body.fiber):  # so that the listeners end with the ability
            for tag in stopping_tags(self.grant)[1]:
                self.actor.tags.listen(tag, partial(hear, tag), every_count=False)

    def _heeds_tags(self) -> bool:
        """With no key, a client has either the server's word already or a tag that is only its own."""
        runtime = self.actor.runtime
        return not self.body.locked and (runtime.authority or runtime.key is not None or self.local)

    def _fail(self, refusal: Refusal) -> NoReturn:
        self.actor.abilities.tell("fail", self.grant, str(refusal))
        self.reject(refusal.reason, refusal.detail or ", ".join(refusal.tags), cancel=True, by_commit=True)
        raise AssertionError("a rejection that cancels does not return")

    def _finished(self, _: object, error: BaseException | None) -> None:
        if error is None:
            peer = self.actor.peer
            if peer is not None and self.mirrored and not self.id.started_by_server:
                return peer.foresee(self.id.key, self.end, False)
            return self.end(False)
        if isinstance(error, Exception):
            self.actor.runtime.fail(error)
            self.reject("error", "", cancel=False)
            self.body.note_rejected()
            self.body.reason = "error"
        elif isinstance(error, Gone):
            self.body.reason, self.waited_on = str(error), error._actor
        return self.end(True)

    # The record

    def enter(self) -> None:
        actor, owned = self.actor, self.rules.owned_tags
        if self.present or not (self.grant.given or self.grant.lenders):
            return
        self.present = True
        actor.abilities.active[self] = None
        if owned:
            self._count(owned, 1)
            actor.tags.announce(owned)

    def hold_tag(self, tag: Tag) -> None:
        if self.present:
            self._record(self.hold_tag, tag)
            self.tags += (tag,)
            self._count((tag,), 1)
            self.actor.tags.announce((tag,))

    def hold_cue(self, cue: Cue) -> None:
        if self.present:
            self._record(self.hold_cue, cue)
            self.cues += (cue,)
            self.actor.touch()
            self.actor.cues.hold(cue)

    def hold_effect(self, active: EffectInstance) -> None:
        """Take charge of one stack of an effect that was just applied."""
        self._record(self.hold_effect, active)
        if not self.present:
            self.actor.effects.drop(active, 1)
        elif active.stacks:
            self.effects += (active,)

    def lend(self, target: Actor, spec: Spec) -> Result:
        """Keep an effect on another. Its periods keep this run's time, or jitter would change how many there are."""
        loan = loans.lend(target, spec)
        if isinstance(loan, EffectInstance) and loan.tick is not None and loan.expiry is None:
            if loan.clock is target.runtime.clock and not (spec.effect.stacking or loan.clock is self.clock):
                timing.move(loan, self.clock)
        return loan

    def leave(self) -> tuple[Tag, ...]:
        """Give up all that is held. The tags are uncounted, and returned for the caller to announce."""
        actor = self.actor
        if not self.present:
            return ()
        self.present = False
        while self.cues:
            cue, self.cues = self.cues[-1], self.cues[:-1]
            actor.cues.release(cue)
        while self.effects:
            active, self.effects = self.effects[-1], self.effects[:-1]
            self._pass_on(active)
        if tags := self.rules.owned_tags + self.tags:
            tags, self.tags = tags[::-1], ()
            self._count(tags, -1)
        del actor.abilities.active[self]
        if not (self.grant.given or self.grant.lenders):
            actor.abilities.forget(self.grant)
        return tags

    def leave_quietly(self) -> None:
        """An end, as a replay makes it."""
        self.actor.tags.announce(self.leave())

    def _pass_on(self, active: EffectInstance) -> None:
        """Give a held stack to an activation that stands by for it, or else take it off."""
        for heir in self.actor.abilities.active:
            if heir.present and active in heir.standby and active not in heir.effects:
                heir.effects += (active,)
                return
        timing.run_due_period(active)
        self.actor.effects.drop(active, 1)

    def _count(self, tags: tuple[Tag, ...], by: int) -> None:
        if self.local:
            self.actor.tags.count_unshared(tags, by)
        else:
            self.actor.tags.count(tags, by)

    def _record(self, operation: Callable[..., object], *arguments: object) -> None:
        key = self.actor.runtime.key
        if key is not None and not self.local:
            key.record(self.actor, operation, *arguments)
