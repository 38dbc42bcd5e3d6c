"""Carries a target's events from the server to the clients.

Gameplay events do not replicate, but fields do. So the server keeps a field with a count of all events so far
and a list of the latest. When the field changes, a client sends locally as many of the latest as the count went
up by. A late joiner's first value is not a change, so old events are not replayed.

Only a field's last value in a tick is sent, so an event must stay in the list until its tick is over.
"""

from __future__ import annotations

from collections import deque
from typing import TypeAlias

import gas
from abilities.interaction.request.reasons import Reason
from abilities.interaction.tags import TargetEvents
from abilities.interaction.target.states import Stateful
from gas.scene import Scene

Item: TypeAlias = tuple[int, gas.AbilitySystem | None, object]
"""An event's index in `_SHARED`, its source and its payload."""
RecentEvents: TypeAlias = tuple[int, tuple[Item, ...]]
"""How many events there have been, and the latest of them."""

NO_EVENTS: RecentEvents = (0, ())

_SHARED = (
    *(TargetEvents.STARTED, TargetEvents.STOPPED, TargetEvents.CANCELLED, TargetEvents.COMPLETED),
    *(TargetEvents.CYCLE_COMPLETED, TargetEvents.LIFECYCLE_COMPLETED, TargetEvents.COOLDOWN_COMPLETED),
    *(TargetEvents.SLOTS_CHANGED, TargetEvents.STATE_CHANGED),
)


class EventRelay:
    """Sends one target's events on the server, and replays them on each client."""

    def __init__(self, target: Stateful, field: gas.Replicated[RecentEvents]) -> None:
        self._target, self._actor, self._field = target, target.owner, field
        self._recent: deque[tuple[float, Item]] = deque()

    def send(self, event: str, user: gas.AbilitySystem | None = None, payload: object = None) -> None:
        """On the server, send the event and add it to the field. It stays there for at least 1.5 ticks."""
        actor, recent, now = self._actor, self._recent, self._actor.world.time
        if self._target.present:
            recent.append((now, (_SHARED.index(event), user, payload)))
            while recent[0][0] < now - 1.5 * Scene.of(actor).tick:
                recent.popleft()
            actor.set(self._field, (actor[self._field][0] + 1, tuple(item for _, item in recent)))
        actor.send_event(event, payload, source=user)

    def replay_on_client(self) -> None:
        """From now on, send here each event that arrives in the field."""
        self._actor.on_change(self._field, self._hear)

    def _hear(self, old: RecentEvents, new: RecentEvents) -> None:
        missed = new[0] - old[0]
        for number, user, payload in new[1][-missed:] if missed > 0 else ():
            self._actor.send_event(_SHARED[number], payload, source=user)


def send_rejected(target: Stateful | None, user: gas.AbilitySystem, reason: Reason) -> None:
    """Send `REJECTED` on this machine only. `throttled` is left out, so a flood cannot run the game's code."""
    if target is not None and target.present and reason != "throttled":
        target.owner.send_event(TargetEvents.REJECTED, reason, source=user)
