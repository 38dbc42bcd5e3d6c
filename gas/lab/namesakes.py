"""Labels such as `orc #2`, for the timelines to tell apart actors that share a name."""

from __future__ import annotations

import math
from collections.abc import Iterable

from gas._base.trace import TraceEvent
from gas.lab.lives import Life, TraceWithLives
from gas.lab.wording import family


class Labels:
    """An actor that takes a name after another has gone, as when a player joins again, keeps the plain name."""

    def __init__(self, events: Iterable[TraceEvent]) -> None:
        has_lives = isinstance(events, TraceWithLives) and events.lives
        self._shared = _alive_together(events.lives) if has_lives else _with_several_ids(events)  # type: ignore[attr-defined]

    def of(self, name: str, id: int) -> str:
        return f"{name} #{id}" if id and name in self._shared else name

    def on(self, event: TraceEvent) -> TraceEvent:
        is_shared = event.actor in self._shared
        return event._replace(actor=self.of(event.actor, event.actor_id)) if is_shared else event


def _alive_together(lives: list[Life]) -> set[str]:
    shared, ends = set(), dict[tuple[int, str], float]()
    for life in lives:
        if life.start < ends.get((life.link, life.actor), -math.inf):
            shared.add(life.actor)
        ends[life.link, life.actor] = math.inf if life.end is None else life.end
    return shared


def _with_several_ids(events: Iterable[TraceEvent]) -> set[str]:
    """Bare events do not say who lived when. Like missiles share their lines."""
    ids, missiles = dict[str, set[int]](), set()
    for event in events:
        ids.setdefault(event.actor, {0}).add(event.actor_id)
        if family(event.kind) == "missile":
            missiles.add(event.name)
    return {name for name, found in ids.items() if len(found) > 2} - missiles
