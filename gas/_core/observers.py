"""The one way to watch a world from outside. The trace, the checker and recordings are all observers.

A recording also has to know which calls came from a test rather than from the game. Each public method that
changes a world is marked `recordable`, and goes through the world's `Interceptor` if it has one.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import Any, Literal, Protocol, TypeAlias, TypeVar, cast

import attrs

from gas._base.trace import Kind, TraceEvent
from gas._core.abilities.activation import Activation
from gas._core.actor import Actor

F = TypeVar("F", bound=Callable[..., Any])

Verb: TypeAlias = Literal[
    "activate",
    "add_tag",
    "apply",
    "ask_role",
    "cancel",
    "commit",
    "cooldown",
    "cue",
    "despawn",
    "give",
    "hold",
    "hold_cue",
    "launch",
    "local_cue",
    "local_hold_cue",
    "move",
    "play",
    "remove",
    "remove_tag",
    "revoke",
    "roll",
    "send_event",
    "spawn",
    "target",
    "wait",
    "write",
]
"""What a game's code asked for. Most are the names of the methods that it called."""

Detail: TypeAlias = Mapping[str, object]
Stage: TypeAlias = Literal["begin", "end", "cancel", "cut_off", "came_back", "woken_alone"]
"""What happened to one copy of an ability. The last three are a client's alone: the server's copy ended while
it still waited; the server's state brought its record back after it had ended; an event outside any window woke it."""


class Observer:
    """Add one to `Runtime.observers`, and override what it needs. It must change nothing in the world."""

    def on_event(
        self,
        kind: Kind,
        actor: str,
        name: str,
        key: str | None,
        predicted: bool,
        detail: Detail,
        actor_id: int,
    ) -> None:
        """Something has happened. The arguments are the fields of a `TraceEvent`."""

    def on_call(self, verb: Verb, actor: Actor, subject: object) -> None:
        """A game's code has asked for something, whether or not anything comes of it on this machine."""

    def on_run(self, stage: Stage, activation: Activation) -> None:
        """A copy of an ability has reached a stage."""

    def on_create(self, front: object) -> None:
        """An `AbilitySystem`, or a geometry's front for an actor, has been made. No listener has heard of it yet."""


@attrs.frozen
class Tracer(Observer):
    """Stamps one machine's events, and writes them somewhere."""

    machine: str
    time: Callable[[], float]
    write: Callable[[TraceEvent], object]

    def on_event(
        self,
        kind: Kind,
        actor: str,
        name: str,
        key: str | None,
        predicted: bool,
        detail: Detail,
        actor_id: int,
    ) -> None:
        fields = (self.time(), self.machine, kind, actor, name, key, predicted, detail, actor_id)
        self.write(tuple.__new__(TraceEvent, fields))  # its constructor takes twice as long


class Interceptor(Protocol):
    def intercept(self, target: str, method: Any, /, *args: Any, **kwargs: Any) -> Any:
        """Call a bound method, and give its result. `target` is the kind of object that it belongs to."""


def recordable(target: str) -> Callable[[F], F]:
    """Mark a method of a front, which must have a `_runtime`. `target` names that kind of front in recordings."""

    def mark(method: F) -> F:
        @functools.wraps(method)
        def call(front: Any, /, *args: Any, **kwargs: Any) -> Any:
            if (interceptor := front._runtime.interceptor) is not None:
                return interceptor.intercept(target, method.__get__(front), *args, **kwargs)
            # Python runs a plain call several times as fast as one that unpacks its arguments.
            if kwargs or len(args) > 1:
                return method(front, *args, **kwargs)
            return method(front, args[0]) if args else method(front)

        return cast(F, call)

    return mark
