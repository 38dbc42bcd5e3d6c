"""The spans of time in which an actor was out of a client's view, for the page and the terminal's timeline."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gas._base.trace import TraceEvent
from gas.lab.lives import Life, TraceWithLives


class Unseen(NamedTuple):
    machine: str
    actor: str
    id: int
    start: float
    end: float
    """Infinite if it lasted to the end of the run."""
    was_seen: bool
    """False until the actor first reaches that client."""


def unseen_in(events: Iterable[TraceEvent]) -> list[Unseen]:
    """In order of their starts. Bare events do not tell of an actor that a client has yet to see."""
    has_lives = isinstance(events, TraceWithLives) and events.lives
    spans = _from_lives(events) if has_lives else _from_events(events)  # type: ignore[arg-type]
    return sorted((it for it in spans if it.start < it.end), key=lambda it: it.start)


def _from_lives(trace: TraceWithLives) -> Iterator[Unseen]:
    by_link: dict[int, list[Life]] = {}
    for life in trace.lives if trace.has_rules else ():
        by_link.setdefault(life.link, []).append(life)
    # The server's lane is empty for the other actors too, and a large world has thousands.
    eventful = {event.actor for event in trace if event.machine == "server"} if by_link else set()
    on_server = [life for life in by_link.pop(0, ()) if life.actor in eventful]
    for lives in by_link.values():
        machine, joined, left = lives[0].machine, lives[0].start, max(map(_end, lives))
        arrivals = {life.id: life.start for life in reversed(lives)}
        for life in on_server:
            end = min(arrivals.get(life.id, _end(life)), left)
            yield Unseen(machine, life.actor, life.id, max(life.start, joined), end, was_seen=False)
        for life in lives:
            times = [*life.view_changes, _end(life)]
            for start, end in zip(times[::2], times[1::2], strict=False):
                yield Unseen(machine, life.actor, life.id, start, end, was_seen=True)


def _from_events(events: Iterable[TraceEvent]) -> Iterator[Unseen]:
    left: dict[tuple[str, str, int], list[float]] = {}
    for event in events:
        who = event.machine, event.actor, event.actor_id
        if event.kind == "view.leave":
            left.setdefault(who, []).append(event.time)
        elif event.kind == "view.enter" and (starts := left.get(who)):
            yield Unseen(*who, starts.pop(0), event.time, was_seen=True)
    for who, starts in left.items():
        yield from (Unseen(*who, start, math.inf, was_seen=True) for start in starts)


def _end(life: Life) -> float:
    return math.inf if life.end is None else life.end
