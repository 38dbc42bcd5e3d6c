"""The state that each of a target's options has for itself, and `Action`, through which a game reads it.

Siblings refuse while one is in use, so the target's one list of slots and one span of progress serve them all.
What outlasts a use is kept by the option's name, in three replicated tables. Cycles and states are saved.
A cooldown is an effect, which a save keeps with its time left, and its table only tells the clients when it ends.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol, TypeAlias

import gas
from abilities.interaction.act.hooks import may_write
from abilities.interaction.tags import TargetEvents
from abilities.interaction.target.relay import EventRelay
from abilities.interaction.target.slots import UseSlot
from abilities.interaction.target.states import State, Stateful, check_transition

Cycles: TypeAlias = tuple[tuple[str, tuple[int, bool]], ...]
"""By name, the cycles that have finished and whether they have a limit. The last to be used comes last."""
States: TypeAlias = tuple[tuple[str, State], ...]
"""Those that are `disabled` or `completed`."""
ReadyTimes: TypeAlias = tuple[tuple[str | None, float], ...]
"""When each running cooldown ends. That of the whole target is under None."""

MOST_COUNTED = 64
"""Computed options can have any number of names, so only the latest counts are kept of those with no limit."""

action_cooldown = gas.Effect("action cooldown", duration=gas.SetByCaller("seconds"))
"""The causer in its context is the option's name."""


class ActionFields(NamedTuple):
    """The target's replicated fields that its `ActionTracker` writes."""

    cycles: gas.Replicated[Cycles]
    states: gas.Replicated[States]
    ready_times: gas.Replicated[ReadyTimes]


class _Target(Stateful, Protocol):
    @property
    def slots(self) -> tuple[UseSlot, ...]: ...


class ActionTracker:
    """Keeps the tables of one target's options. `whole_cooldown` is the effect of the target's own cooldown."""

    def __init__(
        self, target: _Target, fields: ActionFields, events: EventRelay, whole_cooldown: gas.Effect
    ) -> None:
        self.target = target
        self._actor, self._fields, self._events = target.owner, fields, events
        self._cooldown_names = (action_cooldown.name, whole_cooldown.name)

    # On any machine

    def own_states(self) -> dict[str, State]:
        """Of the options that are not awake, whatever the state of the whole target is."""
        actor, fields = self._actor, self._fields
        states: dict[str, State] = {it: "cooldown" for it, _ in actor[fields.ready_times] if it is not None}
        states.update(actor[fields.states])
        return states

    def state(self, name: str) -> State:
        """A target that is closed closes its options. One that is in use does not make the others `active`."""
        own, whole = self.own_states().get(name), self.target.state
        if own == "completed" or (own is not None and whole not in ("completed", "disabled", "suppressed")):
            return own
        return "awake" if whole == "active" and not self.slots(name) else whole

    def slots(self, name: str) -> tuple[UseSlot, ...]:
        return tuple(slot for slot in self.target.slots if slot.option == name)

    def cycles(self, name: str) -> int:
        return dict(self._actor[self._fields.cycles]).get(name, (0, False))[0]

    def ready_at(self, name: str) -> float | None:
        """When the later of its own cooldown and the target's ends."""
        return max(
            (at for it, at in self._actor[self._fields.ready_times] if it in (name, None)), default=None
        )

    # On the server

    def finish_cycle(self, name: str, limit: int, cooldown: float) -> None:
        """Count a cycle, and go on to the option's cooldown or its end."""
        actor, cycles = self._actor, self.cycles(name) + 1
        counts = [it for it in actor[self._fields.cycles] if it[0] != name] + [(name, (cycles, limit > 0))]
        forgotten = [it for it, (_, limited) in counts if not limited][:-MOST_COUNTED]
        actor.set(self._fields.cycles, tuple(it for it in counts if it[0] not in forgotten))
        if 0 < limit <= cycles:
            self._write(self._fields.states, {**dict(actor[self._fields.states]), name: "completed"})
        elif cooldown:
            context = gas.Context(causer=name)
            actor.apply(action_cooldown, actor, set_by_caller={"seconds": cooldown}, context=context)

    def move(self, name: str, new: State) -> None:
        """Disable or wake an option, either of which ends its cooldown."""
        if not may_write(self.target, lambda: self.move(name, new)):
            return
        actor = self._actor
        check_transition(f"{name!r} of {actor.name}", self.own_states().get(name, "awake"), new)
        states = {**dict(actor[self._fields.states]), name: new}
        self._write(self._fields.states, {it: state for it, state in states.items() if state != "awake"})
        for active in actor.effects():
            if active.effect.name == action_cooldown.name and active.spec.context.causer == name:
                actor.remove(active)

    def follow_effects(self, changed: gas.Effect | None = None) -> None:
        """Publish when each cooldown ends. It is called as an effect comes or goes, which a load makes it do too."""
        if changed is not None and changed.name not in self._cooldown_names:
            return
        now = self._actor.world.time
        running = (it for it in self._actor.effects() if it.effect.name in self._cooldown_names)
        self._write(self._fields.ready_times, {it.spec.context.causer: now + it.remaining for it in running})

    def _write(self, field: gas.Replicated[Any], table: Mapping[Any, object]) -> None:
        before = self.own_states()
        self._actor.set(field, tuple(table.items()))
        after = self.own_states() if self.target.present else before
        for name in before | after:
            old, new = before.get(name, "awake"), after.get(name, "awake")
            if old != new:
                self._events.send(TargetEvents.ACTION_CHANGED, payload=(name, old, new))


class Action:
    """The live state of one option of one target. `Interactable.action` returns it."""

    def __init__(self, tracker: ActionTracker, name: str) -> None:
        self.name = name
        self._tracker = tracker

    @property
    def state(self) -> State:
        """The option's own state, unless that of the whole target keeps it from being used."""
        return self._tracker.state(self.name)

    @property
    def slots(self) -> tuple[UseSlot, ...]:
        """A slot for each actor that is using the option now."""
        return self._tracker.slots(self.name)

    @property
    def cycles(self) -> int:
        """How many of its cycles have finished."""
        return self._tracker.cycles(self.name)

    @property
    def cooldown(self) -> float:
        """Seconds until neither it nor its target is cooling down."""
        ready_at = self._tracker.ready_at(self.name)
        return 0 if ready_at is None else max(0, ready_at - self._tracker.target.owner.world.time)

    def disable(self) -> None:
        """On the server, cancel any use of it, and refuse everyone until `wake`. Its siblings go on."""
        self._tracker.move(self.name, "disabled")

    def wake(self) -> None:
        """On the server, enable the option again after `disable`, or cut its own cooldown short."""
        self._tracker.move(self.name, "awake")
