"""Writing a run down as it happens.

Only the calls that come from outside the game are recorded (from a test, or from a server's main program),
since a replay runs the game's own code again. So the recorder keeps track of whose code is running: the
game's during a tick or a recorded call, and the outsider's between them. A listener that the outsider
registered is the outsider's code, even though it runs during a tick. Its calls are kept as reactions.

The lab and its pipes pass their calls to `Recorder.call`. A world's `recordable` methods pass theirs to `intercept`.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from operator import attrgetter
from random import Random
from typing import Any, cast

from gas._base.errors import DefinitionError, UsageError
from gas._base.trace import TraceEvent
from gas._core.observers import recordable
from gas._core.runtime import Runtime
from gas._movement.paths import as_curve
from gas._state.codec import pack
from gas._world import World
from gas.lab.blame import part_name
from gas.lab.interception import Address, Fate, P, T
from gas.lab.recorder.frames import MAX_FRAME_BYTES
from gas.lab.recorder.steps import LISTENING, METHODS, Budget, Call, Step
from gas.lab.recorder.values import Arguments, Listener
from gas.net import Player, Server

_HOLDERS = {"actor": "id", "thing": "actor.id", "mover": "actor.id", "walker": "owner.id"}
"""The targets that go by an actor, each with the way to that actor's id."""


class _RecordedRandom(Random):
    """A world's generator. Every kind of draw comes down to one of these methods."""

    def __init__(self, runtime: Runtime) -> None:
        super().setstate(runtime.random.getstate())
        self._runtime = runtime

    random = recordable("random")(Random.random)
    getrandbits = recordable("random")(Random.getrandbits)
    seed = recordable("random")(Random.seed)
    setstate = recordable("random")(Random.setstate)


class Recorder:
    """An `Interceptor` that records calls from outside. A subclass handles the ticks and the file."""

    def __init__(self, server: Server) -> None:
        self.open = True
        self.arguments = Arguments(server, self._react)
        self._outside = True
        """Whether the code that is running is the test's own. All other code runs within a recorded step."""
        self._listening: tuple[int, int] | None = None
        """While one of the test's listeners runs: its number, and how many times it has been called."""
        self._listeners = 0
        self._budget = Budget()

        # What has happened since the last step was written.
        self._idle_ticks = 0
        self._fates: list[tuple[int, str, int, Fate]] = []
        self._reactions: list[tuple[int, int, Call]] = []
        self._events: list[TraceEvent] = []

    @property
    def is_outside_call(self) -> bool:
        """Whether a call that is made now is one to record."""
        return self._outside and self.open

    @property
    def between_steps(self) -> bool:
        return self._outside and self._listening is None

    def watch(self, machine: int, world: World) -> None:
        """Record the calls on a machine's world, and on all that is in it."""
        self.arguments.machines[world] = machine
        runtime = world._runtime
        runtime.interceptor, runtime.random = self, _RecordedRandom(runtime)

    def intercept(self, target: str, method: Any, /, *args: Any, **kwargs: Any) -> Any:
        address = self._address(target, method) if self.is_outside_call else None
        if address is None:
            return method(*args, **kwargs)
        if address.method not in METHODS[target]:
            self.cannot_record(f"{target.title()}.{address.method}", "a replay could not make it")
        return self.call(address, method, *args, **kwargs)

    def _address(self, target: str, method: Any) -> Address | None:
        """None for a call that need not be recorded."""
        front, name = method.__self__, method.__name__.lstrip("_")
        if isinstance(front, Player):
            return Address(target, name, self._number_of(front))
        machine = self.arguments.machines[front._runtime.world]
        if target not in _HOLDERS:
            return Address(target, name, machine)
        actor = attrgetter(_HOLDERS[target])(front)  # 0 is a stand-in for an actor that this world lacks
        return Address(target, name, machine, actor) if actor else None

    def _number_of(self, player: Player) -> int:
        """Connections count from 1, in the order in which they were made."""
        raise NotImplementedError

    def call(self, address: Address, method: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Make a call, and record it if it comes from outside."""
        if not self.is_outside_call:
            return method(*args, **kwargs)
        arguments: tuple[Any, ...] = args
        keywords: dict[str, Any] = kwargs
        if address.method in LISTENING:
            arguments = (*arguments[:-1], *map(self._numbered, arguments[-1:]))
            keywords = {name: self._numbered(value) for name, value in keywords.items()}
        action = functools.partial(method, *arguments, **keywords)
        try:
            call = self._describe(address, arguments, keywords)
        except (UsageError, DefinitionError) as error:
            self.cannot_record(address.method, error)
            return action()
        result: Any = self.record(call, action)
        if call.method == "give_set":
            self.arguments.given.append(result)
        return cast(T, result)

    def record(self, call: Call, action: Callable[[], Any]) -> Any:
        """Run `action`, and record it as `call` with the events and the error that it causes."""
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

    def _end_step(self, action: Call | int, error: Exception | None) -> Step:
        """Gather what has happened since the last step into a new one."""
        raised = None if error is None else type(error).__name__
        step = Step(action, self._fates, self._reactions, raised, len(self._events), self._events)
        self._fates, self._reactions, self._events, self._idle_ticks = [], [], [], 0
        return step

    def _catch_up(self) -> None:
        """Write what is pending, such as ticks in which nothing happened, before the next step."""
        raise NotImplementedError

    def _write(self, action: Call | int, error: Exception | None) -> None:
        raise NotImplementedError

    def _stop(self) -> None:
        raise NotImplementedError

    def cannot_record(self, method: str, cause: object) -> None:
        """Refuse a call that a replay could not make. If an override returns, the call is made anyway."""
        raise UsageError(f"this call of {method} cannot be recorded, so it was not made: {cause}") from None

    def _describe(self, address: Address, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Call:
        encode = self.arguments.encode
        if address.method == "part":
            arguments = (part_name(arguments[0]),)
        elif address.method == "follow_path" and callable(keywords.get("curve")):
            keywords = keywords | {"curve": as_curve(keywords["curve"])}
        elif address.target in ("walker", "map"):
            arguments, keywords = (
                tuple(map(_plain, arguments)),
                {name: _plain(it) for name, it in keywords.items()},
            )
        encoded = [*map(encode, arguments)], {name: encode(it) for name, it in keywords.items()}
        call = Call(address.target, address.machine, address.actor, address.method, *encoded)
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


def _plain(value: Any) -> object:
    """A point may be a library's vector, such as pygame's."""
    is_vector = hasattr(value, "__len__") and hasattr(value, "__getitem__")
    return tuple(value) if is_vector and not isinstance(value, str) else value
