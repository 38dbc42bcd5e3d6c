"""A whole run of the fuzzer: plan, search the seeds in order, and shrink the first that fails."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from os import PathLike
from typing import Literal, NamedTuple

import attrs

from gas._base.errors import UsageError
from gas.lab.fuzz.plan import Plan, make_plan
from gas.lab.fuzz.processes import Worker
from gas.lab.fuzz.shrinking import shrink
from gas.lab.fuzz.trial import Fault, Trial, attempt, attempt_exactly, attempt_seed, longest
from gas.lab.fuzz.workers import Workers
from gas.lab.scenario.model import Scenario
from gas.lab.scenario.runner import run as run_scenario
from gas.lab.scenario.toml import read

MAX_SEEDS = 10**9


class Progress(NamedTuple):
    stage: Literal["search", "shrink"]
    seeds: int
    """How many have passed."""
    steps: int = 0
    """While shrinking, how many the smallest failing scenario has."""


@attrs.frozen
class Failure:
    seed: int
    fault: Fault
    scenario: Scenario
    """The smallest that fails in this way."""
    steps_before: int
    repeats: bool
    """Whether it failed again in a new process. If not, the scenario is the seed's own, unshrunk."""


@attrs.frozen
class Report:
    seeds: int
    """How many were tried, the one that failed included."""
    random: bool
    """Whether the steps were random, and not the scenario's own."""
    never_quiet: int
    """In how many seeds the network stayed busy, so that some machines were not compared."""
    expectations: int
    """How many of the file's were checked."""
    failure: Failure | None

    @property
    def passed(self) -> bool:
        return self.failure is None


def run(
    scenario: Scenario | str | PathLike[str],
    seeds: int = 100,
    *,
    first: int = 0,
    random: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float | None = None,
    on_progress: Callable[[Progress], object] = lambda progress: None,
) -> Report:
    """Try `seeds` seeds from `first`, and stop at the lowest that fails. A bad scenario raises `FileError`.

    `jobs`, `scheduler` and `timeout` are as in `Workers`.
    """
    if type(seeds) is not int or not 1 <= seeds <= MAX_SEEDS:
        raise UsageError(f"the number of seeds is from 1 to {MAX_SEEDS:,}, not {seeds!r}")
    if type(first) is not int or not -(2**63) <= first <= 2**63 - seeds:
        raise UsageError("every seed must be a whole number that fits in 64 bits")
    workers = Workers(jobs, scheduler, timeout)
    if not isinstance(scenario, Scenario):
        scenario = read(scenario)
    timeout = workers.timeout_for(scenario)
    with workers.open(scenario, partial(make_plan, random=random)) as (plan, attempts):
        trials = attempts(attempt_seed, range(first, first + seeds))
        passed, never_quiet, faults = _first_faults(trials, on_progress)
    report = Report(passed, plan.choices is not None, never_quiet, len(plan.scenario.expect), None)
    if not faults:
        return report
    if faults[0].kind == "error":
        with Worker() as worker:
            worker.attempt(timeout, _run_as_written, scenario)
    failure = _reduce(
        plan, first + passed, faults[0], timeout, lambda steps: on_progress(Progress("shrink", passed, steps))
    )
    return attrs.evolve(report, seeds=passed + 1, failure=failure)


def _first_faults(
    trials: Iterator[Trial], on_progress: Callable[[Progress], object]
) -> tuple[int, int, tuple[Fault, ...]]:
    passed = never_quiet = 0
    for trial in trials:
        if trial.faults:
            return passed, never_quiet, trial.faults
        passed += 1
        never_quiet += not trial.quiet
        on_progress(Progress("search", passed))
    return passed, never_quiet, ()


def _run_as_written(scenario: Scenario) -> Trial:
    """Raise the error that `gas run` would, if the scenario is refused even without the fuzzer's changes."""
    run_scenario(scenario)
    return Trial(())


def _reduce(
    plan: Plan, seed: int, fault: Fault, timeout: float, report_size: Callable[[int], object]
) -> Failure:
    case = plan.case(seed)
    # A candidate that hangs costs its whole timeout, so candidates get a fifth. The result is run with all of it.
    brief = min(timeout, max(1, timeout / 5)) if fault.kind == "hang" else timeout
    with Worker() as worker:

        def attempt_candidate(candidate: Scenario) -> Trial:
            trial = worker.attempt(brief, attempt, candidate)
            if trial.fault_like(fault):
                report_size(len(candidate.step))
            return trial

        report_size(len(case.step))
        again = attempt_candidate(case)
        whole = again.scenario or longest(case)
        smallest = shrink(case, fault, attempt_candidate) if again.fault_like(fault) else None
    for scenario in filter(None, [smallest, whole]):
        with Worker() as worker:
            same = worker.attempt(timeout, attempt_exactly, scenario).fault_like(fault)
        if same is not None:
            return Failure(seed, same, scenario, len(case.step), repeats=True)
    return Failure(seed, fault, whole, len(case.step), repeats=False)
