"""`explore` and `explore_scenario`, and what they return."""

from __future__ import annotations

import inspect
import itertools
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import attrs

from gas._base.errors import UsageError, finite, suggest
from gas._definitions.effect import several
from gas.lab.checker.findings import KINDS
from gas.lab.choices import Choices
from gas.lab.explorer import golden, report
from gas.lab.explorer.map import write_map
from gas.lab.explorer.orders import chosen_kinds
from gas.lab.explorer.results import Failure, Outcome, group
from gas.lab.explorer.runs import Story, attempt_scenario
from gas.lab.explorer.search import Attempts, Progress, Search
from gas.lab.explorer.timing import Timing
from gas.lab.fuzz.plan import Plan, located
from gas.lab.fuzz.saving import check_folder, save_scenario
from gas.lab.fuzz.workers import Workers
from gas.lab.lab import Lab
from gas.lab.network import DEFAULT_RTT, Network
from gas.lab.scenario.limits import check_name
from gas.lab.scenario.model import Explore, Scenario
from gas.lab.scenario.runner import prepare
from gas.lab.scenario.toml import read
from gas.lab.wording import count

MAX_BUDGET = 10**6
MAX_FAULTS = 8
MAX_DELAY = 10
_MAX_FAILURES_SHOWN = 5


@attrs.frozen(kw_only=True)
class Exploration:
    """The result of `explore` or `explore_scenario`. As text it is a report, and it is truthy if it `passed`."""

    complete: bool
    """Whether every timing was run."""
    runs: int
    """How many timings were run."""
    timings: int
    """How many timings there are. If not all were run, it is an estimate."""
    outcomes: tuple[Outcome, ...]
    """One for each order of events that occurred, with its `name`, `summary`, `order`, `timings` and `timeline`."""
    failures: tuple[Failure, ...]
    """One for each way in which runs failed, the simplest first."""
    unpinned: str | None = None
    """How the outcomes differ from the golden file that was given, if they do."""
    _rerun: str = attrs.field(default='only="{}"', repr=False)

    @property
    def passed(self) -> bool:
        """Whether no run failed, and the outcomes match the golden file if there is one."""
        return not self.failures and self.unpinned is None

    def __bool__(self) -> bool:
        """Return `passed`."""
        return self.passed

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def write_page(self, path: str | PathLike[str], *, title: str = "") -> None:
        """Write the map of outcomes, with each one's timeline, as one HTML file."""
        write_map(path, title, self._headline(), self.outcomes, self.failures)

    def _headline(self) -> str:
        return report.headline(self.runs, self.timings, self.complete, len(self.outcomes))

    def _lines(self) -> Iterator[str]:
        yield from [self._headline(), "", *report.table(self.outcomes)]
        for number, failure in enumerate(self.failures[:_MAX_FAILURES_SHOWN]):
            yield from ["", *report.failure_lines(failure, self._rerun, timeline=number == 0)]
        if (more := len(self.failures) - _MAX_FAILURES_SHOWN) > 0:
            yield from ["", f"Runs fail in {count(more, 'more way')}."]
        if self.unpinned is not None:
            yield from ["", f"FAIL  {self.unpinned}"]

    def _pinned_in(self, path: Path, update: bool, how_to_update: str) -> Exploration:
        """Compare the outcomes with a golden file, or write it. Runs that fail are never pinned."""
        if not update:
            return attrs.evolve(
                self, unpinned=golden.difference(path, self.outcomes, self.complete, how_to_update)
            )
        if not self.failures:
            golden.write(path, self.outcomes)
        return self


def explore(
    story: Callable[[Lab], object],
    *,
    rtt: float | Iterable[float] | None = None,
    host: str | None = None,
    dedicated: bool = True,
    faults: int = 0,
    delay: float = 0.1,
    kinds: str | Iterable[str] = (),
    budget: int = 10_000,
    only: str | Timing | None = None,
    allow: str | Iterable[str] = (),
    on_progress: Callable[[Progress], object] = lambda progress: None,
    **options: Any,
) -> Exploration:
    """Call `story` with a new lab for every timing of its `lab.sometime` actions, on each round trip of `rtt`.

    A run fails if the story raises, or the checker has a finding whose kind is not in `allow`.

    With `host`, each is run with that player as listen host, and on a `dedicated` server too. With `faults`, each is
    run again for every way to lose up to that many messages or to `delay` them by so many seconds. Only events of
    these `kinds` tell outcomes apart. Past `budget` runs it makes a sample. `only` runs one timing. Other keywords
    go to `Lab`.
    """
    if not callable(story) or inspect.iscoroutinefunction(story) or inspect.isgeneratorfunction(story):
        raise UsageError(
            f"a story is a plain function of a lab, not {story!r}; for a file, use explore_scenario"
        )
    if rtt is None:
        rtt = () if "network" in options else DEFAULT_RTT
    settings = _checked(
        Explore(rtt=several(rtt), host=host, faults=faults, delay=delay, kinds=several(kinds), budget=budget)
    )
    for kind in (allowed := several(allow)):
        if kind not in KINDS:
            raise UsageError(f"no finding is of the kind {kind!r}{suggest(str(kind), KINDS)}")
    for name in options.keys() - _lab_options():
        hint = suggest(name, [*_lab_options(), *inspect.signature(explore).parameters])
        raise UsageError(f"an exploration takes no {name!r}{hint}")
    if not dedicated:
        options, settings = options | {"host": host}, attrs.evolve(settings, host=None)
    pytest = sys.modules.get("pytest")  # its `fail` and `raises` raise what is no `Exception`
    failing = (Exception, SystemExit, *([pytest.fail.Exception] if pytest else []))
    attempts = partial(map, Story(story, settings, options, allowed, failing).attempt)
    return _explore(settings, only, attempts, attempts, on_progress)


def explore_scenario(
    path: str | PathLike[str],
    *,
    rtt: float | Iterable[float] | None = None,
    host: str | None = None,
    faults: int | None = None,
    delay: float | None = None,
    kinds: str | Iterable[str] | None = None,
    budget: int | None = None,
    golden: str | PathLike[str] | None = None,
    update_golden: bool = False,
    only: str | Timing | None = None,
    out: str | PathLike[str] = "failures",
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float | None = None,
    on_progress: Callable[[Progress], object] = lambda progress: None,
) -> Exploration:
    """Explore a scenario file, with the options of `gas explore`. Those left out are as in its `[explore]` table."""
    workers, scenario = Workers(jobs, scheduler, timeout), read(path)
    check_folder(Path(out))
    given: dict[str, Any] = {
        "rtt": rtt,
        "host": host,
        "faults": faults,
        "delay": delay,
        "kinds": kinds,
        "budget": budget,
    }
    given = {
        name: several(it) if name in ("rtt", "kinds") else it for name, it in given.items() if it is not None
    }
    scenario = attrs.evolve(scenario, explore=_checked(attrs.evolve(_settings_of(scenario), **given)))
    if host is not None and host not in scenario.players:
        raise UsageError(f"the host {host!r} is no player of {path}{suggest(host, scenario.players)}")
    if update_golden and (only is not None or not (golden or scenario.explore.golden)):
        raise UsageError("to write golden outcomes, name their file and run more than one timing")
    with workers.open(scenario, _plan) as (_, attempts):
        # What a cluster says of a failure has no line of the scenario's file, so those are made again here.
        def here(cases: Sequence[object]) -> Iterator[Any]:
            with Workers(1, None, timeout).open(scenario, _plan) as (_, local):
                yield from local(attempt_scenario, cases)

        there = partial(attempts, attempt_scenario)
        result = _explore(scenario.explore, only, there, here if scheduler else there, on_progress)
    failures = tuple(_saved(it, scenario, Path(out)) for it in result.failures)
    result = attrs.evolve(result, failures=failures, rerun="--only {}")
    return _pinned(result, scenario, golden, update_golden, "run `gas explore` with --update-golden")


def explore_here(scenario: Scenario, only: str | None, update_golden: bool, flag: str) -> Exploration:
    """As a test explores a scenario: in this process, and with no file written for a failure."""
    settings = _settings_of(scenario)
    attempts = partial(map, partial(attempt_scenario, Plan(scenario, None)))
    result = _explore(settings, only, attempts, attempts, lambda progress: None)
    return _pinned(result, scenario, None, update_golden and only is None, f"run pytest with {flag}")


def _explore(
    settings: Explore,
    only: str | Timing | None,
    attempts: Attempts,
    again: Attempts,
    on_progress: Callable[[Progress], object],
) -> Exploration:
    search = Search(attempts, settings.faults, settings.budget, on_progress)
    if only is not None:
        timing = Timing.parse(str(only))
        if timing.listen_host and settings.host is None:
            raise UsageError(f"the timing {timing} has a listen host, so name one as `host`")
        search.only(
            attrs.evolve(timing, rtt=settings.rtt[0]) if timing.rtt is None and settings.rtt else timing
        )
    else:
        round_trips, hosts = settings.rtt or (None,), (False, True) if settings.host else (False,)
        search.all([Timing(*network) for network in dict.fromkeys(itertools.product(round_trips, hosts))])
    outcomes, failures = group(search, again)
    return Exploration(
        complete=search.complete,
        runs=len(search.runs),
        timings=search.timings,
        outcomes=tuple(outcomes),
        failures=tuple(failures),
    )


def _plan(scenario: Scenario) -> Plan:
    return Plan(located(prepare(scenario, Choices())[0]), None)


def _pinned(
    result: Exploration, scenario: Scenario, given: str | PathLike[str] | None, update: bool, how: str
) -> Exploration:
    named = scenario.explore.golden and scenario.place.path.parent / scenario.explore.golden
    return result._pinned_in(Path(path), update, how) if (path := given or named) else result


def _saved(failure: Failure, scenario: Scenario, folder: Path) -> Failure:
    if failure._details is None or failure._details.scenario is None:
        return failure
    note = f"From `gas explore` on {scenario.place.path.name}, with {failure.when}."
    label = f"timing-{zlib.crc32(str(failure.timing).encode()):08x}"
    return attrs.evolve(failure, scenario=save_scenario(failure._details.scenario, folder, label, note))


def _lab_options() -> set[str]:
    return inspect.signature(Lab).parameters.keys() - {"trace", "record", "code"}


def _settings_of(scenario: Scenario) -> Explore:
    settings, place = scenario.explore, scenario.place / "explore"
    if settings.host is not None:
        check_name("player", settings.host, scenario.players, place / "host")
    for name, value in attrs.asdict(settings, recurse=False).items():
        with place / name:
            _checked(Explore(**{name: value}))
    return settings


def _checked(settings: Explore) -> Explore:
    for rtt in settings.rtt:
        Network().changed(rtt=finite("rtt", rtt))
    for name, most, least in (("faults", MAX_FAULTS, 0), ("budget", MAX_BUDGET, 1)):
        if type(value := getattr(settings, name)) is not int or not least <= value <= most:
            raise UsageError(f"`{name}` is a whole number from {least} to {most:,}, not {value!r}")
    if not 0 < finite("`delay`", settings.delay) <= MAX_DELAY:
        raise UsageError(f"`delay` is in seconds, above 0 and at most {MAX_DELAY}, not {settings.delay:g}")
    chosen_kinds(settings.kinds)
    return attrs.evolve(settings, rtt=tuple(map(float, settings.rtt)))
