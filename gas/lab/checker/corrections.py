"""A right prediction must never be corrected, and a rejected ability must stop.

These faults heal before the network is quiet, so `agreement` cannot see them.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

from gas._base.trace import TraceEvent
from gas.lab.call_recorder import Run
from gas.lab.checker.findings import Finding, FindingKind, fault_in_gas
from gas.lab.simulation import Simulation
from gas.lab.wording import CHANGES

_NOT_COMPARED = (
    *("key.open", "key.confirm", "ability.fail", "cue.execute", "finding"),
    *("missile.launch", "missile.hit", "missile.miss"),
)


def check(sim: Simulation) -> Iterator[Finding]:
    rejected = {it.key: it.time for it in sim.trace if it.kind == "key.reject" and it.machine != "server"}
    names = [link.client.name for link in sim.links]
    on_time: dict[tuple[str, str, int], bool] = {}
    for run, server_run in sim.calls.with_server_copies():
        activation, whose = run.activation, (run.machine, run.activation.actor.name, run.activation.actor.id)
        if not activation.mirrored or activation.id.key <= 0 or names.count(run.machine) != 1:
            continue
        if server_run is None:
            rejected_at = rejected.get(f"{run.machine}:{activation.id.key}")
            ended_at = math.inf if run.ending is None else _trace_time(sim, run.ended_at)
            if rejected_at is not None and ended_at > rejected_at + 1e-6:
                yield _finding(run, "outlives_holder", "went on after it was rejected", rejected_at)
            continue
        same_start = server_run.activation.began == activation.began
        on_time[whose] = on_time.get(whose, True) and same_start
        same_end = run.ending == "end" and _ending(run) == _ending(server_run)
        if run.came_back and same_start and same_end:
            what = "ended at the same moment as on the server, and then came back"
            yield _finding(run, "flicker", what, _trace_time(sim, run.ended_at))
    for whose, always_on_time in on_time.items():
        if always_on_time:
            yield from _needless_correction(sim, *whose)


def _ending(run: Run) -> object:
    return run.ending, run.ended_on_own_clock, run.ended_under


def _trace_time(sim: Simulation, flicks: int) -> float:
    return max(0.0, sim.trace_time(flicks))


def _finding(run: Run, kind: FindingKind, what: str, time: float) -> Finding:
    what = f"on {run.machine}'s client, {run.name} {what}"
    return fault_in_gas(
        kind, what, time, run.machine, run.activation.actor.name, run.activation.grant.ability
    )


def _needless_correction(sim: Simulation, machine: str, actor: str, id: int) -> Iterator[Finding]:
    """Compare the two sides' events in order. It is a fault if the first difference is a correction itself."""
    events = [it for it in sim.trace if it.actor_id == id and it.kind not in _NOT_COMPARED]
    on_server = (it for it in events if it.machine == "server")
    predicted, expired = set(), set()
    until = sim.first_rebased(sim.link_of(machine))
    for event in (it for it in events if it.machine == machine and it.time < until):
        other = next(on_server, None)
        written = event.kind in CHANGES and event.detail["cause"] == "server"
        # An effect that has ended can rightly come back, as the server may give it a later end.
        doubled = event.kind == "effect.apply" and not event.predicted and event.name not in expired
        if (written or doubled) and event.name in predicted and (other is None or other.time > event.time):
            what = f"{actor}'s {event.name} was corrected, though the client predicted it rightly"
            yield fault_in_gas("flicker", what, event.time, machine, actor)
        differs = other is None or _without_time(event) != _without_time(other)
        if written or differs or event.kind == "key.reject":
            return
        if event.kind == "effect.remove":
            expired.add(event.name)
        elif event.key is not None:
            predicted.add(event.name)


def _without_time(event: TraceEvent) -> object:
    return event.kind, event.name, event.key, event.detail
