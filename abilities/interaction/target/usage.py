"""What the server writes to a target as users come and go, and how every machine reads it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs

import gas
from abilities.interaction.tags import TargetEvents
from abilities.interaction.target.relay import EventRelay, RecentEvents
from abilities.interaction.target.states import State, check_transition

if TYPE_CHECKING:
    from abilities.interaction.request.session import Session
    from abilities.interaction.target.interactable import Interactable


@attrs.frozen(kw_only=True)
class UseSlot:
    """One of a target's users."""

    user: gas.AbilitySystem | None
    """None on a machine that no longer has her."""
    option: str
    matched: tuple[str, ...]
    """Those of the target's `required_tags` that she had."""
    joined: float
    """The server's time."""


@attrs.frozen
class UseSpan:
    """The server's times, from which every machine works out the progress."""

    started: float
    length: float
    paused: float | None = None
    fraction: float = 0
    rate: float = 0
    """With no length, the progress was `fraction` at the start, and gains this much a second."""


class UseTracker:
    """The protocol's side of one target. The target hands it the fields that a game does not see."""

    def __init__(
        self,
        target: Interactable,
        span: gas.Replicated[UseSpan | None],
        events: gas.Replicated[RecentEvents],
        cooldown: gas.Effect,
    ) -> None:
        self.sessions: list[Session] = []
        self.events = EventRelay(target, events)
        self._target, self._actor, self._kind = target, target.owner, type(target)
        self._span, self._cooldown = span, cooldown

    # On any machine

    @property
    def elapsed(self) -> float:
        span = self._actor[self._span]
        if span is None:
            return 0
        return max(0, (self._actor.world.time if span.paused is None else span.paused) - span.started)

    @property
    def progress(self) -> float:
        span = self._actor[self._span]
        if span is None:
            return 0
        reached = self.elapsed / span.length if span.length else span.fraction + span.rate * self.elapsed
        return max(0, min(1, reached))

    # On the server

    def move(self, new: State) -> None:
        actor, old, span = self._actor, self._target.state, self._actor[self._span]
        check_transition(actor.name, old, new)
        if span is not None and new == "paused":
            span = attrs.evolve(span, paused=actor.world.time)
        elif span is not None and new == "active":
            span = attrs.evolve(span, started=actor.world.time - self.elapsed, paused=None)
        else:
            span = None
        actor.set(self._span, span)
        actor.set(self._kind.state, new)
        if old == "cooldown":
            actor.remove(self._cooldown)
        self.events.send(TargetEvents.STATE_CHANGED, payload=(old, new))

    def join(self, user: gas.AbilitySystem, option: str, hold_time: float) -> None:
        target, actor, settings = self._target, self._actor, self._target.settings
        matched = tuple(tag for tag in settings.required_tags if user.has_tag(tag))
        slot = UseSlot(user=user, option=option, matched=matched, joined=actor.world.time)
        self._set_slots((*target.slots, slot), user)
        if target.state == "awake":
            self.move("active")
        if hold_time and target.state == "active" and len(target.slots) >= settings.quorum:
            if actor[self._span] is None:
                actor.set(self._span, UseSpan(actor.world.time, hold_time))

    def leave(self, user: gas.AbilitySystem) -> None:
        """A target that has been paused, disabled or suppressed meanwhile stays so."""
        target = self._target
        self._set_slots(tuple(slot for slot in target.slots if slot.user is not user), user)
        if target.state == "active" and not target.slots:
            self.move("awake")
        elif target.state != "paused" and len(target.slots) < target.settings.quorum:
            self._actor.set(self._span, None)

    def show(self, fraction: float, rate: float) -> None:
        self._actor.set(self._span, UseSpan(self._actor.world.time, 0, fraction=fraction, rate=rate))

    def finish_cycle(self, user: gas.AbilitySystem, cooldown: float) -> None:
        """Empty every slot, and go on to the cooldown, the next cycle or the end."""
        target, actor = self._target, self._actor
        self._set_slots((), user)
        actor.set(self._kind.cycles, target.cycles + 1)
        last = target.cycles_left == 0
        if target.state == "active":
            self.move("completed" if last else "cooldown" if cooldown else "awake")
        if target.state == "cooldown":
            actor.apply(self._cooldown, source=actor, set_by_caller={"seconds": cooldown})
        self.events.send(TargetEvents.CYCLE_COMPLETED, user)
        if last:
            self.events.send(TargetEvents.LIFECYCLE_COMPLETED, user)

    def _set_slots(self, slots: tuple[UseSlot, ...], user: gas.AbilitySystem) -> None:
        if slots != self._target.slots:
            self._actor.set(self._kind.slots, slots)
            self.events.send(TargetEvents.SLOTS_CHANGED, user)
