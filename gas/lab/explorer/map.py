"""The outcomes of an exploration as one HTML page: a map of timing against network, over one outcome's timeline."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from os import PathLike

from gas.lab.explorer.report import network, ticks_of
from gas.lab.explorer.results import Failure, Outcome, when
from gas.lab.explorer.runs import Details
from gas.lab.explorer.search import Run
from gas.lab.page.writing import write_framing_page
from gas.lab.wording import as_typed

_NO_ACTION = (0, "")


def write_map(
    path: str | PathLike[str],
    title: str,
    headline: str,
    outcomes: Sequence[Outcome],
    failures: Sequence[Failure],
) -> None:
    def entry(name: str, words: str, more: str, runs: int, simplest: str, details: Details | None) -> object:
        texts = {"name": name, "words": words, "more": more, "simplest": simplest}
        return {key: as_typed(it) for key, it in texts.items()} | {
            "runs": runs,
            "page": details and details.page,
        }

    content: dict[str, object] = {
        "headline": headline,
        "outcomes": [
            entry(
                it.name, it.summary, it._difference, len(it.timings), when(it._runs[0].observed), it._details
            )
            for it in outcomes
        ],
        "failures": [
            entry(
                "FAIL",
                it.message,
                f"{it.file}:{it.line}" * bool(it.line),
                len(it.timings),
                it.when,
                it._details,
            )
            for it in failures
        ],
        "maps": list(_maps(outcomes, failures)),
    }
    write_framing_page(path, __package__, "map", content, title)


def _maps(outcomes: Sequence[Outcome], failures: Sequence[Failure]) -> Iterator[dict[str, object]]:
    """One for each ranged action. The runs of one tick are stacked in the order of their other choices."""
    failed = {timing: number for number, it in reversed(list(enumerate(failures))) for timing in it.timings}
    runs = [
        (run, ticks_of(run) or {_NO_ACTION: 0}, (number, failed.get(run.observed.timing, -1)))
        for number, outcome in enumerate(outcomes)
        for run in outcome._runs
    ]
    runs.sort(key=lambda it: (_row(it[0]), [*it[1].values()], it[0].observed.timing.choices))
    for action in dict.fromkeys(action for _, ticks, _ in runs for action in ticks):
        rows: dict[str, dict[int, list[tuple[int, int]]]] = {}
        for run, ticks, cell in runs:
            if action in ticks:
                label = network(run) + ", with faults" * _row(run)[2]
                rows.setdefault(label, {}).setdefault(ticks[action], []).append(cell)
        yield {
            "name": as_typed(action[1]),
            "rate": runs[0][0].observed.tick_rate,
            "rows": [
                [label, [[tick, _packed(columns[tick])] for tick in sorted(columns)]]
                for label, columns in rows.items()
            ],
        }


def _row(run: Run) -> tuple[float, bool, bool]:
    timing = run.observed.timing
    return timing.rtt or 0, timing.listen_host, timing.faults > 0


def _packed(cells: list[tuple[int, int]]) -> list[list[float]]:
    """Each stretch of one outcome and one failure, with its share of the column."""
    return [[*cell, round(len(list(alike)) / len(cells), 5)] for cell, alike in groupby(cells)]
