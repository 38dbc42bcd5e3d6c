"""A whole run of the fuzzer: plan, search the seeds in order, and shrink the first that fails."""

from __future__ import annotations

from collections.abc import Callable, Generator
from contextlib import closing
from os import PathLike
from typing import Literal, NamedTuple, TypeVar

import attrs

from gas._base.errors import UsageError, finite
from gas.lab.fuzz import cluster, processes
from gas.lab.fuzz.plan import Plan, make_plan
from gas.lab.fuzz.processes import Worker, WorkerLost
from gas.lab.fuzz.shrinking import shrink
from gas.lab.fuzz.source_bundle import pack
from gas.lab.fuzz.trial import Fault, Trial, attempt, attempt_exactly, longest
from gas.lab.scenario.model import Scenario
from gas.lab.scenario.runner import run as run_scenario
from gas.lab.scenario.toml import read

T = TypeVar("T")

MAX_SEEDS = 10**9
MAX_JOBS = 1024
MAX_TIMEOUT = 86_400
_TIMEOUT = 10.0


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

    `jobs` is the number of processes, by default one for each core. `scheduler` is the address of a Dask
    cluster to use instead. `timeout` is the real seconds after which a seed has hung.
    """
    _check(seeds, first, jobs, scheduler, timeout)
    if not isinstance(scenario, Scenario):
        scenario = read(scenario)
    if timeout is None:
        ticks = scenario.end * scenario.machine_tick_rate
        timeout = min(_TIMEOUT + max(0, ticks) // (200 if scenario.level else 2000), MAX_TIMEOUT)
    numbers = range(first, first + seeds)
    with Worker() as worker:
        plan = _prepare(worker, scenario, timeout, make_plan, scenario, random)
        trials: Generator[Trial, None, None]
        if scheduler is None:
            jobs = min(seeds, jobs or processes.count_cores())
            trials = processes.search(plan, numbers, timeout, jobs, worker)
        else:
            bundle = _prepare(worker, scenario, timeout, pack, plan)
            worker.close()
            trials = cluster.search(bundle, numbers, timeout, scheduler)
        passed, never_quiet, faults = _first_faults(trials, on_progress)
    if not faults:
        return Report(passed, plan.choices is not None, never_quiet, None)
    if faults[0].kind == "error":
        with Worker() as worker:
            worker.attempt(timeout, _run_as_written, scenario)
    failure = _reduce(
        plan, first + passed, faults[0], timeout, lambda steps: on_progress(Progress("shrink", passed, steps))
    )
    return Report(passed + 1, plan.choices is not None, never_quiet, failure)


def _check(seeds: int, first: int, jobs: int | None, scheduler: str | None, timeout: float | None) -> None:
    for what, number, most in (("seeds", seeds, MAX_SEEDS), ("jobs", 1 if jobs is None else jobs, MAX_JOBS)):
        if type(number) is not int or not 1 <= number <= most:
            raise UsageError(f"the number of {what} is from 1 to {most:,}, not {number!r}")
    if type(first) is not int or not -(2**63) <= first <= 2**63 - seeds:
        raise UsageError("every seed must be a whole number that fits in 64 bits")
    if timeout is not None and not 0.01 <= finite("a timeout", timeout) <= MAX_TIMEOUT:
        raise UsageError(f"a timeout is from 0.01 to {MAX_TIMEOUT:,} seconds, not {timeout:g}")
    if scheduler is not None:
        if jobs is not None:
            raise UsageError("a cluster uses all its workers, so give either jobs or a scheduler")
        if not isinstance(scheduler, str) or not scheduler.strip():
            raise UsageError(f"a scheduler's address is like tcp://HOST:8786, not {scheduler!r}")
        cluster.check_installed()


def _prepare(
    worker: Worker, scenario: Scenario, timeout: float, function: Callable[..., T], *arguments: object
) -> T:
    try:
        return worker.call(max(timeout, _TIMEOUT), function, *arguments)
    except WorkerLost as lost:
        cause = f"the game could not be loaded: {lost.fault}\n{lost.fault.detail}"
        raise scenario.place.error(cause.strip()) from None


def _first_faults(
    trials: Generator[Trial, None, None], on_progress: Callable[[Progress], object]
) -> tuple[int, int, tuple[Fault, ...]]:
    passed = never_quiet = 0
    with closing(trials):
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
