"""A target's events: sending them, carrying them to the clients, and giving each start exactly one end.

Gameplay events do not replicate, but fields do. So the server keeps a field with a count of all events so far
and a list of the latest, from which `EventReplay` sends them again on a client. Only a field's last value in a
tick is sent, so an event must stay in the list until its tick is over.

Each machine keeps the uses whose `STARTED` it has sent, by number. An end is sent only for one of those, and
only once. If the target despawns or leaves view first, the ends are sent then, while its listeners can hear.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import gas
from abilities.interaction.request.reasons import Outcome, Reason
from abilities.interaction.tags import TargetEvents
from abilities.interaction.target.states import Stateful
from gas.scene import Scene

Item: TypeAlias = tuple[int, gas.AbilitySystem | None, object, *tuple[int, ...]]
"""An event's index in `SHARED`, its source and its payload. A start or an end also has the number of its use."""
RecentEvents: TypeAlias = tuple[int, tuple[Item, ...]]
"""How many events there have been, and the latest of them."""
Ending: TypeAlias = tuple[Outcome, Reason]

NO_EVENTS: RecentEvents = (0, ())
COMPLETED: Ending = ("completed", "none")
TARGET_LOST: Ending = ("cancelled", "target lost")

SHARED = (
    *(TargetEvents.STARTED, TargetEvents.STOPPED, TargetEvents.CANCELLED, TargetEvents.COMPLETED),
    *(TargetEvents.CYCLE_COMPLETED, TargetEvents.LIFECYCLE_COMPLETED, TargetEvents.COOLDOWN_COMPLETED),
    *(TargetEvents.SLOTS_CHANGED, TargetEvents.STATE_CHANGED, TargetEvents.ACTION_CHANGED),
)


@dataclass
class _OpenUse:
    user: gas.AbilitySystem | None
    ending: Callable[[], Ending]
    """How it ends, if that has to be now."""
    reason: object = None
    """That of its `COMPLETED` or `CANCELLED`, once one has been sent."""


class BusyTargets:
    """One machine's targets that have open uses. It ends those of a target that despawns or leaves view."""

    def __init__(self, scene: Scene) -> None:
        self.relays: dict[EventRelay, None] = {}
        scene.world.on_despawning(self._end_uses_of)
        scene.world.on_leave_view(self._end_uses_of)

    def _end_uses_of(self, actor: gas.AbilitySystem) -> None:
        for relay in [it for it in self.relays if it.actor is actor]:
            while relay.open:
                relay.end(next(iter(relay.open)))


class EventRelay:
    """Sends one target's events on this machine."""

    def __init__(self, target: Stateful, field: gas.Replicated[RecentEvents]) -> None:
        self.actor, self.field = target.owner, field
        self.open: dict[int, _OpenUse] = {}
        self._target, self._scene = target, Scene.of(target.owner)
        self._recent: deque[tuple[float, Item]] = deque()

    @property
    def count(self) -> int:
        """How many events the server has sent."""
        return self.actor[self.field][0]

    def send(
        self, event: str, user: gas.AbilitySystem | None = None, payload: object = None, *number: int
    ) -> None:
        """The server also adds it to the field, where it stays for at least 1.5 ticks."""
        actor, recent, now = self.actor, self._recent, self.actor.world.time
        if actor.is_authority and self._target.present:
            recent.append((now, (SHARED.index(event), user, payload, *number)))
            while recent[0][0] < now - 1.5 * self._scene.tick:
                recent.popleft()
            actor.set(self.field, (self.count + 1, tuple(item for _, item in recent)))
        actor.send_event(event, payload, source=user if user is not None and user.in_view else None)

    def start(
        self, number: int, user: gas.AbilitySystem | None, option: object, ending: Callable[[], Ending]
    ) -> None:
        """Send `STARTED`, unless that use is open already or the target has gone."""
        if number not in self.open and self._target.present:
            self.open[number] = _OpenUse(user, ending)
            self._scene.part(BusyTargets).relays[self] = None
            self.send(TargetEvents.STARTED, user, option, number)

    def end(self, number: int) -> None:
        """Send whatever an open use is still owed."""
        if (use := self.open.get(number)) is not None:
            outcome, reason = use.ending()
            event = TargetEvents.COMPLETED if outcome == "completed" else TargetEvents.CANCELLED
            try:
                self.send_end(event, use.user, reason, number)
            finally:  # a listener may have despawned the user, which cancels the ability that is calling
                self.send_end(TargetEvents.STOPPED, use.user, use.reason, number)

    def send_end(self, event: str, user: gas.AbilitySystem | None, reason: object, number: int) -> None:
        """Send `COMPLETED`, `CANCELLED` or `STOPPED`, if that use is owed it."""
        use = self.open.get(number)
        if use is None or (use.reason is not None and event != TargetEvents.STOPPED):
            return
        use.reason = reason
        if event == TargetEvents.STOPPED:
            del self.open[number]
            if not self.open:
                del self._scene.part(BusyTargets).relays[self]
        self.send(event, user, reason, number)


def send_rejected(target: Stateful | None, user: gas.AbilitySystem, reason: Reason) -> None:
    """Send `REJECTED` on this machine only. `throttled` is left out, so a flood cannot run the game's code."""
    if target is not None and target.present and reason != "throttled":
        target.owner.send_event(TargetEvents.REJECTED, reason, source=user)
