"""A target's events, on their way from the server to the other machines."""

from __future__ import annotations

from collections import deque
from typing import TypeAlias

import gas
from abilities.interaction.request.reasons import Reason
from abilities.interaction.tags import TargetEvents
from abilities.interaction.target.states import Stateful
from gas.scene import Scene

Item: TypeAlias = tuple[int, gas.AbilitySystem | None, object]
"""An event's place in `_SHARED`, its source and its payload."""
RecentEvents: TypeAlias = tuple[int, tuple[Item, ...]]
"""How many events there have been, and the latest of them."""

NO_EVENTS: RecentEvents = (0, ())

_SHARED = (
    *(TargetEvents.STARTED, TargetEvents.STOPPED, TargetEvents.CANCELLED, TargetEvents.COMPLETED),
    *(TargetEvents.CYCLE_COMPLETED, TargetEvents.LIFECYCLE_COMPLETED, TargetEvents.COOLDOWN_COMPLETED),
    *(TargetEvents.SLOTS_CHANGED, TargetEvents.STATE_CHANGED),
)


class EventRelay:
    """Sends one target's events on the server, and again on each machine that relays them."""

    def __init__(self, target: Stateful, field: gas.Replicated[RecentEvents]) -> None:
        self._target, self._actor, self._field = target, target.owner, field
        self._recent: deque[tuple[float, Item]] = deque()

    def send(self, event: str, user: gas.AbilitySystem | None = None, payload: object = None) -> None:
        """Only a tick's last value of a field is sent, so an event is kept until its tick is surely over."""
        actor, recent, now = self._actor, self._recent, self._actor.world.time
        if self._target.present:
            recent.append((now, (_SHARED.index(event), user, payload)))
            while recent[0][0] < now - 1.5 * Scene.of(actor).tick:
                recent.popleft()
            actor.set(self._field, (actor[self._field][0] + 1, tuple(item for _, item in recent)))
        actor.send_event(event, payload, source=user)

    def replay_on_client(self) -> None:
        """On a client, from now on."""
        self._actor.on_change(self._field, self._hear)

    def _hear(self, old: RecentEvents, new: RecentEvents) -> None:
        missed = new[0] - old[0]
        for number, user, payload in new[1][-missed:] if missed > 0 else ():
            self._actor.send_event(_SHARED[number], payload, source=user)


def send_rejected(target: Stateful | None, user: gas.AbilitySystem, reason: Reason) -> None:
    """On this machine only, since a rejection changes nothing. A flood must not run the game's code."""
    if target is not None and target.present and reason != "throttled":
        target.owner.send_event(TargetEvents.REJECTED, reason, source=user)
