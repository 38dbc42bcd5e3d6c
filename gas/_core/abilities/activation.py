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

from gas._base.clock import Clock
from gas._core.abilities.ability import Ability
from gas._core.abilities.body import Body
from gas._core.abilities.grant import Grant
from gas._core.cues.cue import Cue
from gas._core.effects import timing
from gas._core.effects.active import EffectInstance
from gas._core.keys import Origin
from gas._definitions.events import Event
from gas._definitions.tag import Tag


class Activation:
    __slots__ = (
        "actor",
        "began",
        "body",
        "clock",
        "cues",
        "effects",
        "ending",
        "grant",
        "id",
        "local",
        "mirrored",
        "present",
        "rules",
        "standby",
        "tags",
    )

    id: Origin
    """The same on the server and on the owner's client. Only a remote player's activations have one."""

    def __init__(self, grant: Grant) -> None:
        self.grant = grant
        self.rules = rules = grant.rules
        self.actor = actor = grant.actor
        self.clock: Clock = actor.runtime.clock
        self.began = self.clock.now - self.clock.skipped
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
        self.body.start(self, ability)
        if actor.peer is not None and not self.local:
            actor.peer.began(self)
            self._record(self.enter)
        elif actor.runtime.key is not None and actor.runtime.key.predicted:
            actor.runtime.key.local_runs.append(self)
        self.enter()
        if self.rules.cancels:
            self._cancel_others()
        self.body.run()

    def follow(self, event: Event | None) -> None:
        """On the owner's client, run a copy of what the server began. The record is the server's."""
        grant = self.grant
        # A prediction may be running the actor's one instance, until the server answers it.
        busy = any(each.body.running and each.grant is grant for each in self.actor.abilities.active)
        ability = grant.instantiate(keep=False) if busy else grant.instance or grant.instantiate()
        ability.event, self.mirrored = event, True
        self.body.start(self, ability)
        self.body.input_mark = self.actor.abilities.input.changes
        self.body.run()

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
            heirs = (it for it in actor.abilities.active if it.present and active in it.standby)
            heir = next((it for it in heirs if active not in it.effects), None)
            if heir is not None:
                heir.effects += (active,)
            else:
                timing.run_due_period(active)
                actor.effects.drop(active, 1)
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

    def _count(self, tags: tuple[Tag, ...], by: int) -> None:
        if self.local:
            self.actor.tags.count_unshared(tags, by)
        else:
            self.actor.tags.count(tags, by)

    def _record(self, operation: Callable[..., object], *arguments: object) -> None:
        key = self.actor.runtime.key
        if key is not None and not self.local:
            key.record(self.actor, operation, *arguments)
