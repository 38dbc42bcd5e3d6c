"""A target's events, on their way from the server to the other machines."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from typing import TypeAlias

import gas
from abilities.interaction.tags import TargetEvents

Item: TypeAlias = tuple[int, gas.AbilitySystem | None, object]
"""An event's place in `_SHARED`, its source and its payload."""
News: TypeAlias = tuple[int, tuple[Item, ...]]
"""How many events there have been, and the latest of them."""

NO_NEWS: News = (0, ())

_SHARED = (
    *(TargetEvents.STARTED, TargetEvents.STOPPED, TargetEvents.CANCELLED, TargetEvents.COMPLETED),
    *(TargetEvents.CYCLE_COMPLETED, TargetEvents.LIFECYCLE_COMPLETED, TargetEvents.COOLDOWN_COMPLETED),
    *(TargetEvents.SLOTS_CHANGED, TargetEvents.STATE_CHANGED),
)


class Herald:
    """Only a tick's last value of a field is sent, so an event is kept until its tick is surely over."""

    def __init__(self, tick: float) -> None:
        self._keep = 1.5 * tick
        self._recent: deque[tuple[float, Item]] = deque()

    def add(
        self, news: News, now: float, event: str, user: gas.AbilitySystem | None, payload: object
    ) -> News:
        self._recent.append((now, (_SHARED.index(event), user, payload)))
        while self._recent[0][0] < now - self._keep:
            self._recent.popleft()
        return news[0] + 1, tuple(item for _, item in self._recent)


def since(old: News, new: News) -> Iterator[tuple[str, gas.AbilitySystem | None, object]]:
    unheard = new[0] - old[0]
    for number, user, payload in new[1][-unheard:] if unheard > 0 else ():
        yield _SHARED[number], user, payload
