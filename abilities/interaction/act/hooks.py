"""Keeps a game's code from re-entering the protocol.

Beginning or ending a request takes several writes, and the game's hooks, deeds and listeners run between them.
If one of those started or stopped a request, it would find the first half done. So the protocol does such work
in a `step()` block. A call to `use` or `stop` during a step is queued, as is a hook's change to its own
target's state, and the queue runs in order when the outermost step ends.

A *hook* is a method of a behavior or an arbiter. One that re-enters gets a warning, once for each class. Deeds
and listeners are allowed to, and get none.
"""

from __future__ import annotations

import logging
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import gas
from abilities.interaction.target.states import Stateful
from gas.scene import Scene

T = TypeVar("T")

log = logging.getLogger("gas.interaction")


class Hooks:
    """One machine's steps in progress, and the calls that wait for them."""

    def __init__(self, scene: Scene) -> None:
        self._hook_owner: object = None
        self._target: Stateful | None = None
        self._waiting: deque[Callable[[], object]] = deque()
        self._warned: set[type] = set()
        self._steps = 0

    @contextmanager
    def step(self) -> Iterator[None]:
        """A block in which a request is half begun or half ended. Deferred calls run after it."""
        self._steps += 1
        try:
            yield
        finally:
            self._steps -= 1
            self._run_deferred()

    def call(self, owner: object, target: Stateful, hook: Callable[..., T], *arguments: object) -> T:
        """Run a hook of `owner`, and warn if it despawned its target or changed its state."""
        outer, self._hook_owner, self._target = (self._hook_owner, self._target), owner, target
        state = target.state if target.present else None
        try:
            return hook(*arguments)
        finally:
            if state is not None and not target.present:
                self._warn("destroyed its target")
            elif state is not None and target.state != state:
                self._warn("wrote its target's state")
            self._hook_owner, self._target = outer

    def defers_request(self, action: Callable[[], object]) -> bool:
        """Queue the action and give True if a step is in progress. Otherwise the caller goes ahead."""
        if self._hook_owner is not None:
            self._warn("re-entered the protocol")
        if self._steps:
            self._waiting.append(action)
        return self._steps > 0

    def defers_write(self, target: Stateful, action: Callable[[], object]) -> bool:
        """Queue the action and give True if it comes from one of that target's own hooks."""
        if self._target is target:
            self._warn("wrote its target's state")
            self._waiting.append(action)
        return self._target is target

    def _run_deferred(self) -> None:
        while self._waiting and not self._steps:
            try:
                self._waiting.popleft()()
            except gas.UsageError as error:  # the step has made it illegal, which is no fault of the request
                log.debug("%s", error)

    def _warn(self, what: str) -> None:
        kind = type(self._hook_owner)
        if kind not in self._warned:
            self._warned.add(kind)
            log.warning(
                "%s %s in the middle of a request; do that in a deed or a listener", kind.__name__, what
            )


def may_write(target: Stateful, again: Callable[[], object]) -> bool:
    """Whether the game may change the target's state now. If not, `again` is called when it may."""
    if not target.owner.is_authority:
        raise gas.UsageError(f"only the server writes the state of {target.owner.name}")
    return not Scene.of(target.owner).part(Hooks).defers_write(target, again)
