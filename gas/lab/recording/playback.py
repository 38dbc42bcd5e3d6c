"""Running a recording again, and comparing what happens with what happened."""

from __future__ import annotations

import functools
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from os import PathLike
from types import ModuleType

import attrs

from gas._base.errors import FileError, UsageError, finite
from gas._base.sites import sites_in_ability
from gas._base.trace import Trace, TraceEvent
from gas._core.catalog import Catalog
from gas._core.cues.handlers import CueHandlers
from gas._core.scenery import Scenery
from gas._core.space import Space
from gas.lab.checker.findings import Finding
from gas.lab.lab import Lab, simulation_of
from gas.lab.lives import TraceWithLives
from gas.lab.recorder.frames import FrameReader
from gas.lab.recorder.steps import Recording, Report, Step, is_recorded_as
from gas.lab.recording.driver import LabDriver
from gas.lab.recording.rebuilding import make_lab, make_server
from gas.lab.recording.server_driver import ServerDriver
from gas.lab.timeline import Failure, Note, failure_of
from gas.lab.wording import spelt_out
from gas.net import Game

TIMEOUT = 300.0
"""The least that a replay is given by default. A long recording gets more for each tick, as its size allows."""
_SECONDS_PER_TICK, _SECONDS_PER_BYTE = 0.1, 0.2
EVENTS_KEPT = 1_000_000
MAX_BYTES_ON_THE_WAY = 2**27
_TICKS_BETWEEN_MEMORY_CHECKS = 64
_ERRORS_KEPT = 10
_CUT_SHORT = "The recording is cut short here."


@attrs.frozen
class Difference:
    """The first place at which a replay departs from its recording."""

    index: int
    """How many events were the same."""
    recorded: TraceEvent | None
    """The event in the recording, or None if the recording has no more."""
    now: TraceEvent | None
    """The event in the replay, or None if the replay has no more."""
    error: Exception | None = None
    """An exception that the replay raised there, and the recorded run did not."""


@attrs.frozen
class Replay:
    """The result of `replay`, which stops at the first difference from the recording."""

    trace: Trace
    """The replay's events."""
    time: float
    """The time at which the replay stopped."""
    lab: Lab | None
    """The lab as the replay left it. A real server's run has none."""
    difference: Difference | None
    """Where the replay first departed from the recording, or None."""
    cut_at: int | None
    """The size of the file in bytes if it was cut short, or else None."""
    errors: tuple[Exception, ...] = ()
    """The first exceptions that were raised both in the recorded run and in the replay."""
    findings: tuple[Finding, ...] = ()
    """The checker's findings, if `check` asked for them."""
    notes: tuple[Note, ...] = ()
    """A scenario's notes, and where the recording is cut short."""
    failures: tuple[Failure, ...] = ()
    """A scenario's failures, each exception and the difference, in the order of time."""
    left_out: int = 0
    """How many of the earliest events `trace` lacks, since a long replay keeps only the latest."""

    @property
    def same(self) -> bool:
        """Whether the replay matched the recording."""
        return self.difference is None


def replay(
    path: str | PathLike[str],
    catalog: Catalog | Game | ModuleType | Iterable[object],
    *,
    cues: CueHandlers | None = None,
    space: Space | Scenery | None = None,
    timeout: float | None = None,
    check: bool = False,
) -> Replay:
    """Run a recording again with the definitions of a catalog, a module or a list. No code is loaded.

    A real server's run needs its `Game`, or a module that holds it.

    If the run had cue handlers or a space of its own, give them, or a module that holds them at its top
    level. Levels and maps are read from the files that the recording names, unless those hold the same ones.
    A file that cannot be replayed, or not within `timeout` seconds, raises `FileError`.
    The default is 300 s, and more for a long recording.
    """
    if isinstance(catalog, Catalog | Mapping) or not isinstance(catalog, Iterable):
        catalog = [catalog]
    return play(open_recording(path), catalog, cues=cues, space=space, timeout=timeout, check=check)


def open_recording(path: str | PathLike[str]) -> Recording:
    recording = Recording(FrameReader(path))
    if recording.opening is not None and recording.opening.run not in ("lab", "server"):
        run = recording.opening.run[:40]
        raise FileError(
            path, f"it records a run of the kind {run!r}, which this gas cannot replay; upgrade gas"
        )
    return recording


def play(
    recording: Recording,
    definitions: Iterable[object],
    *,
    cues: CueHandlers | None = None,
    space: Space | Scenery | None = None,
    timeout: float | None = None,
    check: bool = False,
    for_a_page: bool = False,
    keep: int = EVENTS_KEPT,
) -> Replay:
    """`for_a_page` keeps the messages, and puts a scenario's recorded findings in the trace if none are sought.

    The trace has at least the last `keep` events. A page and the checker need them all.
    """
    if timeout is None:
        timeout = TIMEOUT + int(
            min(recording.ticks * _SECONDS_PER_TICK, recording.reader.size * _SECONDS_PER_BYTE)
        )
    if finite("a timeout", timeout) <= 0:
        raise UsageError(f"a timeout cannot be {timeout:g} s")
    cut_at = None if recording.complete else recording.reader.size
    if recording.opening is None:
        return Replay(Trace(), 0.0, Lab(), None, cut_at, notes=(Note(0.0, _CUT_SHORT),))
    run, lab = _Run(recording, timeout, None if for_a_page or check else keep), None
    find: Callable[[], list[Finding]]
    if recording.opening.run == "server":
        run.driver = make_server(recording, recording.opening, list(definitions), run.hear, run.note_error)
        find = run.driver.begin_checking() if check else list
        if for_a_page:
            run.driver.begin_plans()
    else:
        lab = make_lab(recording, recording.opening, list(definitions), cues, space)
        sim = simulation_of(lab)
        sim.keeps_history = for_a_page or check
        find = functools.partial(lab.check, fair_play=recording.report.fair_play) if check else list
        run.driver = LabDriver(sim, run.hear)
    difference = run.first_difference()
    trace, end, findings = run.driver.trace, run.driver.time, find()
    stop = None if difference is None else run.failure_at(difference)
    report = recording.report if stop is None else _before(stop.time, recording.report)
    if not check:
        trace.events += report.findings if for_a_page else ()
    elif lab is None:  # a lab's check has put them there
        trace.events += map(_as_event, findings)
    notes = [Note(*it) for it in report.notes] + [Note(end, _CUT_SHORT)] * (cut_at is not None and not stop)
    # A scenario's crash is in its report, and is raised again by the replay.
    raised = {it[:2] for it in run.raised.values()}
    failures = [*(Failure(*it) for it in report.failures if it[:2] not in raised), *run.failures()]
    failures = sorted([*failures, *filter(None, [stop])], key=lambda it: it.time)
    return Replay(
        trace,
        end,
        lab,
        difference,
        cut_at,
        tuple(run.errors),
        tuple(findings),
        tuple(notes),
        tuple(failures),
        run.left_out,
    )


def _before(end: float, report: Report) -> Report:
    """What the recorded run went on to do after a difference says nothing of the replay."""
    notes = [it for it in report.notes if it[0] <= end]
    failures = [it for it in report.failures if it[0] < end]
    return Report(notes, failures, [it for it in report.findings if it.time < end])


class _Run:
    driver: LabDriver | ServerDriver
    _step: Step

    def __init__(self, recording: Recording, timeout: float, keep: int | None) -> None:
        self.left_out = 0
        self._keep = keep
        self.errors: list[Exception] = []
        self.raised: dict[object, Failure] = {}
        """The first exception of each class at each line."""
        self._times_raised = Counter[object]()
        self._recording = recording
        self._first_unequal: int | None = None
        """The index in `_heard` of the first event that is not the recorded one."""
        self._place = ("", 0)
        """The line of the ability that caused the first such event, if one did."""
        self._timeout, self._deadline = timeout, time.monotonic() + timeout
        self._heard: list[TraceEvent] = []
        self._max_events = self._ticks = 0

    def first_difference(self) -> Difference | None:
        steps = iter(self._recording)
        for step in steps:
            self._forget()
            before = self.left_out + len(self.driver.trace)
            error = self._new_error_in(step)
            index = self._first_unequal
            if index is None and len(self._heard) < len(step.events):
                index = len(self._heard)
            if index is None and error is None:
                continue
            index = len(step.events) if index is None else index
            # An event that has only moved in time is best shown beside itself, so look ahead for it.
            to_come = (event for later in steps for event in later.events)
            recorded = step.events[index] if index < len(step.events) else next(to_come, None)
            heard = self._heard[index:]
            while not heard and error is None and (following := next(steps, None)) is not None:
                error, heard = self._new_error_in(following), self._heard
            return Difference(before + index, recorded, heard[0] if heard else None, error)
        return None

    def _forget(self) -> None:
        """Keep the memory of a long replay from growing."""
        trace, keep = self.driver.trace, self._keep
        if not self._recording.names_actors:
            self.driver.forget_actors()
        if keep is not None and (extra := len(trace) - keep) > keep // 8:
            del trace.events[:extra]
            self.left_out += extra
            if isinstance(trace, TraceWithLives):
                trace.lives.clear()  # they go by the events' indices

    def _new_error_in(self, step: Step) -> Exception | None:
        self._heard, self._step, self._max_events = [], step, step.event_total + 1
        self.driver.prepare(step)
        error = self._take(step)
        if error is None or type(error).__name__ != step.error:
            return error
        self.note_error(error)
        return None

    def note_error(self, error: Exception) -> None:
        failure = failure_of(error, self.driver.time)
        kind = (type(error), failure.file, failure.line)
        self.raised.setdefault(kind, failure)
        self._times_raised[kind] += 1
        if len(self.errors) < _ERRORS_KEPT:
            self.errors.append(error)

    def failures(self) -> Iterator[Failure]:
        for kind, failure in self.raised.items():
            count = self._times_raised[kind]
            yield failure._replace(message=failure.message + f"\nRaised {count:,} times." * (count > 1))

    def failure_at(self, difference: Difference) -> Failure:
        """It is at the line that raised, or else at the ability's line that caused the event."""
        events = (difference.recorded, difference.now)
        when = min([self.driver.time, *(it.time for it in events if it is not None)])
        message = "The replay differs here.\nRecorded: {}\nNow: {}".format(*map(spelt_out, events))
        if difference.error is None:
            return Failure(when, message, *self._place)
        raised = failure_of(difference.error, when)
        return raised._replace(message=f"{message}\nRaised: {raised.message}")

    def hear(self, event: TraceEvent) -> None:
        """One event too many is a difference, so there is no need to keep all that a runaway step makes."""
        if len(self._heard) < self._max_events:
            if self._first_unequal is None and not _is_recorded(event, self._step, len(self._heard)):
                self._first_unequal = len(self._heard)
                self._place = next(((it.file, it.line) for it in sites_in_ability()), self._place)
            self._heard.append(event)
            self.driver.trace.events.append(event)

    def _take(self, step: Step) -> Exception | None:
        action = step.action
        if not isinstance(action, int):
            self._check_time()
            if action.method == "restart_clock":
                self.raised = {kind: it._replace(time=0.0) for kind, it in self.raised.items()}
            return _raised_by(lambda: self.driver.perform(action))
        for _ in range(action):
            self._check_time()
            self._ticks += 1
            if not self._ticks % _TICKS_BETWEEN_MEMORY_CHECKS:
                self._check_memory()
            error = _raised_by(self.driver.step)
            if error is not None or len(self._heard) >= self._max_events:
                return error
        return None

    def _check_time(self) -> None:
        if time.monotonic() > self._deadline:
            self._give_up(f"it has run for {self._timeout:g} s, which is its timeout")

    def _check_memory(self) -> None:
        if self.driver.bytes_on_the_way() > MAX_BYTES_ON_THE_WAY:
            self._give_up(f"more than {MAX_BYTES_ON_THE_WAY:,} bytes are on their way between machines")

    def _give_up(self, cause: str) -> None:
        raise FileError(
            self._recording.reader.path, f"the replay is stopped at {self.driver.time:.3f} s: {cause}"
        )


def _raised_by(action: Callable[[], object]) -> Exception | None:
    try:
        action()
    except Exception as error:
        return error
    return None


def _is_recorded(event: TraceEvent, step: Step, index: int) -> bool:
    if index >= len(step.events):
        return len(step.events) < step.event_total  # the file is cut among them
    return is_recorded_as(event, step.events[index])


def _as_event(finding: Finding) -> TraceEvent:
    detail = {"message": finding.message, "file": finding.file, "line": finding.line, "at": finding.time}
    return TraceEvent(
        finding.time, finding.machine, "finding", finding.actor, finding.kind, None, False, detail
    )
