"""Which values follow which, across the actors of a world.

Each slot has a rank above those that it follows. Changes spread in order of rank, so no value is ever
computed from one that is about to change: a clamp that saw such a value would lower a base for good.
Ranks are raised edge by edge, since a live magnitude adds an edge in the middle of a cast.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from heapq import heapify, heappop, heappush

from gas._base.errors import LoopError
from gas._core.attributes.slot import Follower, Slot


def refuse_cycles(edges: Sequence[tuple[Slot, Slot]]) -> None:
    """Raise if making the second slot of each pair follow the first would close a cycle."""
    for source, target in edges:
        came_from: dict[Slot, Slot] = {target: source}
        frontier = [target]
        while frontier and source not in came_from:
            slot = frontier.pop()
            added = [after for before, after in edges if before is slot]
            for after in [*(slot.followers or {}).values(), *added]:
                if after is not None and after not in came_from:
                    came_from[after] = slot
                    frontier.append(after)
        if source in came_from:
            path = [source, came_from[source]]
            while path[-1] is not source:
                path.append(came_from[path[-1]])
            names = (f"{slot.member} of {slot.home.owner.name}" for slot in reversed(path))
            raise LoopError("attributes would follow each other in a cycle: " + " -> ".join(names))


def link(source: Slot, follower: Follower, target: Slot | None) -> None:
    if source.followers is None:
        source.followers = {}
    source.followers[follower] = target
    source.watched = True
    raising = [(source, target)]
    while raising:
        before, slot = raising.pop()
        if slot is not None and slot.rank <= before.rank:
            slot.rank = before.rank + 1
            raising.extend((slot, after) for after in (slot.followers or {}).values())


def unlink(source: Slot, follower: Follower) -> None:
    if source.followers:
        source.followers.pop(follower, None)


def spread(slots: Iterable[Slot]) -> Iterable[Slot]:
    """Refresh the slots and all that follows them, and give them in the order in which that was done."""
    due: dict[Slot | None, dict[Follower, None]] = {slot: {} for slot in slots}
    queue = [(slot.rank, order, slot) for order, slot in enumerate(due) if slot is not None]
    heapify(queue)
    done = []
    while queue:
        slot = heappop(queue)[2]
        for follower in due[slot]:
            follower.follow()
        slot.refresh()
        done.append(slot)
        if slot.followers:
            for follower, target in slot.followers.items():
                if target is not None and target not in due:
                    heappush(queue, (target.rank, len(due), target))
                due.setdefault(target, {})[follower] = None
    for follower in due.get(None, ()):
        follower.follow()
    return done
