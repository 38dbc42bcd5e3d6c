"""Callbacks, and the subscriptions that end them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from gas.errors import UsageError

if TYPE_CHECKING:
    from gas.runtime import Runtime


class Subscription:
    """A listener's tie to what it hears. One made inside an ability ends with that ability."""

    __slots__ = ("_callback", "_fiber", "_listeners")

    def __init__(self, runtime: Runtime, listeners: Listeners, callback: Callable[..., Any]) -> None:
        if not callable(callback):
            raise UsageError(f"a listener must be callable, not {callback!r}")
        self._listeners = listeners
        self._callback = callback
        self._fiber = fiber = runtime.running
        if fiber is None:
            listeners[self] = None
        elif fiber.activation.running:
            listeners[self] = fiber.activation.subscriptions[self] = None

    @property
    def active(self) -> bool:
        return self in self._listeners

    def cancel(self) -> None:
        """Stop listening. It is safe at any time, and more than once."""
        self._listeners.pop(self, None)
        if self._fiber is not None:
            self._fiber.activation.subscriptions.pop(self, None)
            self._fiber = None


class Listeners(dict[Subscription, None]):
    """Subscriptions in the order in which they were made."""

    __slots__ = ()

    def tell(
        self,
        runtime: Runtime,
        label: object,
        *arguments: object,
        only: tuple[Subscription, ...] | None = None,
        as_long_as: Callable[[], bool] | None = None,
    ) -> None:
        """Call those that listen now, or `only` those that did a moment ago and still do."""
        for subscription in only or tuple(self):
            if subscription in self and (as_long_as is None or as_long_as()):
                runtime.call(label, subscription._callback, *arguments, within=subscription._fiber)

    def cancel_all(self) -> None:
        for subscription in tuple(self):
            subscription.cancel()
