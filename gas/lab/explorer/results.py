"""The runs of a search, grouped into outcomes and failures."""

from __future__ import annotations

import string
from collections.abc import Sequence
from pathlib import Path

import attrs

from gas._base.errors import UsageError
from gas.lab.explorer.orders import Order, first_difference, summaries
from gas.lab.explorer.runs import NOT_DETERMINISTIC, Case, Details, Observation, in_words
from gas.lab.explorer.search import Attempts, Run, Search
from gas.lab.explorer.timing import Timing
from gas.lab.fuzz.trial import Fault

MAX_TIMELINES = 200
"""For how many outcomes, and how many failures, the run is made again and drawn."""
_MOST_COMPARED = 12


@attrs.frozen(kw_only=True)
class Outcome:
    """The runs in which each machine had the same events in the same order."""

    name: str
    """A letter or a few, for the table and the map."""
    summary: str
    """What became of the abilities, such as `Fireball: predicted, then rejected (blocked_tags)`."""
    order: dict[str, tuple[str, ...]] = attrs.field(repr=False)
    """Each machine's events, in words."""
    timings: tuple[Timing, ...] = attrs.field(repr=False)
    """One for each run, the simplest first."""
    _difference: str = attrs.field(repr=False)
    _runs: tuple[Run, ...] = attrs.field(repr=False)
    _details: Details | None = attrs.field(repr=False)

    @property
    def timeline(self) -> str:
        """That of its simplest run."""
        return "" if self._details is None else self._details.timeline


@attrs.frozen(kw_only=True)
class Failure:
    """The runs that failed in the same way. All but `timings` is of the simplest of them."""

    kind: str
    """A finding's kind, or `exception` (a failed assertion is one), `expectation`, `hang` or `death`."""
    message: str
    file: str
    line: int
    """0 if no line is to blame."""
    timings: tuple[Timing, ...] = attrs.field(repr=False)
    when: str
    """The timing in words."""
    scenario: Path | None = None
    """For a scenario, the file that was written, on which `gas run` fails."""
    _detail: str = attrs.field(repr=False)
    _details: Details | None = attrs.field(repr=False)

    @property
    def timing(self) -> Timing:
        return self.timings[0]

    @property
    def timeline(self) -> str:
        return "" if self._details is None else self._details.timeline


def group(search: Search, again: Attempts) -> tuple[list[Outcome], list[Failure]]:
    """The simplest run of each is made `again`, for its timeline."""
    runs = sorted(search.runs.values(), key=lambda run: run.observed.timing._complexity())
    by_order: dict[Order, list[Run]] = {}
    by_fault: dict[tuple[object, ...], list[Run]] = {}
    for run in runs:
        by_order.setdefault(run.observed.order, []).append(run)
        for identity in dict.fromkeys(fault._identity() for fault in run.faults):
            by_fault.setdefault(identity, []).append(run)
    simplest = [
        alike[0] for groups in (by_order, by_fault) for alike in list(groups.values())[:MAX_TIMELINES]
    ]
    detailed = _in_detail(simplest, again)

    outcomes, by_summary = [], dict[str, dict[str, Order]]()
    for number, ((order, alike), summary) in enumerate(
        zip(by_order.items(), summaries([*by_order]), strict=True)
    ):
        run = detailed.get(alike[0].observed.timing, alike[0])
        similar = by_summary.setdefault(summary, {})
        difference = first_difference(order, similar)
        if len(similar) < _MOST_COMPARED:
            similar[_letters(number)] = order
        outcomes.append(
            Outcome(
                name=_letters(number),
                summary=summary,
                order={machine: tuple(map(str, events)) for machine, events in order},
                timings=tuple(it.observed.timing for it in alike),
                difference=difference,
                runs=tuple(alike),
                details=run.observed.details,
            )
        )
    failures = []
    for identity, alike in by_fault.items():
        run = detailed.get(alike[0].observed.timing, alike[0])
        fault = next(it for it in run.faults if it._identity() == identity)
        timings = tuple(it.observed.timing for it in alike)
        failures.append(_failure(fault, timings, when(run.observed), run.observed.details))
    if search.lost is not None:
        timing, fault = search.lost
        failures.append(_failure(fault, (timing,), f"the timing {timing}", None))
    return outcomes, failures


def when(run: Observation) -> str:
    timing = run.timing
    parts = [
        f"{it.name} at {seconds((it.first + it.chosen - it.origin) / run.tick_rate)} s" for it in run.ranged
    ]
    for number in range(len(parts)):
        parts[number] += " (in another order within that tick)" * (
            f"order{number + 1}" in dict(timing.choices)
        )
    parts += [f"{in_words(it)} at {seconds(it.time)} s" for it in run.tamperings]
    parts += [f"a round trip of {timing.rtt} s"] * (timing.rtt is not None) + [
        "a listen host"
    ] * timing.listen_host
    return ", ".join(parts) or "the only timing"


def seconds(time: float) -> str:
    return f"{round(time, 3):g}"


def _in_detail(runs: Sequence[Run], again: Attempts) -> dict[Timing, Run]:
    wanted = {run.observed.timing: run for run in runs}
    detailed = {}
    for (timing, run), trial in zip(
        wanted.items(), again([Case(it, detailed=True) for it in wanted]), strict=False
    ):
        faults = [{fault._identity() for fault in it} for it in (run.faults, trial.faults)]
        if trial.observed is None or trial.observed.order != run.observed.order or faults[0] != faults[1]:
            raise UsageError(NOT_DETERMINISTIC.format(f"two runs at the timing {timing} went differently"))
        detailed[timing] = Run(trial.observed, trial.faults)
    return detailed


def _failure(fault: Fault, timings: tuple[Timing, ...], words: str, details: Details | None) -> Failure:
    kind, message, file, line, detail = attrs.astuple(fault)
    return Failure(
        kind=kind,
        message=message,
        file=file,
        line=line,
        timings=timings,
        when=words,
        detail=detail,
        details=details,
    )


def _letters(number: int) -> str:
    """A to Z, then AA, as a spreadsheet's columns."""
    rest, last = divmod(number, 26)
    return (_letters(rest - 1) if rest else "") + string.ascii_uppercase[last]
