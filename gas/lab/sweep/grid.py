"""The networks of a sweep, and the runs on each."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

import attrs

from gas._base.errors import FileError, UsageError, finite
from gas.lab.lab import simulation_of
from gas.lab.scenario import limits
from gas.lab.scenario.model import Link, Scenario
from gas.lab.scenario.outcome import Outcome
from gas.lab.scenario.runner import run
from gas.lab.sweep.causes import Causes
from gas.lab.sweep.measure import Figures, measure
from gas.lab.waiting import LabTimeout

MAX_RTT, MAX_LOSS = 5.0, 0.9
MAX_RTTS, MAX_LOSSES = 50, 8
"""Each loss is a line on the plot, and more could not be told apart."""
MAX_RUNS = 10_000


@attrs.frozen(kw_only=True)
class Grid:
    """Every round trip, in seconds, with every chance of loss. Each pair is run under `seeds` seeds."""

    rtt: Sequence[float] = (0, 0.05, 0.1, 0.2, 0.4)
    loss: Sequence[float] = (0, 0.05, 0.2)
    seeds: int = 5

    def __attrs_post_init__(self) -> None:
        object.__setattr__(self, "rtt", _axis("rtt", self.rtt, "in seconds,", MAX_RTT, MAX_RTTS))
        object.__setattr__(self, "loss", _axis("loss", self.loss, "a chance", MAX_LOSS, MAX_LOSSES))
        if type(self.seeds) is not int or self.seeds < 1:
            raise UsageError(f"seeds is a whole number from 1, not {self.seeds!r}")
        if self.runs > MAX_RUNS:
            size = f"{len(self.rtt)} x {len(self.loss)} x {self.seeds:,} = {self.runs:,} runs"
            raise UsageError(f"rtt x loss x seeds is {size}, and the limit is {MAX_RUNS:,}")

    @property
    def runs(self) -> int:
        return len(self.rtt) * len(self.loss) * self.seeds


class Cell(NamedTuple):
    """One network. Counts are means for a run. Delays are in seconds, and None if no input had one."""

    rtt: float
    loss: float
    runs: int
    failed: int
    """How many runs `gas run` would not have passed."""
    inputs: float
    unanswered: float
    """Inputs of which the player saw nothing, such as those that the client itself refused."""
    feedback: float | None
    worst_feedback: float | None
    verdict: float | None
    worst_verdict: float | None
    rejections: float
    corrections: float
    bytes_up: float
    bytes_down: float
    crash: str | None = None
    """The seed and the traceback of the first run in which the game raised an exception."""

    @property
    def network(self) -> str:
        return _words(self.rtt, self.loss)


def sweep(scenario: Scenario, grid: Grid, *, on_run: Callable[[], object] = lambda: None) -> list[Cell]:
    """Seeds count up from the scenario's own, and are the same on each network."""
    limits.check(scenario)
    return [_cell(scenario, rtt, loss, grid.seeds, on_run) for loss in grid.loss for rtt in grid.rtt]


def _cell(scenario: Scenario, rtt: float, loss: float, seeds: int, on_run: Callable[[], object]) -> Cell:
    scenario = _on_network(scenario, rtt, loss)
    runs: list[Figures] = []
    failed, crash = 0, None
    for seed in range(scenario.seed, scenario.seed + seeds):
        causes = Causes()
        outcome = _settled_run(attrs.evolve(scenario, seed=seed), _words(rtt, loss), causes)
        runs.append(measure(outcome, causes))
        failed += not outcome.passed
        if crash is None and outcome.crash is not None:
            crash = f"seed {seed}:\n{outcome.traceback}"
        on_run()
    feedback = [delay for it in runs for delay in it.feedback]
    verdict = [delay for it in runs for delay in it.verdict]
    return Cell(
        rtt=rtt,
        loss=loss,
        runs=seeds,
        failed=failed,
        inputs=fmean(it.inputs for it in runs),
        unanswered=fmean(it.inputs - len(it.feedback) for it in runs),
        feedback=fmean(feedback) if feedback else None,
        worst_feedback=max(feedback, default=None),
        verdict=fmean(verdict) if verdict else None,
        worst_verdict=max(verdict, default=None),
        rejections=fmean(it.rejections for it in runs),
        corrections=fmean(it.corrections for it in runs),
        bytes_up=fmean(it.bytes_up for it in runs),
        bytes_down=fmean(it.bytes_down for it in runs),
        crash=crash,
    )


def _settled_run(scenario: Scenario, network: str, causes: Causes) -> Outcome:
    try:
        outcome = run(scenario, on_open=lambda lab: causes.watch(simulation_of(lab)))
    except FileError as error:
        error.add_note(f"This was with {network} and seed {scenario.seed}.")
        raise
    if outcome.crash is None:
        try:
            with contextlib.suppress(LabTimeout):  # the scenario may hold messages back for ever
                outcome.lab.settle()
        except (Exception, SystemExit) as error:
            outcome.crash = error
    return outcome


def _on_network(scenario: Scenario, rtt: float, loss: float) -> Scenario:
    """Every link starts with this round trip and loss, and keeps its other conditions."""

    def changed(link: Link) -> Link:
        up, down = (attrs.evolve(way, latency=None, loss=None) for way in (link.up, link.down))
        return attrs.evolve(link, rtt=rtt, loss=loss, up=up, down=down)

    players = {
        name: attrs.evolve(player, network=player.network and changed(player.network))
        for name, player in scenario.players.items()
    }
    return attrs.evolve(scenario, network=changed(scenario.network), players=players)


def _axis(name: str, values: Sequence[float], unit: str, most: float, longest: int) -> tuple[float, ...]:
    if not isinstance(values, Sequence) or isinstance(values, str) or not values:
        raise UsageError(f"{name} is a list of at least one number, not {values!r}")
    numbers = sorted({finite(name, value) + 0.0 for value in values})
    for number in numbers:
        if not 0 <= number <= most:
            raise UsageError(f"{name} is {unit} from 0 to {most:g}, and cannot be {number:g}")
    if len(numbers) > longest:
        raise UsageError(f"{name} has {len(numbers):,} values, and the limit is {longest}")
    return tuple(numbers)


def _words(rtt: float, loss: float) -> str:
    return f"a round trip of {rtt * 1000:g} ms, {loss * 100:g}% loss"
