"""The few kinds of waiting from which every task is built."""

from __future__ import annotations

import copy
import inspect
import weakref
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Generator, Sequence
from functools import partial
from typing import Any, Generic, TypeVar

from gas._base.clock import Clock, Timer
from gas._base.errors import Cancelled, Gone, LoopError, UsageError
from gas._core.abilities.fiber import WAITING, Fiber, Task
from gas._core.actor import Actor
from gas._core.keys import Key
from gas._core.listeners import Listeners, Subscription

T = TypeVar("T")

MAX_IDLE_WAITS = 1000
"""How often in a row an ability may wait for no time at all."""


class Reusable(Task[T]):
    """A task that keeps what it needs to withdraw. Awaited again, perhaps in two branches, it is copied."""

    __slots__ = ("_used",)

    _used: bool

    def __await__(self) -> Generator[Any, Any, T]:
        task = copy.copy(self) if self._used else self
        self._used = True
        result: T = yield task
        return result


class Delay(Reusable[None]):
    """In `async for`, it comes round again and again."""

    __slots__ = ("_clock", "_flicks", "_timer")

    _clock: Clock
    _timer: Timer

    def __init__(self, flicks: int | None) -> None:
        self._flicks, self._used = flicks, False

    def arm(self, fiber: Fiber) -> object:
        body, name = fiber.activation.body, fiber.activation.rules.name
        body.idle_waits = body.idle_waits + 1 if self._flicks == 0 else 0
        if body.idle_waits > MAX_IDLE_WAITS:
            raise LoopError(f"{name} waited for no time {MAX_IDLE_WAITS} times in a row: {name} -> {name}")
        if self._flicks is not None:
            self._clock = clock = fiber.activation.clock
            debt = body.debt or 0
            if body.pause:
                debt, body.pause, body.paused_after = -body.pause, 0, body.windows
            body.debt = max(0, debt - self._flicks)
            self._timer = clock.at(clock.now + max(0, self._flicks - debt), fiber.resume)
        return WAITING

    @property
    def due(self) -> int | None:
        return None if self._flicks is None else self._timer.due

    def disarm(self) -> None:
        if self._flicks is not None:
            self._clock.cancel(self._timer)

    def __aiter__(self) -> AsyncIterator[None]:
        return Repeated(lambda: self)


class Repeated(Generic[T]):
    """An awaitable that starts afresh each time, and so can stand in `async for`."""

    def __init__(self, start: Callable[[], Awaitable[T]]) -> None:
        self._start = start

    def __await__(self) -> Generator[Any, Any, T]:
        return self._start().__await__()

    def __aiter__(self) -> AsyncIterator[T]:
        return self

    def __anext__(self) -> Awaitable[T]:
        return self._start()


class _Watch:
    """A task's subscription to an actor. `on_gone` is called if the actor ends it, by despawning or losing a set."""

    def __init__(
        self, subscription: Subscription, actor: Actor | None, on_gone: Callable[[], object]
    ) -> None:
        def check() -> None:
            if actor is not None and not (actor.alive and subscription.active):
                self.cancel()
                on_gone()

        self.subscriptions = [subscription]
        if actor is not None:
            actor.watchers = actor.watchers or Listeners()
            self.subscriptions.append(Subscription(actor.runtime, actor.watchers, check))

    def cancel(self) -> None:
        for subscription in self.subscriptions:
            subscription.cancel()


def _gone(actor: Actor | None) -> Gone:
    assert actor is not None
    error = Gone(f"{actor.name} has {'lost what was watched' if actor.alive else 'despawned'}")
    error._actor = actor
    return error


class Signal(Reusable[T]):
    """The next thing that a listener hears. In `async for`, each of them, with none missed meanwhile.

    If it listens `on` an actor, it raises `Gone` once nothing more can be heard from that.
    """

    __slots__ = ("_on", "_ready", "_subscribe", "_watch")

    _watch: _Watch

    def __init__(
        self,
        subscribe: Callable[[Callable[[T], object]], Subscription],
        ready: Callable[[], object] = lambda: WAITING,
        on: Actor | None = None,
    ) -> None:
        self._on = on
        self._subscribe = subscribe
        self._ready = ready
        self._used = False

    def arm(self, fiber: Fiber) -> object:
        def hear(value: T) -> None:
            self._watch.cancel()
            _wake(fiber, value, None)

        result, actor = self._ready(), self._on
        if result is WAITING:
            if actor is not None and not actor.alive:
                raise _gone(actor)
            self._watch = _Watch(self._subscribe(hear), actor, lambda: _wake(fiber, None, _gone(actor)))
        return result

    def disarm(self) -> None:
        self._watch.cancel()

    def __aiter__(self) -> AsyncIterator[T]:
        return _Stream(self._subscribe, self._on)


def _wake(fiber: Fiber, value: object, error: Gone | None) -> None:
    fiber.activation.body.debt = None
    fiber.resume(value, error)


class _Stream(Task[T]):
    def __init__(self, subscribe: Callable[[Callable[[T], object]], Subscription], on: Actor | None) -> None:
        self._on = on
        self._over = on is not None and not on.alive
        self._heard: deque[T] = deque()
        self._fiber: Fiber | None = None
        # Python does not tell an iterator of a `break`. Being dropped is the only sign of it.
        alive = weakref.ref(self)

        def hear(value: T) -> None:
            if (stream := alive()) is not None:
                stream._hear(value)
                del stream
            if alive() is None:
                watch.cancel()

        def end() -> None:
            if (stream := alive()) is not None:
                stream._end()

        self._watch = watch = _Watch(subscribe(hear), on, end)

    def __del__(self) -> None:
        """The collector can run this in the middle of any loop over listeners, so the next wait does the rest."""
        if hasattr(self, "_watch") and (fiber := self._watch.subscriptions[0]._fiber) is not None:
            fiber.activation.actor.runtime.abandoned.extend(self._watch.subscriptions)

    def _hear(self, value: T) -> None:
        fiber, self._fiber = self._fiber, None
        if fiber is None:
            self._heard.append(value)
        else:
            _wake(fiber, value, None)

    def _end(self) -> None:
        fiber, self._fiber, self._over = self._fiber, None, True
        if fiber is not None:
            _wake(fiber, None, _gone(self._on))

    def arm(self, fiber: Fiber) -> object:
        if self._heard:
            return self._heard.popleft()
        if self._over:
            raise _gone(self._on)
        self._fiber = fiber
        return WAITING

    def disarm(self) -> None:
        self._fiber = None

    def __aiter__(self) -> AsyncIterator[T]:
        return self

    def __anext__(self) -> Awaitable[T]:
        return self


class Join(Task[dict[int, Any]]):
    """Runs awaitables side by side until `needed` have finished, and gives their results by position."""

    def __init__(self, branches: Sequence[Awaitable[Any]], needed: int) -> None:
        for branch in branches:
            if not inspect.isawaitable(branch):
                raise UsageError(f"expected a task such as self.wait(1), not {branch!r}")
        self._unstarted = deque(branches)
        self._needed = needed
        self._spare = len(branches) - needed
        """How many more branches may find their actors gone, with enough left to finish."""
        self._fibers: list[Fiber] = []
        self._results: dict[int, Any] = {}
        self._error: BaseException | None = None
        self._parent: Fiber | None = None
        self._over = needed == 0
        self._key: Key | None = None

    def arm(self, fiber: Fiber) -> object:
        runtime = fiber.activation.actor.runtime
        self._key = runtime.key
        while self._unstarted and not self._over:
            report = partial(self._finished, len(self._fibers))
            self._fibers.append(Fiber(fiber.activation, _run(self._unstarted.popleft()), report))
            self._fibers[-1].resume()
        if not self._over:
            self._parent = fiber
            return WAITING
        # The branch that finished may have opened a window, which stays open.
        runtime.switch_window(self._key)
        if self._error is not None:
            fiber.cancelled |= type(self._error) is Cancelled
            raise self._error
        return self._results

    def disarm(self) -> None:
        self._over = True
        while self._unstarted:
            branch = self._unstarted.pop()
            if inspect.iscoroutine(branch):
                branch.close()
        for fiber in self._fibers:
            fiber.kill()

    def _finished(self, position: int, value: object, error: BaseException | None) -> None:
        if isinstance(error, Gone) and self._spare:
            self._spare -= 1
            return
        self._results[position] = value
        if error is None and len(self._results) < self._needed:
            return
        self._error = error
        self._key = self._fibers[position].activation.actor.runtime.key
        self.disarm()
        if self._parent is not None and self._parent.task is self:
            self._parent.cancelled |= type(error) is Cancelled
            self._parent.resume(self._results, error)


async def _run(branch: Awaitable[T]) -> T:
    return await branch
