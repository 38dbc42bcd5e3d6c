"""The one way to watch a world from outside. The trace, the checker and recordings are all observers."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Literal, TypeAlias

from gas._base.trace import Kind, TraceEvent

if TYPE_CHECKING:
    from gas._core.abilities.activation import Activation
    from gas._core.actor import Actor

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
    "local_cue",
    "local_hold_cue",
    "play",
    "remove",
    "remove_tag",
    "revoke",
    "send_event",
    "spawn",
    "target",
    "wait",
    "write",
]
"""What a game's code asked for. Most are the names of the methods that it called."""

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
        detail: Mapping[str, object],
    ) -> None:
        """Something has happened. The arguments are the fields of a `TraceEvent`."""

    def on_call(self, verb: Verb, actor: Actor, subject: object) -> None:
        """A game's code has asked for something, whether or not anything comes of it on this machine."""

    def on_run(self, stage: Stage, activation: Activation) -> None:
        """A copy of an ability has reached a stage."""


class Tracer(Observer):
    """Stamps one machine's events, and writes them somewhere."""

    def __init__(
        self, machine: str, time: Callable[[], float], write: Callable[[TraceEvent], object]
    ) -> None:
        self._machine, self._time, self._write = machine, time, write

    def on_event(
        self,
        kind: Kind,
        actor: str,
        name: str,
        key: str | None,
        predicted: bool,
        detail: Mapping[str, object],
    ) -> None:
        self._write(TraceEvent(self._time(), self._machine, kind, actor, name, key, predicted, detail))
