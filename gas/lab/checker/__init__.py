"""The checker: it reads what a lab's run did, and names what is wrong with it.

| Module | It looks for |
|---|---|
| `authoring_errors` | Mistakes in an ability's code that are wrong on any network |
| `divergence` | Code that makes the client's copy of an ability differ from the server's |
| `mispredictions` | Windows that the server ran another way, though the client had all the news |
| `leaks` | Tags, cues and tasks that outlive their ability or effect |
| `guarantees` | Broken promises of gas about keys, verdicts and cues |
| `corrections` | Right predictions that were corrected, and rejected ones that went on |
| `agreement` | Machines whose state differs once the network is quiet |
| `fair_play` | Lag, rejections and misses on a healthy link |
"""

from __future__ import annotations

import attrs

from gas._base.clock import FLICKS
from gas._base.trace import Trace
from gas.lab.call_recorder import CallRecorder
from gas.lab.checker import (
    agreement,
    authoring_errors,
    corrections,
    divergence,
    fair_play,
    guarantees,
    leaks,
    mispredictions,
)
from gas.lab.checker.findings import Finding, identity
from gas.lab.simulation import Simulation
from gas.net import Server


def check(sim: Simulation, judge_play: bool = False) -> list[Finding]:
    """One finding for each mistake, however often it was made, in the order of their first occurrence."""
    origin = sim.origin / FLICKS  # a finding at a call is timed from the lab's start, not as the trace is
    at_calls = [*divergence.check(sim), *authoring_errors.check(sim.calls), *leaks.check(sim.calls)]
    explained = {(it.file, it.line) for it in at_calls}
    at_calls += (it for it in mispredictions.check(sim) if (it.file, it.line) not in explained)
    return _first_of_each(
        [
            *(attrs.evolve(it, time=max(0.0, it.time - origin)) for it in at_calls),
            *guarantees.check(sim),
            *corrections.check(sim),
            *leaks.orphans(sim.server.world, sim.calls, sim.time),
            *agreement.check(sim),
            *(fair_play.check(sim) if judge_play else ()),
        ]
    )


def check_server(server: Server, trace: Trace, recorder: CallRecorder) -> list[Finding]:
    """What can be told from a server alone, with no client's copy to compare."""
    return _first_of_each(
        [
            *authoring_errors.check(recorder),
            *leaks.check(recorder),
            *guarantees.check_server(trace, server.game.catalog),
            *leaks.orphans(server.world, recorder, server.world.time),
        ]
    )


def _first_of_each(found: list[Finding]) -> list[Finding]:
    first: dict[object, Finding] = {}
    for finding in sorted(found, key=lambda finding: finding.time):
        first.setdefault(identity(finding), finding)
    return list(first.values())
