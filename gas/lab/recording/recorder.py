"""Writing a lab's run down as it happens.

Only what comes from outside the game is recorded, since the same code makes the rest again. The recorder
puts itself in front of the methods of this one lab's objects, so a lab that is not recorded pays nothing.
"""

from __future__ import annotations

import contextlib
import functools
import os
import sys
from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar

from gas.catalog import Catalog
from gas.codec import pack
from gas.errors import DataError, DefinitionError, FileError, UsageError
from gas.lab.lab import Lab
from gas.lab.pipe import Fate
from gas.lab.recording import trust
from gas.lab.recording.frames import MAX_FRAME_BYTES, FrameWriter
from gas.lab.recording.settings import settings_of
from gas.lab.recording.steps import END, LISTENING, METHODS, Budget, Call, Step
from gas.lab.recording.values import Arguments, Listener
from gas.system import AbilitySystem
from gas.trace import TraceEvent
from gas.world import World

__all__ = ["Recorder"]

_Address = tuple[str, int, int, str]
"""The kind of target, its machine, its id if it is an actor, and the method."""


class Recorder:
    def __init__(self, lab: Lab, path: str | PathLike[str], code: Iterable[str | PathLike[str]]) -> None:
        entries = trust.entries_of(code)
        opening = pack(("lab", trust.as_listed(entries, path), settings_of(lab)))
        self._writer = FrameWriter(path)
        self._writer.write(opening)
        trust.remember(entries)
        self._lab = lab
        self._arguments = Arguments(lab, self._react)
        self._arguments.in_the_code = _effects_in(lab.catalog, entries)
        self._budget = Budget()
        self._open = True
        self._outside = True
        """Whether the code that is running is the test's own. All other code runs within a recorded step."""
        self._listening: tuple[int, int] | None = None
        """The number and the turn of the test's listener that is running."""
        self._listeners = self._idle_ticks = 0
        self._sendable: dict[str, type | None] = {}
        self._fates: list[tuple[int, str, int, Fate]] = []
        self._reactions: list[tuple[int, int, Call]] = []
        self._events: list[TraceEvent] = []
        self._trace, self._tick = lab._write_event, lab.step
        lab._write_event, lab._on_machine = self._hear, self._watch_machine
        vars(lab)["step"] = self._step
        self._watch(lab, "lab", 0)
        for method in ("connect", "tick"):
            self._forbid(lab.server, method)

    def close(self) -> None:
        if self._open:
            if not self._outside or self._listening:
                raise UsageError("a recording cannot be closed from inside an ability or a callback")
            try:
                self._write(self._idle_ticks, None)
                self._writer.write(END)
            finally:
                self._stop()

    def call(self, address: _Address, method: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        """Make a call, and record it if it comes from outside."""
        if not (self._outside and self._open):
            return method(*arguments, **keywords)
        if address[3] in LISTENING:
            arguments = (*arguments[:-1], *map(self._numbered, arguments[-1:]))
            keywords = {name: self._numbered(value) for name, value in keywords.items()}
        call = self._describe(address, arguments, keywords)
        if self._listening is not None:
            self._reactions.append((*self._listening, call))
            result = self._inside(method, arguments, keywords)
        else:
            self._catch_up()
            try:
                result = self._inside(method, arguments, keywords)
            except Exception as error:
                self._write(call, error)
                raise
            self._write(call, None)
        if call.method == "give_set":
            self._arguments.given.append(result)
        return result

    def _step(self) -> None:
        if not (self._outside and self._open) or self._listening:
            return self._tick()
        if self._lab.catalog._sendable != self._sendable:
            self._catch_up()
        self._idle_ticks += 1
        try:
            self._inside(self._tick, (), {})
        except Exception as error:
            self._write(self._idle_ticks, error)
            raise
        # Ticks in which nothing happens share a frame, so a crash loses at most a second of them.
        if self._events or self._fates or self._reactions or self._idle_ticks >= self._lab.tick_rate:
            self._write(self._idle_ticks, None)
        return None

    def _inside(
        self, method: Callable[..., Any], arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Any:
        self._outside = False
        try:
            return method(*arguments, **keywords)
        except BaseException as error:
            if self._listening is None and not isinstance(error, Exception):
                self._stop()  # an interrupt leaves a step half done, which no replay could match
            raise
        finally:
            self._outside = True

    def _catch_up(self) -> None:
        """Write what came before the next step: idle ticks, and any change in what clients may send."""
        if self._idle_ticks:
            self._write(self._idle_ticks, None)
        if self._lab.catalog._sendable != self._sendable:
            self._sendable = dict(self._lab.catalog._sendable)
            self._write(self._describe(("lab", 0, 0, "allow_events"), (self._sendable,), {}), None)

    def _describe(self, address: _Address, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Call:
        encode = self._arguments.encode
        try:
            call = Call(
                *address, [*map(encode, arguments)], {name: encode(it) for name, it in keywords.items()}
            )
            if len(pack(call)) > MAX_FRAME_BYTES // 2:
                raise UsageError(f"its arguments take more than {MAX_FRAME_BYTES // 2:,} bytes")
        except UsageError as error:
            raise UsageError(
                f"this call of {address[3]} cannot be recorded, so it was not made: {error}"
            ) from None
        return call

    def _write(self, action: Call | int, error: Exception | None) -> None:
        if not self._open or (action == 0 and not self._events):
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
        self._open = False
        self._writer.close()

    def _hear(self, event: TraceEvent) -> None:
        if self._trace is not None:
            self._trace(event)
        if self._open:
            self._events.append(event)

    def _note_fate(self, machine: int, direction: str, number: int, fate: Fate) -> None:
        if self._open:
            self._fates.append((machine, direction, number, fate))

    def _numbered(self, argument: object) -> object:
        if not callable(argument) or isinstance(argument, type):
            return argument
        self._listeners += 1
        return Listener(self._listeners, functools.partial(self._react, argument))

    def _react(self, callback: Callable[..., object], listener: Listener, *heard: object) -> object:
        """A replay does not have the test's listeners, so what they do counts as coming from outside."""
        before = self._outside, self._listening
        self._outside, self._listening = True, (listener.number, listener.turns)
        try:
            return callback(*heard)
        finally:
            self._outside, self._listening = before

    def _watch_machine(self, machine: int, world: World) -> None:
        self._arguments.machines[world] = machine

        class Recorded(_RecordedSystem):
            __slots__ = ()

            _recorder, _machine = self, machine

        world._system_type = Recorded
        self._watch(world, "world", machine)
        self._watch(world.random, "random", machine)
        self._forbid(world.random, "setstate")
        if machine:
            link = self._lab._links[machine - 1]
            self._watch(link.connection, "connection", machine)
            for direction, pipe in (("up", link.up), ("down", link.down)):
                self._watch(pipe, direction, machine)
                pipe._on_fate = functools.partial(self._note_fate, machine, direction)

    def _watch(self, target: object, kind: str, machine: int) -> None:
        for name, attribute in METHODS[kind].items():
            if hasattr(target, attribute):
                method = getattr(target, attribute)
                setattr(target, attribute, functools.partial(self.call, (kind, machine, 0, name), method))

    def _forbid(self, target: object, name: str) -> None:
        method = getattr(target, name)

        def guarded(*arguments: object, **keywords: object) -> object:
            if self._outside and self._open:
                raise UsageError(
                    f"a call of {type(target).__name__}.{name} cannot be recorded, so it was not made"
                )
            return method(*arguments, **keywords)

        setattr(target, name, guarded)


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


class _RecordedSystem(AbilitySystem):
    """An `AbilitySystem` has slots, so its methods are replaced in a subclass and not on the instance."""

    __slots__ = ()

    _recorder: ClassVar[Recorder]
    _machine: ClassVar[int]

    def __setattr__(self, name: str, value: object) -> None:
        if name == "aim":
            assign = functools.partial(super().__setattr__, name)
            self._recorder.call(("actor", self._machine, self.id, name), assign, value)
        else:
            super().__setattr__(name, value)


def _recorded(name: str) -> Callable[..., Any]:
    method = getattr(AbilitySystem, name)

    @functools.wraps(method)
    def recorded(self: _RecordedSystem, /, *arguments: Any, **keywords: Any) -> Any:
        address = ("actor", self._machine, self.id, name)
        return self._recorder.call(address, method.__get__(self), *arguments, **keywords)

    return recorded


for _name in METHODS["actor"].keys() - {"aim"}:
    setattr(_RecordedSystem, _name, _recorded(_name))
