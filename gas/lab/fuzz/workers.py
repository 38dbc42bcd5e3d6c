"""Where the fuzzer and the explorer run a scenario's cases: in processes of this machine, or on a cluster."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import attrs

from gas._base.errors import UsageError, finite
from gas.lab.fuzz import cluster, processes
from gas.lab.fuzz.plan import Plan
from gas.lab.fuzz.processes import Worker, WorkerLost
from gas.lab.fuzz.source_bundle import pack
from gas.lab.fuzz.trial import Attempts
from gas.lab.scenario.model import Scenario

T = TypeVar("T")

MAX_JOBS = 1024
MAX_TIMEOUT = 86_400
_TIMEOUT = 10.0


@attrs.frozen
class Workers:
    jobs: int | None = None
    """The number of processes, by default one for each core."""
    scheduler: str | None = None
    """The address of a Dask cluster to use instead."""
    timeout: float | None = None
    """The real seconds after which a case has hung."""

    def __attrs_post_init__(self) -> None:
        jobs, scheduler, timeout = self.jobs, self.scheduler, self.timeout
        if jobs is not None and (type(jobs) is not int or not 1 <= jobs <= MAX_JOBS):
            raise UsageError(f"the number of jobs is from 1 to {MAX_JOBS:,}, not {jobs!r}")
        if timeout is not None and not 0.01 <= finite("a timeout", timeout) <= MAX_TIMEOUT:
            raise UsageError(f"a timeout is from 0.01 to {MAX_TIMEOUT:,} seconds, not {timeout:g}")
        if scheduler is not None:
            if jobs is not None:
                raise UsageError("a cluster uses all its workers, so give either jobs or a scheduler")
            if not isinstance(scheduler, str) or not scheduler.strip():
                raise UsageError(f"a scheduler's address is like tcp://HOST:8786, not {scheduler!r}")
            cluster.check_installed()

    def timeout_for(self, scenario: Scenario) -> float:
        ticks = max(0, scenario.end * scenario.machine_tick_rate)
        return self.timeout or min(
            _TIMEOUT + ticks // (200 if scenario.level or scenario.map or scenario.game else 2000),
            MAX_TIMEOUT,
        )

    @contextmanager
    def open(
        self, scenario: Scenario, make_plan: Callable[[Scenario], Plan]
    ) -> Iterator[tuple[Plan, Attempts]]:
        """Make a plan, in a worker, and give it with the function that tries its cases."""
        timeout = self.timeout_for(scenario)

        def prepare(function: Callable[..., T], argument: object) -> T:
            try:
                return worker.call(max(timeout, _TIMEOUT), function, argument)
            except WorkerLost as lost:
                cause = f"the game could not be loaded: {lost.fault}\n{lost.fault.detail}"
                raise scenario.place.error(cause.strip()) from None

        with Worker() as worker:
            plan = prepare(make_plan, scenario)
            if self.scheduler is None:
                pool = processes.pool(plan, timeout, self.jobs or processes.count_cores(), worker)
            else:
                pool = cluster.pool(prepare(pack, plan), timeout, self.scheduler)
                worker.close()
            with pool as attempts:
                yield plan, attempts
