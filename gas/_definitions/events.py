"""Events that a game sends to an actor, and the triggers that start abilities."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypeVar, get_args

import attrs

from gas._base.errors import UsageError, check_choice
from gas._definitions.tag import Tag

if TYPE_CHECKING:
    from gas._core.system import AbilitySystem

T = TypeVar("T")
When: TypeAlias = Literal["event", "gained", "held"]

ENTERED, LEFT = Tag("Event.Overlap.Enter"), Tag("Event.Overlap.Leave")
"""Sent to an actor whose pawn crosses the edge of a volume, with the volume's name as the payload."""
LANDED = Tag("Event.Move.Landed")
"""Sent to an actor whose pawn comes down on a floor, with its downward speed as the magnitude."""


def _tag(name: str) -> Tag:
    return name if isinstance(name, Tag) else Tag(name)


@attrs.frozen
class Event:
    """A tagged message to an actor, from `send_event`.

    It can trigger abilities, wake their waits, and call listeners.
    """

    tag: Tag = attrs.field(converter=_tag)
    payload: Any = None
    """Any value that goes with it. What a client sends must be of the class that the catalog allows for the tag."""
    source: AbilitySystem | None = None
    """The actor that caused it, if the sender named one."""
    target: AbilitySystem | None = None
    """The actor that it is about. `send_event` defaults it to the actor that gets the event."""
    magnitude: float = 0.0

    def payload_as(self, kind: type[T]) -> T:
        """Return `payload`, typed as `kind`. Raise `UsageError` if it is of another class."""
        if not isinstance(self.payload, kind):
            raise UsageError(f"the event {self.tag} carries {self.payload!r}, which is no {kind.__name__}")
        return self.payload


@attrs.frozen
class Trigger:
    """Starts an ability: on an event, when its owner gains a tag, or for as long as the owner holds it.

    In `triggers`, a plain string is an event.
    """

    tag: Tag = attrs.field(converter=_tag)
    when: When = "event"

    def __attrs_post_init__(self) -> None:
        check_choice("a trigger's `when`", self.when, get_args(When))
