"""An exploration in words: how much was run, a table of what happened when, and each failure."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from gas.lab.explorer.results import Failure, Outcome, seconds
from gas.lab.explorer.search import Run
from gas.lab.wording import count, printable

_MAX_ROWS, _MAX_DIFFERENCES, _MAX_STRETCHES = 40, 8, 3


def headline(runs: int, timings: int, complete: bool, outcomes: int) -> str:
    found = count(outcomes, "outcome")
    if complete:
        return f"Every timing was run: {count(runs, 'run')}, with {found}."
    if timings <= runs:
        return "One timing was run, so this is not complete."
    return f"NOT COMPLETE: {runs:,} of about {count(timings, 'timing')} were run, with {found}."


def table(outcomes: Sequence[Outcome]) -> Iterator[str]:
    """A row for each network and summary, as outcomes that differ only in a detail would make too many."""
    by_summary = len({it.summary for it in outcomes}) > 1 or len(outcomes) > _MAX_DIFFERENCES
    groups: dict[tuple[float, bool, bool, str], list[tuple[Outcome, Run]]] = {}
    for outcome in outcomes:
        for run in outcome._runs:
            timing, what = run.observed.timing, outcome.summary if by_summary else outcome.name
            groups.setdefault((timing.rtt or 0, timing.listen_host, timing.faults > 0, what), []).append(
                (outcome, run)
            )
    actions = list(dict.fromkeys(it for group in groups.values() for _, run in group for it in ticks_of(run)))
    rows = [["network", *(f"{name} at" for _, name in actions), "runs", "outcomes", "what happened"]]
    for key in sorted(
        groups, key=lambda key: (key[:3], min([*ticks_of(run).values()] for _, run in groups[key]))
    ):
        outcome, first = groups[key][0]
        runs, rate = [run for _, run in groups[key]], first.observed.tick_rate
        times, failed = [ticks_of(run) for run in runs], sum(bool(run.faults) for run in runs)
        rows.append(
            [
                network(first) + ", with faults" * key[2],
                *(_stretches({it[action] for it in times if action in it}, rate) for action in actions),
                f"{len(runs):,}" + f" ({failed:,} FAIL)" * bool(failed),
                _some(list(dict.fromkeys(it.name for it, _ in groups[key])), 4),
                ("" if by_summary else outcome._difference) or outcome.summary or "the simplest order",
            ]
        )
    yield from _aligned(rows[: _MAX_ROWS + 1])
    if len(rows) > _MAX_ROWS + 1:
        yield f"and {count(len(rows) - _MAX_ROWS - 1, 'more row')}; choose fewer kinds of event, or see the map"
    if by_summary and 0 < len(variants := [it for it in outcomes if it._difference]) <= _MAX_DIFFERENCES:
        yield ""
        yield from (f"{it.name}: {it._difference}" for it in variants)


def network(run: Run) -> str:
    return f"{run.observed.rtt:g} s" + ", listen host" * run.observed.timing.listen_host


def failure_lines(failure: Failure, rerun: str, timeline: bool) -> Iterator[str]:
    """`rerun` is how to run one timing again, with `{}` for the timing."""
    yield f"FAIL  in {count(len(failure.timings), 'run')}. The simplest has {printable(failure.when)}."
    place = f"{failure.file}:{failure.line}: " if failure.line else ""
    yield f"{place}{failure.message} [{failure.kind}]"
    yield from failure._detail.splitlines()
    if timeline and failure.timeline:
        yield from ["", failure.timeline]
    yield ""
    command = rerun.replace("{}", str(failure.timing))
    yield f"To run just that: {f'gas run {shlex.quote(str(failure.scenario))}' if failure.scenario else command}"


def ticks_of(run: Run) -> dict[tuple[int, str], int]:
    """Each ranged action's tick, as its author counts."""
    return {
        (number, it.name): it.first + it.chosen - it.origin for number, it in enumerate(run.observed.ranged)
    }


def _stretches(ticks: Iterable[int], rate: int) -> str:
    stretches = []
    for _, stretch in groupby(enumerate(sorted(ticks)), key=lambda it: it[1] - it[0]):
        first, *rest = (seconds(tick / rate) for _, tick in stretch)
        stretches.append(f"{first} to {rest[-1]} s" if rest else f"{first} s")
    return _some(stretches, _MAX_STRETCHES) or "never"


def _some(items: list[str], most: int) -> str:
    if len(items) <= most:
        return ", ".join(items)
    return f"{', '.join(items[: most - 1])} and {len(items) - most + 1} more"


def _aligned(rows: list[list[str]]) -> Iterator[str]:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
