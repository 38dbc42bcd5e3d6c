"""A right prediction is never corrected, and a wrong one stops. These faults pass before the network is quiet."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from gas._base.clock import FLICKS
from gas._base.trace import TraceEvent
from gas.lab.checker.findings import OUR_FAULT, Finding, FindingKind, place_of
from gas.lab.checker.witness import Run

if TYPE_CHECKING:
    from gas.lab.lab import Lab

_WRITES = ("attribute.change", "field.change")


def check(lab: Lab) -> Iterator[Finding]:
    rejected = {it.key: it.time for it in lab.trace if it.kind == "key.reject" and it.machine != "server"}
    names = [link.client.name for link in lab._links]
    on_time: dict[tuple[str, str], bool] = {}
    for run, twin in lab._witness.with_twins():
        activation, whose = run.activation, (run.machine, run.activation.actor.name)
        if not activation.mirrored or activation.id.key <= 0 or names.count(run.machine) != 1:
            continue
        if twin is None:
            told = rejected.get(f"{run.machine}:{activation.id.key}")
            if told is not None and (run.ending is None or _on_the_lab(lab, run.ended_at) > told + 1e-6):
                yield _about(run, "outlives_holder", "went on after it was rejected", told)
            continue
        if activation.actor.replication == "minimal":
            continue  # she is sent no effects, so she cannot time them, and sees each again as the server had it
        together = twin.activation.began == activation.began
        on_time[whose] = on_time.get(whose, True) and together
        alike = run.ending == twin.ending == "end" and run.ended_when == twin.ended_when
        if run.came_back and together and alike and run.ended_under == twin.ended_under:
            what = "ended at the same moment as on the server, and then came back"
            yield _about(run, "flicker", what, _on_the_lab(lab, run.ended_at))
    for (machine, actor), punctual in on_time.items():
        if punctual:
            yield from _needless_correction(lab, machine, actor)


def _on_the_lab(lab: Lab, flicks: int) -> float:
    return max(0.0, (flicks - lab._origin) / FLICKS)


def _about(run: Run, kind: FindingKind, what: str, time: float) -> Finding:
    activation = run.activation
    message = f"on {run.machine}'s client, {activation.rules.name} {what}. {OUR_FAULT}"
    return Finding(
        kind, message, *place_of(activation.grant.ability), time, run.machine, activation.actor.name
    )


def _needless_correction(lab: Lab, machine: str, actor: str) -> Iterator[Finding]:
    """Until the two sides first differ, the server has nothing to tell her, so it is not she who differs."""
    stories: dict[str, list[TraceEvent]] = {machine: [], "server": []}
    for event in lab.trace:
        if event.actor == actor and event.machine in stories:
            if event.kind not in ("key.open", "key.confirm", "ability.fail", "cue.execute", "finding"):
                stories[event.machine].append(event)
    hers, servers = stories.values()
    predicted, expired = set(), set()
    for number, event in enumerate(hers):
        other = servers[number] if number < len(servers) else None
        written = event.kind in _WRITES and event.detail["cause"] == "server"
        # An effect that has ended can rightly come back, as the server may give it a later end.
        doubled = event.kind == "effect.apply" and not event.predicted and event.name not in expired
        if (written or doubled) and event.name in predicted and (other is None or other.time > event.time):
            message = f"{actor}'s {event.name} was corrected, though she predicted it rightly. {OUR_FAULT}"
            yield Finding("flicker", message, "", 0, event.time, machine, actor)
        if written or other is None or event.kind == "key.reject" or _gist(event) != _gist(other):
            return
        if event.kind == "effect.remove":
            expired.add(event.name)
        elif event.key is not None:
            predicted.add(event.name)


def _gist(event: TraceEvent) -> object:
    return event.kind, event.name, event.key, event.detail
