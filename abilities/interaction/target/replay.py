"""On a client, sends again the events that the server has sent to a target.

A client can miss events: before it joins, while the target is out of view, and while its connection is down.
So it also compares its open uses with the target's replicated slots. It starts a use that has a slot and is not
open, and ends one that is open and has no slot.
"""

from __future__ import annotations

from functools import partial
from weakref import WeakKeyDictionary

import gas
from abilities.interaction.interactor import has_used_up
from abilities.interaction.tags import TargetEvents
from abilities.interaction.target.interactable import Interactable, tracker_of
from abilities.interaction.target.relay import COMPLETED, SHARED, TARGET_LOST, Ending, RecentEvents
from abilities.interaction.target.slots import UseSlot
from gas.scene import Scene


class EventReplay:
    """One client's replay, for each target that is added to it."""

    def __init__(self, scene: Scene) -> None:
        self._heard: WeakKeyDictionary[Interactable, int] = WeakKeyDictionary()
        """For each target, the count of its events that are past."""
        self._in_use: dict[Interactable, dict[int, UseSlot]] = {}
        """Those that had users when last seen, with their slots by number."""
        scene.world.on_enter_view(self._skip_past_events)
        scene.on_tick(self._tick)

    def add(self, target: Interactable) -> None:
        self._skip_past_events(target.owner)
        target.owner.on_change(tracker_of(target).events.field, lambda _, new: self._hear(target, new))

    def _skip_past_events(self, actor: gas.AbilitySystem) -> None:
        """A use that is under way starts at the next tick, when the game has had time to add its listeners."""
        if (target := actor.attributes(Interactable)) is not None:
            self._heard[target] = tracker_of(target).events.count
            if target.slots:
                self._in_use.setdefault(target, {})

    def _tick(self) -> None:
        """Nothing announces that an actor has lost its `Interactable`, so the few that are in use are asked."""
        for target in tuple(self._in_use):
            self._end_lost(target, but=())
            self._start_missed(target)

    def _hear(self, target: Interactable, recent: RecentEvents) -> None:
        relay, (count, latest) = tracker_of(target).events, recent
        missed, self._heard[target] = count - self._heard[target], count
        items = latest[-missed:] if missed > 0 else ()
        self._end_lost(target, but=tuple(number for item in items for number in item[3:]))
        for index, user, payload, *number in items:
            if not number:
                relay.send(SHARED[index], user, payload)
            elif SHARED[index] == TargetEvents.STARTED:
                relay.start(number[0], user, payload, partial(self._ending, target, number[0]))
            else:
                relay.send_end(SHARED[index], user, payload, number[0])
        if slots := _slots_of(target):
            self._in_use[target] = slots

    def _end_lost(self, target: Interactable, but: tuple[int, ...]) -> None:
        relay, slots = tracker_of(target).events, _slots_of(target)
        for number in [it for it in relay.open if it not in slots and it not in but]:
            relay.end(number)

    def _start_missed(self, target: Interactable) -> None:
        """Only on a tick: the message that despawns a target may still list the users whose ends it brings."""
        relay, slots = tracker_of(target).events, _slots_of(target)
        if slots:
            self._in_use[target] = slots
        else:
            self._in_use.pop(target, None)
        for number, slot in slots.items():
            relay.start(number, slot.user, slot.option, partial(self._ending, target, number))

    def _ending(self, target: Interactable, number: int) -> Ending:
        slot = self._in_use.get(target, {}).get(number)
        return COMPLETED if slot and slot.user and has_used_up(slot.user, slot.joined) else TARGET_LOST


def _slots_of(target: Interactable) -> dict[int, UseSlot]:
    return {slot.use_number: slot for slot in target.slots} if target.present else {}
