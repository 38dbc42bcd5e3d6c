"""Callbacks, and the subscriptions that end them."""

from __future__ import annotations

from collections.abc import Callable
from inspect import iscoroutinefunction
from typing import Any

from gas._base.errors import UsageError
from gas._core.runtime import MAX_DEPTH, Runtime, loop_in

_MOST_NEWS = 10_000
"""Stops a loop that doubles with each round long before its depth would."""


def check_listener(callback: object) -> None:
    if not callable(callback):
        raise UsageError(f"a listener must be callable, not {callback!r}")
    if iscoroutinefunction(callback):
        raise UsageError(
            f"nothing would await the listener {_name_of(callback)}; make it a plain def, or an ability"
        )


def _name_of(callback: object) -> str:
    return getattr(callback, "__name__", type(callback).__name__)


class Subscription:
    """The handle of a listener or a timer, with which to cancel it. A listener made in an ability ends with it."""

    __slots__ = ("_callback", "_fiber", "_is_owed", "_listeners")
    _is_owed: bool
    """Once it has ended, whether it is still to hear the news that was being told."""

    def __init__(self, runtime: Runtime, listeners: Listeners, callback: Callable[..., Any]) -> None:
        check_listener(callback)
        self._listeners = listeners
        self._callback = callback
        self._fiber = fiber = runtime.running
        if fiber is None or fiber.outlives:
            listeners[self] = None
        elif fiber.activation.body.running:
            listeners[self] = fiber.activation.body.subscriptions[self] = None

    @property
    def active(self) -> bool:
        """Whether the callback can still be called."""
        return self in self._listeners

    def cancel(self) -> None:
        """Stop listening. It is safe at any time, and more than once."""
        self._listeners.pop(self, None)
        self._is_owed = False
        if self._fiber is not None:
            self._fiber.activation.body.subscriptions.pop(self, None)
            self._fiber = None


class Alarm(Subscription):
    """A callback that runs once, later. One made inside an ability outlives it, unless it is rejected."""

    __slots__ = ("_clock", "_timer")

    def __init__(self, runtime: Runtime, flicks: int, callback: Callable[[], object]) -> None:
        def ring(_: Alarm) -> None:
            runtime.call("a timer", callback, within=self._fiber and self._fiber.stand_in())
            self.cancel()

        check_listener(callback)
        self._listeners, self._fiber = Listeners({self: None}), runtime.running
        self._clock, self._callback = runtime.clock, callback
        self._timer = runtime.clock.at(runtime.clock.now + flicks, ring, self)
        if self._fiber is not None:
            self._fiber.activation.body.add_alarm(self)

    def __str__(self) -> str:
        return _name_of(self._callback)

    def cancel(self) -> None:
        if self._fiber is not None and self._fiber.activation.body.alarms:
            self._fiber.activation.body.alarms.pop(self, None)
        super().cancel()
        self._clock.cancel(self._timer)


class Listeners(dict[Subscription, None]):
    """Subscriptions in the order in which they were made."""

    __slots__ = ()

    def tell(
        self,
        runtime: Runtime,
        label: object,
        *arguments: object,
        only: tuple[Subscription, ...] | None = None,
    ) -> None:
        """Call those that listen now, or `only` those that did a moment ago and still do."""
        for subscription in only or tuple(self):
            if subscription not in self and not subscription._is_owed:
                continue
            if runtime.key is None or subscription._fiber is not None:
                runtime.call(label, subscription._callback, *arguments, within=subscription._fiber)
            else:
                with runtime.calling_a_listener():
                    runtime.call(label, subscription._callback, *arguments)

    def cancel_all(self) -> None:
        """For a despawn. If a listener caused it, the later ones still hear what that one heard."""
        for subscription in tuple(self):
            is_owed = subscription._fiber is None
            subscription.cancel()
            subscription._is_owed = is_owed


class OrderedListeners(Listeners):
    """What a listener causes waits for the present round to end, so that all hear the same sequence."""

    __slots__ = ("_closing", "_queue")

    def __init__(self) -> None:
        self._closing = False
        self._queue: list[tuple[object, object, tuple[Subscription, ...]]] | None = None

    def post(self, runtime: Runtime, label: object, news: object) -> None:
        if self._queue is not None:
            self._queue.append((label, news, tuple(self)))
            return
        self._queue = [(label, news, tuple(self))]
        told, labels = 0, []
        try:
            for _ in range(MAX_DEPTH):
                batch, self._queue = self._queue, []
                for label, news, audience in batch:
                    self.tell(runtime, label, news, only=audience)
                told += len(batch)
                labels.append(str(label))
                if not self._queue:
                    return
                if told > _MOST_NEWS:
                    break
            runtime.stop_loop(loop_in(labels))
        finally:
            self._queue = None
            if self._closing:
                self.cancel_all()

    def cancel_all(self) -> None:
        """News that is still queued, such as the ends that a despawn causes, is told first."""
        self._closing = self._queue is not None
        if not self._closing:
            super().cancel_all()
