"""Running a recording again, and comparing what happens with what happened."""

from __future__ import annotations

import functools
import time
from collections.abc import Callable, Iterable
from os import PathLike
from types import ModuleType

import attrs

from gas._base.errors import FileError, UsageError, finite
from gas._base.trace import Trace, TraceEvent
from gas._core.catalog import Catalog
from gas._core.cues.handlers import CueHandlers
from gas._core.scenery import Scenery
from gas._core.space import Space
from gas.lab import checker
from gas.lab.checker.findings import Finding
from gas.lab.lab import Lab, simulation_of
from gas.lab.recorder.frames import FrameReader
from gas.lab.recorder.steps import Recording, Step, as_recorded
from gas.lab.recording.driver import LabDriver
from gas.lab.recording.rebuilding import make_lab, make_server
from gas.lab.recording.server_driver import ServerDriver
from gas.net import Game

TIMEOUT = 300.0
MAX_BYTES_ON_THE_WAY = 2**27
_TICKS_BETWEEN_MEMORY_CHECKS = 64
_ERRORS_KEPT = 10


@attrs.frozen
class Difference:
    """The first place at which a replay departs from its recording."""

    index: int
    """How many events were the same."""
    recorded: TraceEvent | None
    now: TraceEvent | None
    """None if the replay has no more events. `recorded` is None if the recording has no more."""
    error: Exception | None = None
    """An exception that the replay raised there, and the recorded run did not."""


@attrs.frozen
class Replay:
    """What came of a replay. It stops at the first difference."""

    trace: Trace
    time: float
    """The time at which the replay stopped."""
    lab: Lab | None
    """The lab as the replay left it. A real server's run has none."""
    difference: Difference | None
    cut_at: int | None
    """The size of the file, if it was cut short."""
    errors: tuple[Exception, ...] = ()
    """The first exceptions that were raised both in the recorded run and in the replay."""
    findings: tuple[Finding, ...] = ()
    """The checker's, if `check` asked for them."""

    @property
    def same(self) -> bool:
        return self.difference is None


def replay(
    path: str | PathLike[str],
    catalog: Catalog | Game | ModuleType | Iterable[object],
    *,
    cues: CueHandlers | None = None,
    space: Space | Scenery | None = None,
    timeout: float = TIMEOUT,
    check: bool = False,
) -> Replay:
    """Run a recording again with the definitions of a catalog, a module or a list. No code is loaded.

    A real server's run needs its `Game`, or a module that holds it.

    If the run had cue handlers or a space of its own, give them, or a module that holds them at its top
    level. Levels are read from the files that the recording names, unless those hold the same ones.
    A file that cannot be replayed, or not within `timeout` seconds, raises `FileError`.
    """
    definitions = [catalog] if isinstance(catalog, Catalog) or not isinstance(catalog, Iterable) else catalog
    return play(open_recording(path), definitions, cues=cues, space=space, timeout=timeout, check=check)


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
    timeout: float = TIMEOUT,
    check: bool = False,
    keep_messages: bool = False,
) -> Replay:
    if finite("a timeout", timeout) <= 0:
        raise UsageError(f"a timeout cannot be {timeout:g} s")
    cut_at = None if recording.complete else recording.reader.size
    if recording.opening is None:
        return Replay(Trace(), 0.0, Lab(), None, cut_at)
    run, lab = _Run(recording, timeout), None
    find: Callable[[], list[Finding]]
    if recording.opening.run == "server":
        run.driver = make_server(recording, recording.opening, list(definitions), run.hear)
        run.errors = run.driver.errors
        find = run.driver.begin_checking() if check else list
    else:
        lab = make_lab(recording, recording.opening, list(definitions), cues, space)
        sim = simulation_of(lab)
        sim.keeps_history = keep_messages or check
        find = functools.partial(checker.check, sim) if check else list
        run.driver = LabDriver(sim, run.hear)
    difference = run.first_difference()
    return Replay(
        run.driver.trace, run.driver.time, lab, difference, cut_at, tuple(run.errors), tuple(find())
    )


class _Run:
    driver: LabDriver | ServerDriver

    def __init__(self, recording: Recording, timeout: float) -> None:
        self.errors: list[Exception] = []
        self._recording = recording
        self._timeout, self._deadline = timeout, time.monotonic() + timeout
        self._heard: list[TraceEvent] = []
        self._max_events = self._ticks = 0

    def first_difference(self) -> Difference | None:
        steps = iter(self._recording)
        for step in steps:
            before = len(self.driver.trace)
            error = self._new_error_in(step)
            index = _first_unequal(step, self._heard)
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

    def _new_error_in(self, step: Step) -> Exception | None:
        self._heard, self._max_events = [], step.event_total + 1
        self.driver.prepare(step)
        error = self._take(step)
        if error is None or type(error).__name__ != step.error:
            return error
        if len(self.errors) < _ERRORS_KEPT:
            self.errors.append(error)
        return None

    def hear(self, event: TraceEvent) -> None:
        """One event too many is a difference, so there is no need to keep all that a runaway step makes."""
        if len(self._heard) < self._max_events:
            self._heard.append(event)
            self.driver.trace.events.append(event)

    def _take(self, step: Step) -> Exception | None:
        action = step.action
        if not isinstance(action, int):
            self._check_time()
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


def _first_unequal(step: Step, heard: list[TraceEvent]) -> int | None:
    for index, (recorded, now) in enumerate(zip(step.events, heard, strict=False)):
        if recorded != now and recorded != as_recorded(now):
            return index
    cut = len(step.events) < step.event_total
    if len(heard) < len(step.events) or (len(heard) > len(step.events) and not cut):
        return min(len(heard), len(step.events))
    return None
