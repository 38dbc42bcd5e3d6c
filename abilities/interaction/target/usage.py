"""A target's state, slots and progress: how the server writes them, and how every machine reads them.

Progress is not sent on each tick. The server writes one `UseSpan` when a hold starts, pauses or resumes, and at
each press of a mash. Every machine works out the progress from that and its own clock. The span is None
whenever the target is neither active nor paused.
"""

from __future__ import annotations

from typing import NamedTuple, Protocol

import attrs

import gas
from abilities.interaction.act.hooks import may_write
from abilities.interaction.settings import TargetSettings
from abilities.interaction.tags import TargetEvents
from abilities.interaction.target.relay import EventRelay
from abilities.interaction.target.slots import UseSlot
from abilities.interaction.target.states import State, Stateful, check_transition


@attrs.frozen
class UseSpan:
    """The server's times, from which every machine works out the progress."""

    started: float
    length: float
    paused: float | None = None
    fraction: float = 0
    rate: float = 0
    """With no length, the progress was `fraction` at the start, and gains this much a second."""


class UseFields(NamedTuple):
    """The target's replicated fields that its tracker writes."""

    state: gas.Replicated[State]
    slots: gas.Replicated[tuple[UseSlot, ...]]
    cycles: gas.Replicated[int]
    span: gas.Replicated[UseSpan | None]


class _Target(Stateful, Protocol):
    @property
    def settings(self) -> TargetSettings: ...
    @property
    def slots(self) -> tuple[UseSlot, ...]: ...
    @property
    def cycles_left(self) -> int | None: ...


class UseTracker:
    """Keeps one target's fields consistent as users join and leave, and sends the events for each change."""

    def __init__(self, target: _Target, fields: UseFields, events: EventRelay, cooldown: gas.Effect) -> None:
        self.events = events
        self._target, self._actor = target, target.owner
        self._fields, self._cooldown = fields, cooldown
        self._quorum = 1
        """That of the option which is in use."""

    # On any machine

    @property
    def elapsed(self) -> float:
        span = self._actor[self._fields.span]
        if span is None:
            return 0
        return max(0, (self._actor.world.time if span.paused is None else span.paused) - span.started)

    @property
    def progress(self) -> float:
        span = self._actor[self._fields.span]
        if span is None:
            return 0
        reached = self.elapsed / span.length if span.length else span.fraction + span.rate * self.elapsed
        return max(0, min(1, reached))

    # On the server

    def ask(self, new: State, only_from: tuple[State, ...] = ()) -> None:
        """A change of state that the game asks for."""
        target = self._target
        if not may_write(target, lambda: self.ask(new, only_from)):
            return
        if only_from and target.state not in only_from:
            only = " or ".join(only_from)
            raise gas.UsageError(
                f"{self._actor.name} cannot go from {target.state} to {new} so: it is not {only}"
            )
        self.move(new)

    def move(self, new: State) -> None:
        """Change state, or raise `gas.UsageError` if the table forbids it. A pause keeps the elapsed time."""
        actor, old, span = self._actor, self._target.state, self._actor[self._fields.span]
        check_transition(actor.name, old, new)
        if span is not None and new == "paused":
            span = attrs.evolve(span, paused=actor.world.time)
        elif span is not None and new == "active":
            span = attrs.evolve(span, started=actor.world.time - self.elapsed, paused=None)
        else:
            span = None
        actor.set(self._fields.span, span)
        actor.set(self._fields.state, new)
        if old == "cooldown":
            actor.remove(self._cooldown)
        self.events.send(TargetEvents.STATE_CHANGED, payload=(old, new))

    def join(self, user: gas.AbilitySystem, option: str, hold_time: float, quorum: int) -> UseSlot:
        """Give the user a slot. A hold's time starts when the quorum is reached."""
        target, actor, self._quorum = self._target, self._actor, quorum
        slot = UseSlot(
            user=user,
            option=option,
            required=target.settings.required_tags,
            joined=actor.world.time,
            use_number=self.events.count,
        )
        self._set_slots((*target.slots, slot), user)
        if target.state == "awake":
            self.move("active")
        if hold_time and target.state == "active" and len(target.slots) >= quorum:
            if actor[self._fields.span] is None:
                actor.set(self._fields.span, UseSpan(actor.world.time, hold_time))
        return slot

    def leave(self, user: gas.AbilitySystem) -> None:
        """Free the user's slot. A target that was paused, disabled or suppressed meanwhile stays so."""
        target = self._target
        self._set_slots(tuple(slot for slot in target.slots if slot.user is not user), user)
        if target.state == "active" and not target.slots:
            self.move("awake")
        elif target.state != "paused" and len(target.slots) < self._quorum:
            self._actor.set(self._fields.span, None)

    def show(self, fraction: float, rate: float) -> None:
        """Publish progress that is not a hold's: where it stands now, and its change in a second."""
        self._actor.set(self._fields.span, UseSpan(self._actor.world.time, 0, fraction=fraction, rate=rate))

    def finish_cycle(self, user: gas.AbilitySystem, cooldown: float) -> None:
        """Empty every slot, and go on to the cooldown, the next cycle or the end."""
        target, actor = self._target, self._actor
        self._set_slots((), user)
        actor.set(self._fields.cycles, actor[self._fields.cycles] + 1)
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
            self._actor.set(self._fields.slots, slots)
            self.events.send(TargetEvents.SLOTS_CHANGED, user)
