"""The running half of an activation: its coroutine, and all that ends with that.

Nothing here replicates, and nothing here is undone. A client whose prediction was wrong stops the body, and
the rebuild of the actor's state takes back whatever the body did.

A body does not refer to its activation, so that a finished cast is freed at once and not by the cycle collector.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Literal, TypeAlias

from gas._base.empty import EMPTY
from gas._core.abilities.ability import Ability
from gas._core.abilities.costs import Payment
from gas._core.abilities.fiber import Fiber
from gas._core.actor import Actor
from gas._core.cues.cue import Cue
from gas._core.effects import loans, timing
from gas._core.effects.active import EffectInstance
from gas._core.listeners import Listeners, Subscription
from gas._core.results import Result
from gas._definitions.effect import Effect

if TYPE_CHECKING:
    from gas._core.system import AbilitySystem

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

    # These three are set when it starts.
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
    payments: tuple[Payment, ...] = ()
    cooldowns: tuple[EffectInstance, ...] = ()
    delivered = False
    """Whether it has changed anything but by paying. Until then, a save gives its payments and cooldowns back."""
    spawned: tuple[AbilitySystem, ...] = ()
    """What it spawned as it began, which it must not spawn again after a load."""
    windows = 0
    """How many later windows it has opened. Both copies count them, and so match each with its key."""
    presses = 0
    """How many windows presses have opened. These are not among `windows`."""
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

    def start(self, actor: Actor, ability: Ability) -> None:
        self.state, self.running = LIFE[self.state]["start"], True
        self.actor, self.ability, self.subscriptions = actor, ability, {}

    def stop(self) -> None:
        """Run its `finally` blocks, and end all that it keeps going."""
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

    def hold_local_cue(self, cue: Cue) -> None:
        if self.running:
            self.local_cues += (cue,)
            self.actor.cues.hold(cue)

    def end_loans(self, ended: Iterable[tuple[Actor, Effect]]) -> None:
        for pair in ended:
            loan = self.loans.get(pair)
            self.loans = {other: each for other, each in self.loans.items() if other != pair}
            if isinstance(loan, EffectInstance):
                timing.run_due_period(loan)
                loans.take_back(loan)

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
