"""Runs a coroutine on the world's clock. An ability has one fiber, and one more for each branch of a race.

There is no event loop. A coroutine yields a `Task`, and the fiber *arms* it. The task either gives its result at
once, or sets a timer or a listener that calls `Fiber.resume` later. So an ability runs inside whatever woke it,
and the order of events is the order of calls.

It must keep these true:

- `resume` puts back the runtime's `running` and `key` when the coroutine next waits. That closes any
  prediction window, and is the scope of `Runtime.switch_window`.
- Python cannot throw into a coroutine that is running. So a fiber that is killed from inside its own call is
  marked `interrupted`, and gets `Cancelled` when that call returns or when it next waits.
- A coroutine that has been cancelled never waits again.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Coroutine, Generator
from typing import TYPE_CHECKING, Any, Final, Generic, NoReturn, TypeVar

import attrs

from gas._base.errors import Cancelled, LoopError, UsageError, as_exception

if TYPE_CHECKING:
    from gas._core.abilities.activation import Activation


T = TypeVar("T")

WAITING: Final = object()
MAX_TURNS = 10_000

_NOT_ASYNCIO = "The world drives abilities, not asyncio: await self.wait(seconds) or another of their tasks"


class Task(Generic[T]):
    """Something that an ability can await."""

    __slots__ = ()

    def __await__(self) -> Generator[Any, Any, T]:
        """Suspend the ability until the task has its result."""
        result: T = yield self
        return result

    def arm(self, fiber: Fiber) -> object:
        """Start the wait. Return the result if it is ready, or else `WAITING`, and call `fiber.resume` with it later.

        The framework calls this. A game only awaits a task.
        """
        raise NotImplementedError

    def disarm(self) -> None:
        """Stop the wait, and remove the timers and listeners that `arm` set. The framework calls this."""


@attrs.define(eq=False, repr=False, weakref_slot=False)
class Fiber:
    activation: Activation
    coroutine: Coroutine[Any, Any, Any] | None
    on_done: Callable[[Any, BaseException | None], object] | None
    """Told the result or the exception, unless the fiber was killed."""
    task: Task[Any] | None = None
    depth: int = 0
    """How deep in the runtime's chain its code is running, or 0 while it waits."""
    in_window: bool = False
    cancelled: bool = False
    interrupted: bool = False
    """It was killed while running, and has yet to be told."""
    outlives: bool = False
    """It stands for an ability that has ended, while one of that ability's timers fires."""

    def stand_in(self) -> Fiber:
        """What a timer runs within, so that its effects have the ability's source even after the ability's end."""
        return self if self.activation.body.running else Fiber(self.activation, None, None, outlives=True)

    def resume(self, value: object = None, error: BaseException | None = None) -> None:
        """Run until the next wait. A window that opens meanwhile closes then."""
        coroutine, activation = self.coroutine, self.activation
        if coroutine is None:
            return
        runtime = activation.actor.runtime
        self.task = None
        nested = runtime.chain or runtime.looping
        if nested and not self.cancelled and runtime.too_deep(activation.rules.name):
            activation.end(cancelled=True, reason="endless chain")
            return
        outer, key, chain = runtime.running, runtime.key, runtime.chain
        chain.append(activation.rules.name)
        runtime.running, self.depth = self, len(chain)
        if activation.local and not runtime.authority:
            runtime.key = None
        try:
            try:
                turns = 0
                while True:
                    awaited = coroutine.send(value) if error is None else coroutine.throw(error)
                    turns += 1
                    value, error = self._wait_for(awaited) if turns < MAX_TURNS else self._give_up()
                    if value is WAITING:
                        return
            except StopIteration as stop:
                value, error = stop.value, None
            except Cancelled as cancel:
                value, error = None, cancel
            except BaseException as raised:
                if (error := as_exception(raised)) is None:  # it cannot wait in the runtime's errors
                    self.coroutine, self.depth = None, 0
                    activation.end(cancelled=True, reason="interrupted")
                    raise
                value, error = None, _explain(error)
            self.coroutine, self.depth, runtime.running = None, 0, outer
            if self.on_done is not None:
                self.on_done(value, Cancelled() if self.cancelled and error is None else error)
            elif isinstance(error, Exception):
                runtime.fail(error)
        finally:
            chain.pop()
            runtime.running, runtime.key, self.depth = outer, key, 0

    def kill(self) -> None:
        """Run the coroutine's `finally` blocks: now, or if it is running, as soon as it can be reached."""
        if self.coroutine is None:
            return
        self.on_done, self.cancelled = None, True
        task, self.task = self.task, None
        if task is not None:
            task.disarm()
        if self.depth:
            self.interrupted = self.activation.actor.runtime.unsettled = True
        else:
            self.resume(error=Cancelled())

    def _wait_for(self, awaited: object) -> tuple[object, BaseException | None]:
        abandoned = self.activation.actor.runtime.abandoned
        while abandoned:
            abandoned.pop().cancel()
        if not self.interrupted:
            if self.cancelled:
                return None, self._misuse("awaits after it was cancelled; let gas.Cancelled pass")
            if not isinstance(awaited, Task):
                return None, self._misuse(f"awaits something of asyncio's. {_NOT_ASYNCIO}")
            if self.in_window:
                return None, self._misuse("waits inside a prediction window; move the wait out of the block")
            self.task = awaited
            try:
                value = awaited.arm(self)
            except (Exception, Cancelled) as error:
                self.task = None
                return None, error
            if value is not WAITING:
                self.task = None
            if not self.interrupted:
                return value, None
        self.interrupted = False
        return None, Cancelled()

    def _give_up(self) -> NoReturn:
        name = self.activation.rules.name
        error = LoopError(
            f"{name} awaited {MAX_TURNS} tasks in a row that were ready at once: {name} -> {name}"
        )
        self.activation.actor.runtime.fail(error)
        self.cancelled = True
        assert self.coroutine is not None
        with contextlib.suppress(Cancelled, StopIteration):
            self.coroutine.throw(Cancelled())
        raise Cancelled

    def _misuse(self, what: str) -> UsageError:
        place, link = "", self.coroutine
        while (frame := getattr(link, "cr_frame", None)) is not None:
            if not frame.f_globals.get("__name__", "").startswith(("gas.", "asyncio")):
                place = f"{frame.f_code.co_filename}:{frame.f_lineno}: "
            link = getattr(link, "cr_await", None)
        error = UsageError(f"{place}{self.activation.rules.name} {what}")
        if self.cancelled and self.coroutine is not None:
            # The code that swallowed the cancel may swallow this too, and for ever. So it gets no chance.
            self.activation.actor.runtime.fail(error)
            raise Cancelled
        return error


def _explain(error: Exception) -> Exception:
    """Most of asyncio fails before it can be awaited, with a message that would puzzle a game's author."""
    if type(error) is RuntimeError and "event loop" in str(error):
        explained = UsageError(f"an ability used asyncio. {_NOT_ASYNCIO}")
        explained.__cause__ = error
        return explained
    return error
