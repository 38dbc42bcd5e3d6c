"""How a recording names a call, and how it learns of those that a test makes on a pipe."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple, ParamSpec, Protocol, TypeAlias, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

Fate: TypeAlias = Literal["hold", "drop"]
"""What a test's rule can do to a message."""


class Address(NamedTuple):
    """A method of one object, as a recording names it. `recorder.steps.METHODS` lists the names."""

    target: str
    method: str
    machine: int = 0
    """0 is the server. Clients count from 1, in the order in which they connected."""
    actor: int = 0
    """The actor's id, if the target is an actor or what moves one."""


class PipeInterceptor(Protocol):
    def call(self, address: Address, method: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Make the call, and record it if it comes from outside the game."""

    def note_fate(self, machine: int, direction: str, number: int, fate: Fate) -> None:
        """A rule has held or dropped a message. A replay lacks the test's rules, so it needs their decisions."""
