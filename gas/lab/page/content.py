"""A run as the JSON that the page reads. `run.js` unpacks it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator

import attrs

from gas._base.trace import Trace, TraceEvent
from gas.lab.lab import Lab, simulation_of
from gas.lab.page.arrows import Arrow, arrows_of
from gas.lab.page.rows import Row, rows_of, verdicts_of
from gas.lab.timeline import in_lane_order
from gas.lab.wording import describe, printable, with_roles

MAX_IDLE_ARROWS = 100_000
"""A run with more empty ticks than this has none of them on its page."""


class _Texts(dict[str, int]):
    """Numbers each text when it is first asked for, since a run says the same few things again and again."""

    def __missing__(self, text: str) -> int:
        self[text] = number = len(self)
        return number


def content_of(run: Lab | Trace, notes: Iterable[tuple[float, str]]) -> dict[str, object]:
    lab = run if isinstance(run, Lab) else None
    # A finding enters the trace when the checker runs, and belongs where it happened.
    trace = run.trace if isinstance(run, Lab) else run
    placed = (it._replace(time=it.detail.get("at", it.time)) if it.kind == "finding" else it for it in trace)
    events = sorted(placed, key=lambda event: event.time)
    roles = [role for _, role in with_roles(events)]
    rows, texts, notes = rows_of(events, roles), _Texts(), sorted(notes)
    machines = ["server", *(player.machine for player in lab.players.values())] if lab else []
    links = _links(lab) if lab else {}
    idle = sum(arrow.tone == "idle" for arrows in links.values() for arrow in arrows)
    keeps_idle = idle <= MAX_IDLE_ARROWS

    def packed(*fields: object) -> list[object]:
        return [texts[it] if isinstance(it, str) else it for it in fields]

    content: dict[str, object] = {
        "end": max([lab.time if lab else 0, *(it.time for it in events[-1:]), *(time for time, _ in notes)]),
        "about": printable(f"seed {lab.seed} · {lab.tick_rate} Hz") if lab else "",
        "machines": packed(*in_lane_order(machines, events)),
        "events": [
            [*packed(round(it.time, 6), *_subject(it), role, *_words(it), verdict), *_values(it)]
            for it, role, verdict in zip(events, roles, verdicts_of(events), strict=True)
        ],
        "rows": [packed(*attrs.astuple(row, recurse=False)) for row in rows],
        "steady": [packed(*it) for it in _steady_values(lab, rows)] if lab else [],
        "links": [
            [texts[machine], [packed(*it) for it in arrows if keeps_idle or it.tone != "idle"]]
            for machine, arrows in links.items()
        ],
        "keepsIdle": keeps_idle,
        "notes": [packed(round(time, 6), " ".join(text.split())) for time, text in notes],
    }
    return content | {"texts": [printable(text) for text in texts]}


def _links(lab: Lab) -> dict[str, list[Arrow]]:
    """A player who joins again has a second link, and the same lane."""
    links: dict[str, list[Arrow]] = {}
    sim = simulation_of(lab)
    for link in sim.links:
        links.setdefault(link.client.name, []).extend(arrows_of(sim, link))
    return {machine: sorted(arrows) for machine, arrows in links.items() if arrows}


def _subject(event: TraceEvent) -> tuple[str, ...]:
    return event.machine, event.kind, event.actor, event.name, event.key or ""


def _words(event: TraceEvent) -> tuple[str, str]:
    """What happened, and what else there is to know of it."""
    detail = event.detail
    if event.kind == "finding":
        place = ":".join(str(detail[part]) for part in ("file", "line") if detail.get(part))
        return " ".join(str(detail.get("message", event.name)).split()), place
    if detail.get("owner_only"):
        return describe(event), f"only this player saw {', '.join(detail['owner_only'])}"
    return describe(event), f"cause: {detail['cause']}" if detail.get("cause") else ""


def _values(event: TraceEvent) -> list[object]:
    if event.kind.endswith(".change"):
        return [_value(event.detail.get("old")), _value(event.detail.get("new"))]
    return [_value(event.detail["stacks"])] if "stacks" in event.detail else []


def _value(value: object) -> object:
    """A number that can be plotted, or else text."""
    plotted = isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < math.inf
    return value if plotted else printable(str(value))


def _steady_values(lab: Lab, rows: list[Row]) -> Iterator[tuple[str, str, str, list[object]]]:
    """A value that never changes is in no event, so it is read from the machine."""
    changed = {(row.machine, row.actor, row.name) for row in rows if row.group == "attribute"}
    actors = {row.actor for row in rows} | set(lab.players)
    sim = simulation_of(lab)
    runtimes = {"server": sim.server_runtime} | {it.client.name: it.client_runtime for it in sim.links}
    for machine, runtime in runtimes.items():
        for actor in runtime.actors.values():
            for slot in actor.attributes if actor.name in actors else ():
                untraced = any(getattr(slot.member, it, False) for it in ("meta", "transient"))
                told = not slot.member.owner_only or runtime.authority or actor.is_local
                if told and not untraced and (machine, actor.name, slot.member.name) not in changed:
                    yield machine, actor.name, slot.member.name, [_value(slot.value)]
