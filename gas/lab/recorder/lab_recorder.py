"""Recording a lab: its ticks, its links, and what the test does to either."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from types import ModuleType

from gas._base.errors import DataError, DefinitionError, FileError, UsageError
from gas._base.trace import TraceEvent
from gas._core.catalog import Catalog
from gas._state.codec import pack
from gas.lab.interception import Address, Fate
from gas.lab.recorder import trust
from gas.lab.recorder.base import Recorder
from gas.lab.recorder.frames import FrameWriter
from gas.lab.recorder.settings import settings_of
from gas.lab.recorder.steps import END, Call, Report
from gas.lab.simulation import Simulation
from gas.net import Player


class LabRecorder(Recorder):
    def __init__(
        self, sim: Simulation, path: str | PathLike[str], code: Iterable[str | PathLike[str]]
    ) -> None:
        entries = trust.entries_of(code)
        opening = pack(("lab", trust.as_listed(entries, path), settings_of(sim, path)))
        self._writer = FrameWriter(path)
        self._writer.write(opening)
        trust.remember(entries)
        super().__init__(sim.server)
        self._sim = sim
        self.arguments.in_the_code = _effects_in(sim.game.catalog, entries)
        self._sendable = sim.game.catalog._sendable
        """The events that clients may send. The catalog changes this as the test allows more."""
        self._recorded_sendable: dict[str, type | None] = {}
        self._write_to_trace = sim.write_event
        sim.write_event, sim.on_machine, sim.interceptor = self._on_event, self.watch, self

    def close(self) -> None:
        if self.open:
            if not self.between_steps:
                raise UsageError("a recording cannot be closed from inside an ability or a callback")
            try:
                self._write(self._idle_ticks, None)
                self._writer.write(END)
            finally:
                self._stop()

    def add_report(self, report: Report) -> None:
        if self.open:
            self._write(self._idle_ticks, None)
            self._writer.write(*report.frames())

    def step(self) -> None:
        """Run one tick of the simulation, and record it."""
        if not (self.between_steps and self.open):
            return self._sim.step()
        if self._sendable != self._recorded_sendable:
            self._catch_up()
        self._idle_ticks += 1
        try:
            self.inside(self._sim.step)
        except Exception as error:
            self._write(self._idle_ticks, error)
            raise
        # Ticks in which nothing happens share a frame, so a crash loses at most a second of them.
        if self._events or self._fates or self._reactions or self._idle_ticks >= self._sim.game.tick_rate:
            self._write(self._idle_ticks, None)
        return None

    def _catch_up(self) -> None:
        """Write the ticks in which nothing happened, and any change in the events that clients may send."""
        if self._idle_ticks:
            self._write(self._idle_ticks, None)
        if self._sendable != self._recorded_sendable:
            self._recorded_sendable = dict(self._sendable)
            self._write(self._describe(Address("lab", "allow_events"), (self._sendable,), {}), None)

    def _write(self, action: Call | int, error: Exception | None) -> None:
        if not self.open or (action == 0 and not self._events):
            return
        step = self._end_step(action, error)
        try:
            self._budget.spend(step, self._writer.size)
            self._writer.write(*step.frames())
        except DataError as failure:
            self._stop()
            cause = failure.cause if isinstance(failure, FileError) else str(failure)
            raise FileError(self._writer.path, f"{cause}; it stops at {self._sim.time:.3f} s") from None

    def _stop(self) -> None:
        self.open = False
        self._writer.close()

    def _on_event(self, event: TraceEvent) -> None:
        if self._write_to_trace is not None:
            self._write_to_trace(event)
        if self.open:
            self._events.append(event)

    def note_fate(self, machine: int, direction: str, number: int, fate: Fate) -> None:
        if self.open:
            self._fates.append((machine, direction, number, fate))

    def _number_of(self, player: Player) -> int:
        return 1 + [link.connection for link in self._sim.links].index(player)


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
