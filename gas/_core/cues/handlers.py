"""Which code shows which cue."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from typing import Final, TypeAlias, TypeVar

from gas._base.errors import DefinitionError
from gas._core.cues.cue import Cue
from gas._definitions.tag import Tag

PASS_TO_PARENT: Final = object()
"""A handler returns this to let the handler of a parent tag have the cue as well."""


class CueHandler:
    """The base of a cue handler with state. One instance sees a lasting cue from its start to its removal."""

    def on_execute(self, cue: Cue) -> object:
        """Override this to show a one-shot cue. Each one gets a new instance."""

    def on_add(self, cue: Cue) -> object:
        """Override this to show a lasting cue's opening burst. A machine that finds the cue running skips it."""

    def on_present(self, cue: Cue) -> object:
        """Override this to start a lasting cue's loop.

        It follows `on_add`, or comes alone after a late join or a load.
        """

    def on_remove(self, cue: Cue) -> object:
        """Override this to stop a lasting cue that has ended."""

    def __call__(self, cue: Cue) -> object:
        """Pass a cue to the methods for its phase."""
        if cue.phase == "execute":
            return self.on_execute(cue)
        if cue.phase == "remove":
            return self.on_remove(cue)
        burst = self.on_add(cue) if cue.phase == "add" else None
        return PASS_TO_PARENT if self.on_present(cue) is PASS_TO_PARENT else burst


Function: TypeAlias = Callable[[Cue], object]
Handler: TypeAlias = Function | type[CueHandler]
H = TypeVar("H", bound=Handler)


class CueHandlers:
    """A game's cue handlers by tag, for a `World`, a `Lab` or a `Game`. The most specific tag's handler gets a cue."""

    def __init__(self, handlers: Mapping[str, Handler] | None = None) -> None:
        self._handlers: dict[str, Handler] = {}
        for tag, handler in (handlers or {}).items():
            self.on(tag)(handler)

    def on(self, tag: str) -> Callable[[H], H]:
        """Decorate a function of a `Cue`, or a `CueHandler` class, to handle a tag and its children."""
        key = Tag(tag).key

        def register(handler: H) -> H:
            if not callable(handler) or (isinstance(handler, type) and not issubclass(handler, CueHandler)):
                raise DefinitionError(f"the handler of {tag!r} must be a function or a CueHandler class")
            if inspect.iscoroutinefunction(handler):
                raise DefinitionError(
                    f"the handler of {tag!r} is called and not awaited, so it cannot be async"
                )
            if key in self._handlers:
                raise DefinitionError(f"the cue {tag!r} already has a handler")
            self._handlers[key] = handler
            return handler

        return register

    def _dispatch(self, cue: Cue, instances: dict[str, Function]) -> None:
        handlers = cue.target._actor.runtime.redirected(self._handlers)
        for key in cue.tag.path:
            handler = instances.get(key) or handlers.get(key)
            if isinstance(handler, type):
                handler = instances[key] = handler()
            if handler is not None and handler(cue) is not PASS_TO_PARENT:
                return
