"""When each machine had each actor, and the values that it had at first. The page shows them.

Events cannot say this. None tells of a spawn, a despawn or a starting value. So these are kept beside the events,
each with the number of events that came before it. Nothing here runs in a tick unless an actor or an attribute set
comes or goes.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

import attrs

from gas._base.shown import show
from gas._base.trace import Trace
from gas._core.actor import Actor
from gas._core.attributes.slot import Slot
from gas._core.listeners import Listeners, Subscription
from gas._core.runtime import Runtime
from gas._core.system import AbilitySystem
from gas._definitions.attributes import AttributeSet
from gas._definitions.visibility import Team
from gas.lab.plans import Plans

LOST = ...
"""The value of an attribute whose set has been removed, or that has become a secret."""


class Reading(NamedTuple):
    position: int
    """How many events came before it."""
    time: float
    name: str
    value: object
    """Spelt as an event would spell it."""


@attrs.define(eq=False)
class Life:
    """One machine's copy of one actor."""

    link: int
    """The machine's number. A player who joins again is a new machine with the same name."""
    machine: str
    actor: str
    id: int
    start: float
    first: int
    last: int | None = None
    """The events with its id from index `first` up to `last` are its own."""
    end: float | None = None
    readings: list[Reading] = attrs.Factory(list)
    view_changes: list[float] = attrs.Factory(list)
    """When it left its client's view, when it came back, and so on."""


class TraceWithLives(Trace):
    def __init__(self, has_rules: bool = False) -> None:
        super().__init__()
        self.has_rules = has_rules
        self.lives: list[Life] = []
        """A missile has none."""
        self.plans = Plans()
        self.notes: list[tuple[float, str]] = []
        """When a player was dropped, came back or ran out of grace, in words."""

    def watch(self, link: int, machine: str, runtime: Runtime, time: Callable[[], float]) -> None:
        watcher, actors = _Watcher(self, link, machine, runtime, time), runtime.actors
        Subscription(runtime, actors.spawned, watcher.spawned)
        Subscription(runtime, actors.gained_attributes, watcher.gained)
        Subscription(runtime, actors.despawned, watcher.despawned)
        for listeners in (actors.left_view, actors.entered_view):
            Subscription(runtime, listeners, watcher.changed_view)

    def restart_clock(self) -> None:
        """Put all that has happened at time 0."""
        self.events[:] = [event._replace(time=0.0) for event in self.events]
        self.plans.restart_clock()
        self.notes = [(0.0, text) for _, text in self.notes]
        for life in self.lives:
            life.start, life.end = 0.0, life.end and 0.0
            life.readings = [it._replace(time=0.0) for it in life.readings]
            life.view_changes = [0.0] * len(life.view_changes)


def notes_in(events: object) -> list[tuple[float, str]]:
    """Only a lab's own trace has any."""
    return events.notes if isinstance(events, TraceWithLives) else []


@attrs.define(eq=False)
class _Watcher:
    """Listens to one machine."""

    _trace: TraceWithLives
    _link: int
    _machine: str
    _runtime: Runtime
    _time: Callable[[], float]
    _lives: dict[Actor, Life] = attrs.Factory(dict)

    def spawned(self, front: AbilitySystem) -> None:
        actor = front._actor
        if not actor.alive or actor.is_a_missile:  # an earlier listener may have despawned it
            return
        life = Life(self._link, self._machine, actor.name, actor.id, self._time(), len(self._trace))
        self._trace.lives.append(life)
        self._lives[actor] = life
        actor.watchers = actor.watchers or Listeners()
        Subscription(self._runtime, actor.watchers, lambda: self._note_reach(actor))

    def gained(self, home: AttributeSet) -> None:
        actor = home.owner._actor
        if (life := self._lives.get(actor)) is not None:
            self._read(life, _traced(actor, actor.attributes.sets[home]))
            if isinstance(home, Team) and self._trace.has_rules and self._link:
                actor.attributes.listen(Team.side, lambda change: self._note_team(actor))
                self._note_team(actor)

    def changed_view(self, front: AbilitySystem) -> None:
        if (life := self._lives.get(front._actor)) is not None:
            life.view_changes.append(self._time())
            self._note_reach(front._actor)

    def despawned(self, front: AbilitySystem) -> None:
        if (life := self._lives.pop(front._actor, None)) is not None:
            life.end, life.last = self._time(), len(self._trace)
            if self._trace.has_rules and self._link:
                self._note_team(front._actor)

    def _read(self, life: Life, slots: list[Slot]) -> None:
        position, time = len(self._trace), self._time()
        life.readings += [Reading(position, time, slot.member.name, show(slot.heard)) for slot in slots]

    def _note_team(self, actor: Actor) -> None:
        """A change of side changes which secrets the client is told: that actor's, or for its own, everyone's."""
        for each in [actor] if actor.peer is None else self._lives:
            self._note_reach(each)

    def _note_reach(self, actor: Actor) -> None:
        """Note the values that this machine has lost, and those that it has been let in on."""
        if actor.alive and (life := self._lives.get(actor)) is not None:
            last = {it.name: it.value for it in life.readings}
            told = {slot.member.name: slot for slot in _traced(actor, actor.attributes)}
            lost = [name for name, value in last.items() if value is not LOST and name not in told]
            life.readings += [Reading(len(self._trace), self._time(), name, LOST) for name in lost]
            self._read(life, [slot for name, slot in told.items() if last.get(name, LOST) is LOST])


def _traced(actor: Actor, slots: Iterable[Slot]) -> list[Slot]:
    """Those that this machine is told, and whose changes are events."""
    told = (slot for slot in slots if slot.member in actor.attributes.slots)
    return [slot for slot in told if slot.member._is_traced and not getattr(slot.member, "meta", False)]
