"""Each value of each actor over time, so that an actor never shows those of another with the same name."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from typing import TypeAlias

from gas._base.trace import Trace
from gas.lab.lives import Life, Reading, TraceWithLives
from gas.lab.wording import CHANGES

Values: TypeAlias = dict[str, list[int | Reading]]
"""For each attribute, in order: its readings, and the changes to it by their indices on the page."""


def histories_of(trace: Trace, order: Sequence[int]) -> list[tuple[Life, Values]]:
    """`order` has the index in the trace of each of the page's events."""
    lives = trace.lives if isinstance(trace, TraceWithLives) else _assumed_lives(trace)
    on_page = {index: number for number, index in enumerate(order)}
    changes: dict[tuple[str, str, int], list[int]] = {}
    for index, event in enumerate(trace):
        if event.kind in CHANGES:
            changes.setdefault((event.machine, event.actor, event.actor_id), []).append(index)
    histories = []
    for life in lives:
        indices = changes.get((life.machine, life.actor, life.id), [])
        last = len(trace) if life.last is None else life.last
        own = indices[bisect_left(indices, life.first) : bisect_left(indices, last)]
        steps: list[tuple[int, str, int | Reading]] = [(it.position, it.name, it) for it in life.readings]
        steps += [(index, trace.events[index].name, on_page[index]) for index in own]
        values: Values = {}
        for _, name, step in sorted(steps, key=lambda it: it[0]):
            values.setdefault(name, []).append(step)
        histories.append((life, values))
    return histories


def _assumed_lives(trace: Trace) -> list[Life]:
    """With only events to go by, each actor lives for the whole run, and began with each first old value."""
    lives: dict[tuple[str, str, int], Life] = {}
    begun = set()
    for event in trace:
        who = event.machine, event.actor, event.actor_id
        if who not in lives:
            lives[who] = Life(0, *who, start=0.0, first=0)
        if event.kind in CHANGES and (who, event.name) not in begun:
            begun.add((who, event.name))
            lives[who].readings.append(Reading(0, 0.0, event.name, event.detail.get("old")))
    return list(lives.values())
