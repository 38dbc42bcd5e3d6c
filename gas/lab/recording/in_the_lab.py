"""Recording a lab: its ticks, its links, and what the test does to either."""

from __future__ import annotations

import contextlib
import functools
import os
import sys
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from types import ModuleType

from gas._base.errors import DataError, DefinitionError, FileError, UsageError
from gas._base.trace import TraceEvent
from gas._core.catalog import Catalog
from gas._core.world import World
from gas._state.codec import pack
from gas.lab.lab import Lab
from gas.lab.pipe import Fate
from gas.lab.recording import trust
from gas.lab.recording.frames import FrameWriter
from gas.lab.recording.recorder import Recorder
from gas.lab.recording.settings import settings_of
from gas.lab.recording.steps import END, Budget, Call, Step
from gas.lab.recording.values import Arguments


class LabRecorder(Recorder):
    def __init__(self, lab: Lab, path: str | PathLike[str], code: Iterable[str | PathLike[str]]) -> None:
        entries = trust.entries_of(code)
        opening = pack(("lab", trust.as_listed(entries, path), settings_of(lab, path)))
        self._writer = FrameWriter(path)
        self._writer.write(opening)
        trust.remember(entries)
        super().__init__(Arguments(lab.server, self._react))
        self._lab = lab
        self._arguments.in_the_code = _effects_in(lab.catalog, entries)
        self._budget = Budget()
        self._idle_ticks = 0
        self._sendable: dict[str, type | None] = {}
        self._fates: list[tuple[int, str, int, Fate]] = []
        self._events: list[TraceEvent] = []
        self._trace, self._tick = lab._write_event, lab.step
        lab._write_event, lab._on_machine = self._hear, self._watch_machine
        vars(lab)["step"] = self._step
        self.watch(lab, "lab", 0)
        for method in ("connect", "tick"):
            self._forbid(lab.server, method)

    def close(self) -> None:
        if self.open:
            if not self.between_steps:
                raise UsageError("a recording cannot be closed from inside an ability or a callback")
            try:
                self._write(self._idle_ticks, None)
                self._writer.write(END)
            finally:
                self._stop()

    def _step(self) -> None:
        if not (self.between_steps and self.open):
            return self._tick()
        if self._lab.catalog._sendable != self._sendable:
            self._catch_up()
        self._idle_ticks += 1
        try:
            self.inside(self._tick)
        except Exception as error:
            self._write(self._idle_ticks, error)
            raise
        # Ticks in which nothing happens share a frame, so a crash loses at most a second of them.
        if self._events or self._fates or self._reactions or self._idle_ticks >= self._lab.tick_rate:
            self._write(self._idle_ticks, None)
        return None

    def _catch_up(self) -> None:
        """Idle ticks, and any change in what clients may send."""
        if self._idle_ticks:
            self._write(self._idle_ticks, None)
        if self._lab.catalog._sendable != self._sendable:
            self._sendable = dict(self._lab.catalog._sendable)
            self._write(self._describe(("lab", 0, 0, "allow_events"), (self._sendable,), {}), None)

    def _write(self, action: Call | int, error: Exception | None) -> None:
        if not self.open or (action == 0 and not self._events):
            return
        raised = None if error is None else type(error).__name__
        step = Step(action, self._fates, self._reactions, raised, len(self._events), self._events)
        self._fates, self._reactions, self._events, self._idle_ticks = [], [], [], 0
        try:
            self._budget.spend(step)
            self._writer.write(*step.frames())
        except DataError as failure:
            self._stop()
            cause = failure.cause if isinstance(failure, FileError) else str(failure)
            raise FileError(self._writer.path, f"{cause}; it stops at {self._lab.time:.3f} s") from None

    def _stop(self) -> None:
        self.open = False
        self._writer.close()

    def _hear(self, event: TraceEvent) -> None:
        if self._trace is not None:
            self._trace(event)
        if self.open:
            self._events.append(event)

    def _note_fate(self, machine: int, direction: str, number: int, fate: Fate) -> None:
        if self.open:
            self._fates.append((machine, direction, number, fate))

    def _watch_machine(self, machine: int, world: World) -> None:
        self.watch_world(machine, world)
        if machine:
            link = self._lab._links[machine - 1]
            self.watch(link.connection, "connection", machine)
            for direction, pipe in (("up", link.up), ("down", link.down)):
                self.watch(pipe, direction, machine)
                pipe._on_fate = functools.partial(self._note_fate, machine, direction)


def _effects_in(catalog: Catalog, entries: list[trust.Entry]) -> set[str]:
    """The effects of the lab's catalog, and of as much of the listed code as this process has imported."""
    known = Catalog(catalog)
    files = {entry.name: entry for entry in entries if isinstance(entry, Path)}
    for name, module in list(sys.modules.items()) if entries else ():
        file = vars(module).get("__file__") if isinstance(module, ModuleType) else None
        listed = files.get(os.path.basename(file)) if isinstance(file, str) else None
        with contextlib.suppress(DefinitionError, OSError):
            if name in entries or (listed is not None and listed.samefile(str(file))):
                known.add(module)
    return set(known.names("effect"))
