"""Running one scenario until its network is quiet, and saying what went wrong."""

from __future__ import annotations

import contextlib
import math
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import PureWindowsPath
from traceback import FrameSummary
from typing import Any, NamedTuple, TypeAlias

import attrs

from gas._base.errors import FileError
from gas.lab.blame import summary
from gas.lab.fuzz.plan import Plan
from gas.lab.lab import Lab, simulation_of
from gas.lab.scenario import limits
from gas.lab.scenario.model import Scenario
from gas.lab.scenario.outcome import Outcome
from gas.lab.scenario.runner import run

MAX_WAIT = 20.0
"""Seconds for which a run goes on after its end, waiting for quiet."""
_WAIT_FOR_ABILITIES = 6.0
"""How much of that it spends waiting for abilities and effects to end as well."""
_IDLE_SECONDS = 1.25
"""After this many seconds with no event, abilities that still run are assumed never to end."""


@attrs.frozen
class Fault:
    """What went wrong in a run, and the line to look at if there is one."""

    kind: str
    """A finding's kind, or `expectation`, `exception`, `error` (gas refused to go on), `hang` or `death`."""
    message: str
    file: str = ""
    line: int = 0
    detail: str = ""
    """A traceback, or what happened in place of what was expected."""

    def is_like(self, other: Fault) -> bool:
        """Whether two runs failed in the same way. Times, values and the names of keys may differ."""
        return self._identity() == other._identity()

    def _identity(self) -> tuple[object, ...]:
        if self.kind == "hang":  # a loop can be stopped on any of its lines
            return (self.kind,)
        if self.kind == "expectation":
            return (self.kind, self.message)
        # The file goes by its name alone, since a cluster's worker has it in another folder.
        where = (self.kind, PureWindowsPath(self.file).name, self.line)
        if self.kind == "exception":
            return *where, self.message.partition(":")[0]
        return *where, re.sub(r"[\d.]+", "", self.message) if self.kind in ("error", "death") else ""

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}: " if self.line else ""
        return f"{place}{self.message} [{self.kind}]"


class Trial(NamedTuple):
    faults: tuple[Fault, ...]
    scenario: Scenario | None = None
    """If there are faults: the scenario, with the `duration` and `findings` for `gas run` to show just those."""
    quiet: bool = True
    observed: Any = None
    """What the explorer saw of the run."""

    def fault_like(self, other: Fault) -> Fault | None:
        return next(filter(other.is_like, self.faults), None)


Attempt: TypeAlias = Callable[[Plan, Any], Trial]
"""Runs one case of a plan, such as a seed, in a worker."""
Attempts: TypeAlias = Callable[[Attempt, Sequence[Any]], Iterator[Trial]]
"""Gives each case's trial, in order. The caller stops at a trial that has faults and observed nothing."""


def attempt_seed(plan: Plan, seed: int) -> Trial:
    return attempt(plan.case(seed))


def attempt(scenario: Scenario) -> Trial:
    """Run a scenario, and go on past its end until the network is quiet."""
    timed = tuple(it for it in scenario.expect if it.at is not None)
    try:
        outcome = run(attrs.evolve(scenario, expect=timed), on_open=lambda lab: lab.trace.plans.switch_off())
    except FileError as error:
        return _refusal(scenario, error)
    if outcome.crash is not None or outcome.unexpected or any(it.fault for it in outcome.verdicts):
        return trial_of(outcome)
    lab = outcome.lab
    with contextlib.suppress(Exception, SystemExit):
        _await_quiet(lab, longest(scenario).end)
        findings = lab.check(fair_play=scenario.fair_play)
        if all(it.kind in scenario.findings for it in findings) and timed == scenario.expect:
            return Trial((), quiet=_is_quiet(lab))
    # Run it again for this long, so that what is judged at the end is judged as `gas run` would.
    again = attempt_exactly(attrs.evolve(scenario, duration=max(scenario.end, _now(lab))))
    return again._replace(quiet=_is_quiet(lab))


def attempt_exactly(scenario: Scenario) -> Trial:
    try:
        return trial_of(run(scenario))
    except FileError as error:
        return _refusal(scenario, error)


def longest(scenario: Scenario) -> Scenario:
    """The scenario, for as long as `attempt` could run it."""
    most = min(scenario.end + MAX_WAIT, limits.longest_duration(scenario))
    return attrs.evolve(scenario, duration=max(scenario.end, most))


def _await_quiet(lab: Lab, deadline: float) -> None:
    start = last_event = lab.time
    events = len(lab.trace)
    for _ in range(math.floor((deadline - start) * lab.tick_rate)):
        lab.step()
        if len(lab.trace) != events:
            events, last_event = len(lab.trace), lab.time
        done = _has_stopped_changing(lab, lab.time - last_event) or lab.time - start > _WAIT_FOR_ABILITIES
        if done and _is_quiet(lab):
            return


def _has_stopped_changing(lab: Lab, idle: float) -> bool:
    """An owner with timers running is ahead of the server, so the checker needs a round trip more without events."""
    busy = (it.connection for it in simulation_of(lab).open_links if it.has_timers)
    return idle > _IDLE_SECONDS and all(idle > player.round_trip + _IDLE_SECONDS / 2 for player in busy)


def _is_quiet(lab: Lab) -> bool:
    sim = simulation_of(lab)
    return all(map(sim.is_quiet, sim.open_links))


def _now(lab: Lab) -> float:
    """Rounded down, since a scenario rounds its times up to a tick."""
    scale = 100 if lab.tick_rate < 100 else 1e6
    return math.floor(lab.time * scale + 1e-6) / scale


def fault_of(crash: BaseException, frames: list[FrameSummary], traceback: str) -> Fault:
    words = summary(crash).removeprefix(f"{type(crash).__name__}").removeprefix(": ")
    message = f"{type(crash).__name__}: {words}".removesuffix(": ")
    return Fault("exception", message, frames[-1].filename, frames[-1].lineno or 0, traceback)


def trial_of(outcome: Outcome) -> Trial:
    scenario, crash = outcome.scenario, outcome.crash
    if crash is not None:
        faults = [fault_of(crash, outcome.crash_frames, outcome.traceback or "")]
    else:
        faults = [Fault(it.kind, it.message, it.file, it.line) for it in outcome.unexpected]
    for place, claim, instead in (it[:3] for it in outcome.verdicts):
        if instead is not None:
            faults.append(Fault("expectation", claim, str(place.path), place.line or 0, instead))
    made = tuple(kind for kind in scenario.findings if any(it.kind == kind for it in outcome.findings))
    return Trial(tuple(faults), attrs.evolve(scenario, findings=made) if faults else None)


def _refusal(scenario: Scenario, error: FileError) -> Trial:
    return Trial((Fault("error", error.cause),), scenario)
