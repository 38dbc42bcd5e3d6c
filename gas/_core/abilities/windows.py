"""Opening a prediction window in the middle of an ability."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from gas._base.errors import UsageError
from gas._core.abilities.fiber import WAITING, Fiber, Task
from gas._core.keys import Key
from gas._core.peers import ClientSide, ServerSide

if TYPE_CHECKING:
    from gas._core.abilities.activation import Activation


class OpenWindow(Task[Any]):
    """Gets the key of an activation's next window: a client makes it, and the server waits for it.

    Its result is the data that the client sent with the key. The window lasts until the fiber next waits.
    """

    __slots__ = ("activation", "data", "expects_data", "fiber", "is_answered", "late", "ordinal", "pressed")

    fiber: Fiber

    def __init__(
        self, activation: Activation, *, expects_data: bool = False, pressed: str | None = None
    ) -> None:
        """`pressed` is the input whose press has opened it, which the client sends as its data."""
        self.activation, body = activation, activation.body
        if pressed is None:
            self.ordinal = body.windows = body.windows + 1
        else:
            body.presses += 1
            self.ordinal = -body.presses
        self.expects_data, self.pressed = expects_data, pressed
        self.data: object = pressed
        self.late = False
        self.is_answered = False
        """On the server, whether the owner's key has come, even if too early to be confirmed."""

    @property
    def is_plain(self) -> bool:
        return self.pressed is None and not self.expects_data

    def arm(self, fiber: Fiber) -> object:
        actor = self.activation.actor
        self.fiber = fiber
        if actor.peer is None or not (self.activation.mirrored or self.expects_data):
            return self.data
        if isinstance(actor.peer, ClientSide) and actor.peer.declines(self):
            actor.runtime.switch_window(None)
            return None
        key = actor.peer.open_window(self)
        if key is None:
            return WAITING
        actor.runtime.switch_window(key)
        return self.data

    def open_late(self, key: Key) -> None:
        """The server has what it waited for."""
        self.late = True
        with self.activation.actor.runtime.under(key):
            self.fiber.resume(self.data)

    def disarm(self) -> None:
        peer = self.activation.actor.peer
        if isinstance(peer, ServerSide):
            peer.forget_window(self)


class PredictionWindow:
    """`async with self.prediction_window()`. Inside another such block, it shares that block's key."""

    __slots__ = ("_activation", "_close")

    def __init__(self, activation: Activation) -> None:
        self._activation = activation
        self._close: Callable[[], None] = lambda: None

    async def __aenter__(self) -> None:
        runtime = self._activation.actor.runtime
        fiber = runtime.running
        if isinstance(sys.exception(), GeneratorExit):
            raise GeneratorExit  # from a `finally` block, while Python collects a world that was dropped
        if fiber is None or fiber.activation is not self._activation:
            raise UsageError("a prediction window can only be opened by its own ability, while that runs")
        if fiber.in_window or fiber.cancelled:
            return  # a `finally` block already runs under the key of its cancel, and cannot wait for another
        outer, window = runtime.key, OpenWindow(self._activation)
        await window
        fiber.in_window = True

        def close() -> None:
            fiber.in_window = False
            # If the server had to wait for this key, the window that was open before has closed meanwhile.
            runtime.switch_window(None if window.late else outer)

        self._close = close

    async def __aexit__(self, *exception: object) -> None:
        self._close()
