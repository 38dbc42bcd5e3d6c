"""Keeps what a behavior or an arbiter does from nesting inside the protocol's own step."""

from __future__ import annotations

import logging
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

import gas
from gas.scene import Scene

if TYPE_CHECKING:
    from abilities.interaction.target.interactable import Interactable

T = TypeVar("T")

log = logging.getLogger("gas.interaction")


class Hooks:
    """One for each machine. What a hook asks of the protocol waits until the step that called it is over."""

    def __init__(self, scene: Scene) -> None:
        self._culprit: object = None
        self._target: Interactable | None = None
        self._waiting: deque[Callable[[], object]] = deque()
        self._warned: set[type] = set()

    def call(self, owner: object, target: Interactable, hook: Callable[..., T], *arguments: object) -> T:
        outer, self._culprit, self._target = (self._culprit, self._target), owner, target
        alive, state = target.owner.alive, target.state
        try:
            return hook(*arguments)
        finally:
            if target.owner.alive != alive:
                self._warn("destroyed its target")
            elif target.state != state:
                self._warn("wrote its target's state")
            self._culprit, self._target = outer

    def puts_off(self, what: str, action: Callable[[], object], on: Interactable | None = None) -> bool:
        """Whether a hook is running, for that target if one is given. If so, the action is kept for `catch_up`."""
        if self._culprit is None or on not in (None, self._target):
            return False
        self._warn(what)
        self._waiting.append(action)
        return True

    def catch_up(self) -> None:
        while self._waiting and self._culprit is None:
            try:
                self._waiting.popleft()()
            except gas.UsageError as error:  # the step has made it illegal, which is no fault of the request
                log.debug("%s", error)

    def _warn(self, what: str) -> None:
        kind = type(self._culprit)
        if kind not in self._warned:
            self._warned.add(kind)
            log.warning(
                "%s %s in the middle of a request; do that in a deed or a listener", kind.__name__, what
            )
