"""Writing a run down as it happens.

Only what comes from outside the game is recorded, since the same code makes the rest again. The recorder
puts itself in front of the methods of this one run's objects, so a run that is not recorded pays nothing.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, ClassVar

from gas._base.errors import DefinitionError, UsageError
from gas._core.system import AbilitySystem
from gas._core.world import World
from gas._state.codec import pack
from gas.lab.recording.frames import MAX_FRAME_BYTES
from gas.lab.recording.steps import LISTENING, METHODS, Call
from gas.lab.recording.values import Arguments, Listener

Address = tuple[str, int, int, str]
"""The kind of target, its machine, its id if it is an actor or a thing, and the method."""


class Recorder:
    """It tells calls from outside from the game's own. A subclass knows the ticks and the file."""

    def __init__(self, arguments: Arguments) -> None:
        self.open = True
        self._arguments = arguments
        self._outside = True
        """Whether the code that is running is the test's own. All other code runs within a recorded step."""
        self._listening: tuple[int, int] | None = None
        """The number and the turn of the test's listener that is running."""
        self._listeners = 0
        self._reactions: list[tuple[int, int, Call]] = []

    @property
    def attentive(self) -> bool:
        """Whether a call that is made now is one to record."""
        return self._outside and self.open

    @property
    def between_steps(self) -> bool:
        return self._outside and self._listening is None

    def call(self, address: Address, method: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        """Make a call, and record it if it comes from outside."""
        if not (self._outside and self.open):
            return method(*arguments, **keywords)
        if address[3] in LISTENING:
            arguments = (*arguments[:-1], *map(self._numbered, arguments[-1:]))
            keywords = {name: self._numbered(value) for name, value in keywords.items()}
        try:
            call = self._describe(address, arguments, keywords)
        except (UsageError, DefinitionError) as error:
            self._cannot_record(address[3], error)
            return method(*arguments, **keywords)
        result = self.record(call, functools.partial(method, *arguments, **keywords))
        if call.method == "give_set":
            self._arguments.given.append(result)
        return result

    def record(self, call: Call, action: Callable[[], Any]) -> Any:
        """Do what a call from outside describes."""
        if self._listening is not None:
            self._reactions.append((*self._listening, call))
            return self.inside(action)
        self._catch_up()
        try:
            result = self.inside(action)
        except Exception as error:
            self._write(call, error)
            raise
        self._write(call, None)
        return result

    def inside(self, action: Callable[[], Any]) -> Any:
        """Run the game's own code."""
        outside, self._outside = self._outside, False
        try:
            return action()
        except BaseException as error:
            if self._listening is None and not isinstance(error, Exception):
                self._stop()  # an interrupt leaves a step half done, which no replay could match
            raise
        finally:
            self._outside = outside

    def watch_world(self, machine: int, world: World) -> None:
        self._arguments.machines[world] = machine

        class Recorded(_RecordedSystem):
            __slots__ = ()

            _recorder, _machine = self, machine

        world._runtime.actors.front_type = Recorded
        self.watch(world, "world", machine)
        self.watch(world.random, "random", machine)
        self._forbid(world.random, "setstate")
        if world._runtime.geometry.scene is not None:
            from gas.lab.recording.scenes import watch_scene

            watch_scene(self, machine, world)

    def watch(self, target: object, kind: str, machine: int, but: tuple[str, ...] = ()) -> None:
        for name, attribute in METHODS[kind].items():
            if name not in but and hasattr(target, attribute):
                method = getattr(target, attribute)
                setattr(target, attribute, functools.partial(self.call, (kind, machine, 0, name), method))

    def _catch_up(self) -> None:
        """Write what came before the next step."""
        raise NotImplementedError

    def _write(self, action: Call | int, error: Exception | None) -> None:
        raise NotImplementedError

    def _stop(self) -> None:
        raise NotImplementedError

    def _cannot_record(self, method: str, cause: object) -> None:
        """If this returns, the call is made all the same."""
        raise UsageError(f"this call of {method} cannot be recorded, so it was not made: {cause}") from None

    def _describe(self, address: Address, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Call:
        encode = self._arguments.encode
        call = Call(*address, [*map(encode, arguments)], {name: encode(it) for name, it in keywords.items()})
        if len(pack(call)) > MAX_FRAME_BYTES // 2:
            raise UsageError(f"its arguments take more than {MAX_FRAME_BYTES // 2:,} bytes")
        return call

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

    def _forbid(self, target: object, name: str) -> None:
        method = getattr(target, name)

        def guarded(*arguments: object, **keywords: object) -> object:
            if self.attentive:
                self._cannot_record(f"{type(target).__name__}.{name}", "a replay could not make it")
            return method(*arguments, **keywords)

        setattr(target, name, guarded)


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
