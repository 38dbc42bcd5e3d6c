"""Which runs to make: all of them if they are within the budget, and otherwise a sample.

The choices of a run are known only by making it, since a story may call `sometime` late or only in some runs, and
each timing has messages of its own. So the search goes in waves. The first has one run for each network, with
every choice at its first option. Each later wave takes the runs of the last, and changes one more choice in each.

It must keep these true:

- A run changes only choices that come after the last one changed, so no timing is made twice and none is missed.
- The result is `complete` only if a wave has led to no further run.
- The runs and their order depend on nothing but the story and the settings.
"""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from random import Random
from typing import NamedTuple, TypeAlias

import attrs

from gas._base.errors import UsageError
from gas.lab.choices import FATES, Choice
from gas.lab.explorer.orders import Order
from gas.lab.explorer.runs import NOT_DETERMINISTIC, Case, Observation
from gas.lab.explorer.timing import Timing
from gas.lab.fuzz.trial import Fault, Trial

Attempts: TypeAlias = Callable[[Sequence[Case]], Iterable[Trial]]

_ALWAYS_TWICE, _TWICE_EVERY = 8, 20
"""The first runs are made twice to see that they repeat, and after those one in so many."""


class Progress(NamedTuple):
    runs: int
    planned: int
    timings: int
    """How many there are in all, as far as is known. If it is above `planned`, the runs are a sample."""
    is_estimate: bool
    """Whether that rests on a guess of how many messages each run will have."""


class Run(NamedTuple):
    observed: Observation
    faults: tuple[Fault, ...]


@attrs.define
class Search:
    _attempts: Attempts
    _faults: int
    _budget: int
    _on_progress: Callable[[Progress], object]
    runs: dict[Timing, Run] = attrs.Factory(dict)
    timings: int = 0
    complete: bool = False
    lost: tuple[Timing, Fault] | None = None
    """A run that hung or whose process died. It ends the search, as each like it would cost a whole timeout."""
    _orders: dict[Order, Order] = attrs.Factory(dict)
    _random: Random = attrs.Factory(lambda: Random("explore"))
    _made: int = 0

    def only(self, timing: Timing) -> None:
        self._make([timing])
        self.timings = 1
        for found in self.runs:
            if dict(found.choices) != dict(timing.choices):
                raise UsageError(f"there is no timing {timing} now; the nearest is {found}")

    def all(self, networks: Sequence[Timing]) -> None:
        wave = self._make(networks[: self._budget])
        if self.lost is not None:
            return None
        self.timings = sum(map(self._count, wave)) * len(networks) // len(wave)
        self._tell()
        if self.timings > self._budget:
            return self._sample(wave)
        while following := [timing for run in wave for timing in self._following(run)]:
            self.timings = max(self.timings, len(self.runs) + len(following))
            if len(following) > self._room:  # there are more than the first runs led us to expect
                self._make(self._random.sample(following, self._room))
                return None
            wave = self._make(following)
            if self.lost is not None:
                return None
            if [it.timing for it in wave] != following:
                raise UsageError(
                    NOT_DETERMINISTIC.format("a run did not come to the choices that an earlier one had")
                )
        self.timings, self.complete = len(self.runs), True
        return None

    @property
    def _room(self) -> int:
        return self._budget - len(self.runs)

    def _make(self, timings: Sequence[Timing]) -> list[Observation]:
        """Give the runs that are new."""
        counted = enumerate(() if self.lost else timings, self._made)
        cases = [
            Case(it, twice=number < _ALWAYS_TWICE or not number % _TWICE_EVERY) for number, it in counted
        ]
        self._made += len(cases)
        new = []
        for case, trial in zip(cases, self._attempts(cases), strict=False):
            observed: Observation | None = trial.observed
            if observed is None:
                self.lost = case.timing, trial.faults[0]
                self.timings = max(self.timings, len(self.runs) + 1)
                return []
            if observed.timing not in self.runs:
                # Thousands of runs have a few orders between them, so each is kept once.
                observed = observed._replace(order=self._orders.setdefault(observed.order, observed.order))
                self.runs[observed.timing] = Run(observed._replace(offered=(), fixed=Counter()), trial.faults)
                new.append(observed)
            if self.timings:
                self._tell()
        return new

    def _tell(self) -> None:
        self._on_progress(
            Progress(len(self.runs), min(self.timings, self._budget), self.timings, self._faults > 0)
        )

    def _open_choices(self, run: Observation) -> list[Choice]:
        later = itertools.takewhile(lambda it: not it.chosen, reversed(run.offered))
        return [it for it in later if not it.is_fault or run.timing.faults < self._faults][::-1]

    def _following(self, run: Observation) -> Iterator[Timing]:
        for choice in self._open_choices(run):
            for option in range(1, choice.options):
                yield run.timing._choosing(choice.key, option)

    def _count(self, run: Observation) -> int:
        """How many timings this network has, if each has the ranges and as many messages as this first run."""
        messages, fates = sum(it.is_fault for it in run.offered), len(FATES) - 1
        ways = sum(math.comb(messages, count) * fates**count for count in range(self._faults + 1))
        # Tick by tick: for each set of the actions that have been placed, the number of ways to place them.
        placed, actions = {frozenset[int](): 1}, range(len(run.ranged))
        if len(run.ranged) > 6:
            return ways * math.prod(it.ticks for it in run.ranged)  # near enough, and far past any budget
        for tick in {tick for it in run.ranged for tick in range(it.first, it.first + it.ticks)}:
            due = [it for it in actions if 0 <= tick - run.ranged[it].first < run.ranged[it].ticks]
            before, placed = placed, Counter()
            for done, count in before.items():
                free = [it for it in due if it not in done]
                for size in range(len(free) + 1):
                    for now in itertools.combinations(free, size):
                        placed[done.union(now)] += count * math.perm(run.fixed[tick] + size, size)
        return ways * placed[frozenset(actions)]

    def _sample(self, first: list[Observation]) -> None:
        """Spread a share of the budget evenly over each range, and each further share over one more fault."""
        each = self._room // (self._faults + 1) // len(first)
        wave = [*first, *self._make([timing for run in first for timing in self._spread(run, each)])]
        for shares in range(self._faults, 0, -1):
            faults = [(run, it) for run in wave for it in self._open_choices(run) if it.is_fault]
            ways = range(len(faults) * (len(FATES) - 1))
            drawn = (
                divmod(it, len(faults))
                for it in self._random.sample(ways, min(len(ways), self._room // shares))
            )
            wave = self._make(
                [faults[at][0].timing._choosing(faults[at][1].key, fate + 1) for fate, at in drawn]
            )

    def _spread(self, run: Observation, count: int) -> Iterator[Timing]:
        """No tick of a range comes up again before all of its others have."""
        random = self._random

        def shuffled(ticks: int) -> Iterator[int]:
            while True:
                yield from random.sample(range(ticks), min(ticks, count + 1))

        ranges = {number: shuffled(it.ticks) for number, it in enumerate(run.ranged, 1)}
        seen = {(0,) * len(ranges)}
        for ticks in itertools.islice(zip(*ranges.values(), strict=True), 4 * count):
            if ticks not in seen and len(seen) <= count:
                seen.add(ticks)
                at = [(f"at{number}", tick) for number, tick in enumerate(ticks, 1)]
                orders = [
                    (f"order{number}", random.randrange(60)) for number in ranges
                ]  # taken modulo the options
                yield attrs.evolve(run.timing, choices=(*at, *orders))
