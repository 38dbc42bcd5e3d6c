"""A trace sorted into rows: one for each thing that each machine knows of each actor."""

from __future__ import annotations

from collections.abc import Sequence

import attrs

from gas._base.trace import TraceEvent
from gas.lab.wording import ENDS, STARTS, VERDICTS, Role, family

_STARTS = {"key.open", *STARTS}
_ENDS = {*VERDICTS, *ENDS}


@attrs.define
class Row:
    """Events are given by their indices in the trace."""

    machine: str
    actor: str
    group: str
    """The first word of its events' kinds. A replicated field counts as an attribute."""
    name: str
    spans: list[list[float]] = attrs.Factory(list)
    """For each span: the event that began it, and the one that ended it or -1. A montage adds its end time."""
    marks: list[int] = attrs.Factory(list)


def rows_of(events: Sequence[TraceEvent], roles: Sequence[Role]) -> list[Row]:
    rows: dict[tuple[str, str, str, str], Row] = {}
    running: dict[object, list[list[float]]] = {}
    for number, event in enumerate(events):
        group = family(event.kind).replace("field", "attribute")
        name = "" if group in ("key", "finding", "view") else event.detail.get("montage", event.name)
        place = (event.machine, event.actor, group, name.casefold() if group in ("tag", "cue") else name)
        row = rows.get(place)
        if row is None:
            row = rows[place] = Row(event.machine, event.actor, group, name)
        subject = (event.machine, event.key) if group == "key" else place
        if group == "montage":
            _place_montage(event, number, row, running.setdefault(place[:3], []))
        elif event.kind in _STARTS:
            row.spans.append([number, -1])
            running.setdefault(subject, []).append(row.spans[-1])
        elif event.kind in _ENDS and (spans := running.get(subject)):
            # An event does not say which of several like spans ended. Assume the newest if undone, else the oldest.
            spans.pop(-1 if roles[number] == "undone" else 0)[1] = number
        else:
            row.marks.append(number)
    return list(rows.values())


def _place_montage(event: TraceEvent, number: int, row: Row, played: list[list[float]]) -> None:
    """An actor shows one montage at a time, and no event tells of one that runs to its end."""
    showing = played[-1] if played and played[-1][1] < 0 and played[-1][2] > event.time else None
    if event.kind == "montage.notify" or (event.kind == "montage.stop" and showing is None):
        row.marks.append(number)
        return
    if showing is not None:
        showing[1:] = (number if event.kind == "montage.stop" else -1, round(event.time, 6))
    if event.kind == "montage.play":
        played[:] = [[number, -1, round(event.time + event.detail.get("seconds", 0), 6)]]
        row.spans.append(played[0])


def verdicts_of(events: Sequence[TraceEvent]) -> list[int]:
    """For each predicted event, the index of its key's verdict on the same machine. Otherwise -1."""
    verdicts = [-1] * len(events)
    waiting: dict[tuple[str, str | None], list[int]] = {}
    for number, event in enumerate(events):
        if event.predicted:
            waiting.setdefault((event.machine, event.key), []).append(number)
        elif event.kind in VERDICTS:
            for each in waiting.pop((event.machine, event.key), ()):
                verdicts[each] = number
    return verdicts
