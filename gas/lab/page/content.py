"""A run as the JSON that the page reads. `run.js` unpacks it."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator

import attrs

from gas._base.trace import Trace, TraceEvent
from gas.lab.lab import Lab, simulation_of
from gas.lab.lives import LOST, Reading, TraceWithLives, notes_in
from gas.lab.namesakes import Labels
from gas.lab.page.arrows import Arrow, arrows_of
from gas.lab.page.histories import histories_of
from gas.lab.page.rows import rows_of, verdicts_of
from gas.lab.plans import Plans
from gas.lab.timeline import in_lane_order
from gas.lab.unseen import unseen_in
from gas.lab.wording import as_typed, describe, family, point, with_roles

MAX_IDLE_ARROWS = 100_000
"""A run with more empty ticks than this has none of them on its page."""
_DROPPED = "dropped"
"""The reason by which the page knows a client that waits to come back, and so still has its state."""
_ESCAPE = re.compile(r"\\(?:\\|x([0-9a-f]{2})|u([0-9a-f]{4})|U(000[0-9a-f]{5}))")


class _Texts(dict[str, int]):
    """Numbers each text when it is first asked for, since a run says the same few things again and again."""

    def __missing__(self, text: str) -> int:
        self[text] = number = len(self)
        return number


def content_of(
    run: Lab | Trace, notes: Iterable[tuple[float, str]], failures: Iterable[tuple[float, str, str, int]] = ()
) -> dict[str, object]:
    lab = run if isinstance(run, Lab) else None
    # A finding enters the trace when the checker runs, and belongs where it happened.
    trace = run.trace if isinstance(run, Lab) else run
    placed = [it._replace(time=it.detail.get("at", it.time)) if it.kind == "finding" else it for it in trace]
    order = sorted(range(len(placed)), key=lambda index: placed[index].time)
    labels = Labels(trace)
    events = [labels.on(placed[index]) for index in order]
    failures = sorted(failures, key=lambda it: it[0])
    roles = [role for _, role in with_roles(events)]
    rows, texts, notes = rows_of(events, roles), _Texts(), sorted([*notes, *notes_in(trace)])
    machines = ["server", *(player.machine for player in lab.players.values())] if lab else []
    links = _links(lab) if lab else {}
    idle = sum(arrow.tone == "idle" for arrows in links.values() for arrow in arrows)
    keeps_idle = idle <= MAX_IDLE_ARROWS

    def packed(*fields: object) -> list[object]:
        return [texts[it] if isinstance(it, str) else it for it in fields]

    histories = histories_of(trace, order)
    plans = trace.plans if isinstance(trace, TraceWithLives) else Plans()
    plans.sample(all=True)
    times = [lab.time if lab else 0, *(it.time for it in events[-1:])]
    times += [it[0] for it in notes] + [it[0] for it in failures]
    times += [life.end or life.start for life, _ in histories]
    times += [it.points[-1][0] for it in plans.trails]
    content: dict[str, object] = {
        "end": round(max(times), 6),
        "about": as_typed(f"seed {lab.seed} · {lab.tick_rate} Hz") if lab else "",
        "machines": packed(*in_lane_order(machines, events)),
        "events": [
            [*packed(round(it.time, 6), *_subject(it), role, *_words(it), verdict), *_values(it)]
            for it, role, verdict in zip(events, roles, verdicts_of(events), strict=True)
        ],
        "rows": [packed(*attrs.astuple(row, recurse=False)) for row in rows],
        "lives": [
            [
                *packed(
                    life.machine,
                    labels.of(life.actor, life.id),
                    life.id,
                    _rounded(life.start),
                    _rounded(life.end),
                ),
                [[texts[name], [*map(_step, steps)]] for name, steps in values.items()],
            ]
            for life, values in histories
        ],
        "unseen": [
            packed(
                machine,
                labels.of(actor, id),
                id,
                round(start, 6),
                None if end == math.inf else round(end, 6),
                was_seen,
            )
            for machine, actor, id, start, end, was_seen in unseen_in(trace)
        ],
        "connections": [packed(*it) for it in _connections(lab)] if lab else [],
        "links": [
            [texts[machine], [packed(*it) for it in arrows if keeps_idle or it.tone != "idle"]]
            for machine, arrows in links.items()
        ],
        "keepsIdle": keeps_idle,
        "tick": 1 / lab.tick_rate if lab else 1 / 60,
        "map": _map(plans, texts, labels),
        "notes": [packed(round(time, 6), " ".join(text.split())) for time, text in notes],
        "failures": [
            [round(max(0, time), 6), packed(*message.split("\n")), texts[_place(file, line)]]
            for time, message, file, line in failures
        ],
    }
    return content | {"texts": [as_typed(text) for text in texts]}


def _map(plans: Plans, texts: _Texts, labels: Labels) -> dict[str, object] | None:
    def flat(points: Iterable[Iterable[float]]) -> list[float]:
        return [round(part, 3) for point in points for part in point]

    if plans.ground is None:
        return None
    trails = [
        [
            *(
                texts[it.machine],
                texts[labels.of(it.figure.name, it.figure.id)],
                texts[it.figure.kind],
                it.figure.radius,
                _rounded(it.end),
            ),
            [[round(time, 6), *flat([position])] for time, *position in it.points],
        ]
        for it in plans.trails
    ]
    return {
        "walls": [flat(it) for it in plans.ground.walls()],
        "solids": [flat(it) for it in plans.ground.solids()],
        "zones": [[texts[str(name)], flat(outline)] for name, outline in plans.ground.zones()],
        "trails": trails,
        "stoppedAt": plans.stopped_at,
    }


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
        place = _place(detail.get("file", ""), detail.get("line", 0))
        return " ".join(str(detail.get("message", event.name)).split()), place
    if detail.get("owner_only"):
        return describe(event), f"only this player saw {', '.join(detail['owner_only'])}"
    if "position" in detail:
        return describe(event), f"at {point(detail['position'])}"
    words = _unescaped(describe(event)) if event.kind == "field.change" else describe(event)
    return words, f"cause: {detail['cause']}" if detail.get("cause") else ""


def _place(file: str, line: int) -> str:
    return ":".join(str(part) for part in (file, line) if part)


def _step(step: int | Reading) -> object:
    """A change's index among the events, or a time with the value from then on, or with none if it was lost."""
    if isinstance(step, int):
        return step
    return [round(step.time, 6)] if step.value is LOST else [round(step.time, 6), _value(step.value)]


def _values(event: TraceEvent) -> list[object]:
    if event.kind.endswith(".change"):
        return [_value(event.detail.get("old")), _value(event.detail.get("new"))]
    if family(event.kind) == "missile":
        return [*event.detail.get("position", ())]
    return [_value(event.detail["stacks"])] if "stacks" in event.detail else []


def _value(value: object) -> object:
    """A number that can be plotted, or else text."""
    plotted = isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < math.inf
    return value if plotted else as_typed(_unescaped(str(value)))


def _unescaped(spelt: str) -> str:
    """The trace has the texts within a tuple as `repr` gives them, with a code for each joiner."""
    return _ESCAPE.sub(lambda it: chr(int(it[it.lastindex], 16)) if it.lastindex else it[0], spelt)


def _connections(lab: Lab) -> Iterator[tuple[str, float | None, float | None, str]]:
    """Each stretch of time for which a client had the server's state, and why it ended."""
    sim = simulation_of(lab)

    def seconds(flicks: int | None) -> float | None:
        return None if flicks is None else round(max(0, sim.trace_time(flicks)), 6)

    joined = {life.link: life.start for life in reversed(sim.trace.lives)}
    for number, link in enumerate(sim.links, 1):
        name, start, is_away = link.client.name, _rounded(joined.get(number)), False
        for absence in link.absences:
            if not is_away and absence.start != link.left_at:
                yield name, start, seconds(absence.start), _DROPPED
                is_away = True
            if absence.end is not None:
                start, is_away = seconds(absence.end), False
        if not is_away or link.left_at is not None:
            yield name, None if is_away else start, seconds(link.left_at), link.client.left or ""


def _rounded(time: float | None) -> float | None:
    return None if time is None else round(time, 6)
