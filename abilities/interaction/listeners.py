"""Callbacks for prompts and steps, which stay on one machine and so are not gameplay events."""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, TypeVar

import gas
from abilities.interaction.act.hooks import log

T = TypeVar("T")


class Listening:
    """The handle of one callback."""

    def __init__(self, cancel: Callable[[Listening], object]) -> None:
        self._cancel = cancel

    def cancel(self) -> None:
        self._cancel(self)


class Listeners(Generic[T]):
    """As with a cue's handler, an exception is logged and play goes on: a broken UI must not strand a request."""

    def __init__(self) -> None:
        self._callbacks: dict[Listening, Callable[[T], object]] = {}

    def add(self, callback: Callable[[T], object]) -> Listening:
        if not callable(callback):
            raise gas.UsageError(f"a listener must be callable, not {callback!r}")
        listening = Listening(lambda it: self._callbacks.pop(it, None))
        self._callbacks[listening] = callback
        return listening

    def notify(self, value: T) -> None:
        for callback in tuple(self._callbacks.values()):
            try:
                callback(value)
            except Exception:
                log.exception("a listener of interaction raised")
