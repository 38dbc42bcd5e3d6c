"""A right prediction must never be corrected, and a rejected ability must stop.

These faults heal before the network is quiet, so `agreement` cannot see them.
"""

from __future__ import annotations

from collections.abc import Iterator

from gas._base.trace import TraceEvent
from gas.lab.call_recorder import Run
from gas.lab.checker.findings import OUR_FAULT, Finding, FindingKind, place_of
from gas.lab.simulation import Simulation

_WRITES = ("attribute.change", "field.change")


def check(sim: Simulation) -> Iterator[Finding]:
    rejected = {it.key: it.time for it in sim.trace if it.kind == "key.reject" and it.machine != "server"}
    names = [link.client.name for link in sim.links]
    on_time: dict[tuple[str, str], bool] = {}
    for run, server_run in sim.calls.with_server_copies():
        activation, whose = run.activation, (run.machine, run.activation.actor.name)
        if not activation.mirrored or activation.id.key <= 0 or names.count(run.machine) != 1:
            continue
        if server_run is None:
            rejected_at = rejected.get(f"{run.machine}:{activation.id.key}")
            if rejected_at is not None and (
                run.ending is None or _trace_time(sim, run.ended_at) > rejected_at + 1e-6
            ):
                yield _finding(run, "outlives_holder", "went on after it was rejected", rejected_at)
            continue
        if activation.actor.replication == "minimal":
            continue  # the owner is sent no effects, so it sees each predicted one again from the server
        same_start = server_run.activation.began == activation.began
        on_time[whose] = on_time.get(whose, True) and same_start
        same_end = run.ending == server_run.ending == "end" and run.ended_when == server_run.ended_when
        if run.came_back and same_start and same_end and run.ended_under == server_run.ended_under:
            what = "ended at the same moment as on the server, and then came back"
            yield _finding(run, "flicker", what, _trace_time(sim, run.ended_at))
    for (machine, actor), punctual in on_time.items():
        if punctual:
            yield from _needless_correction(sim, machine, actor)


def _trace_time(sim: Simulation, flicks: int) -> float:
    return max(0.0, sim.trace_time(flicks))


def _finding(run: Run, kind: FindingKind, what: str, time: float) -> Finding:
    activation = run.activation
    message = f"on {run.machine}'s client, {activation.rules.name} {what}. {OUR_FAULT}"
    return Finding(
        kind, message, *place_of(activation.grant.ability), time, run.machine, activation.actor.name
    )


def _needless_correction(sim: Simulation, machine: str, actor: str) -> Iterator[Finding]:
    """Compare the two sides' events in order. It is a fault if the first difference is a correction itself."""
    by_machine: dict[str, list[TraceEvent]] = {machine: [], "server": []}
    for event in sim.trace:
        if event.actor == actor and event.machine in by_machine:
            if event.kind not in ("key.open", "key.confirm", "ability.fail", "cue.execute", "finding"):
                by_machine[event.machine].append(event)
    on_client, on_server = by_machine.values()
    predicted, expired = set(), set()
    for number, event in enumerate(on_client):
        other = on_server[number] if number < len(on_server) else None
        written = event.kind in _WRITES and event.detail["cause"] == "server"
        # An effect that has ended can rightly come back, as the server may give it a later end.
        doubled = event.kind == "effect.apply" and not event.predicted and event.name not in expired
        if (written or doubled) and event.name in predicted and (other is None or other.time > event.time):
            message = (
                f"{actor}'s {event.name} was corrected, though the client predicted it rightly. {OUR_FAULT}"
            )
            yield Finding("flicker", message, "", 0, event.time, machine, actor)
        if (
            written
            or other is None
            or event.kind == "key.reject"
            or _without_time(event) != _without_time(other)
        ):
            return
        if event.kind == "effect.remove":
            expired.add(event.name)
        elif event.key is not None:
            predicted.add(event.name)


def _without_time(event: TraceEvent) -> object:
    return event.kind, event.name, event.key, event.detail
